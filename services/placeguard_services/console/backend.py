"""What routes depend on: the console's connections, and a person with the right role."""

import hmac
import threading
from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from placeguard.events import Verdict
from placeguard.settings import Settings
from placeguard.settings.console import Role, Token
from placeguard.store.database import Database
from placeguard.stream.codec import encode
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic
from placeguard_services.console.access import Gate, Person
from placeguard_services.console.guard import SAFE_METHODS
from placeguard_services.console.moderator import Moderator
from placeguard_services.console.on_the_spot import SpotClassifier


class Backend:
    def __init__(
        self, settings: Settings, database: Database, publisher: Publisher, link: Token | None
    ) -> None:
        self.settings, self.database = settings, database
        self.gate = Gate(settings.console, database, link)
        self.classifier = SpotClassifier(settings.moderation, database)
        self._publisher, self._publishing = publisher, threading.Lock()

    def publish(self, verdicts: Sequence[Verdict]) -> None:
        with self._publishing:
            self._publisher.send(
                Record(Topic.VERDICTS, verdict.tip_id.encode(), encode(verdict))
                for verdict in verdicts
            )

    def close(self) -> None:
        self.classifier.close()
        self.database.client.close()


def is_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/api/")


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Console = Annotated[Backend, Depends(_backend)]


def _identify(request: Request, backend: Console) -> Person:
    if not (person := backend.gate.identify(request)):
        raise HTTPException(401, "Send a valid token as `Authorization: Bearer TOKEN`.")
    request.state.person = person
    return person


async def _anyone(request: Request, person: Annotated[Person, Depends(_identify)]) -> Person:
    """A browser sends cookies unasked, so a change also needs proof that our own page made it."""
    if request.method in SAFE_METHODS or person.via == "bearer":
        return person
    if not is_api(request):
        sent = str((await request.form()).get("csrf", ""))
        if not hmac.compare_digest(sent.encode(), person.csrf.encode()):
            raise HTTPException(403, "That form has expired. Go back and reload the page.")
    elif person.via == "session":
        raise HTTPException(403, "A browser's session can only read the API; send a token.")
    return person


Anyone = Annotated[Person, Depends(_anyone)]


class _Needs:
    def __init__(self, role: Role) -> None:
        self._role = role

    async def __call__(self, person: Anyone) -> Person:
        if self._role not in person.roles:
            raise HTTPException(403, f"This needs the role “{self._role}”, which you do not have.")
        return person


MayModerate = Annotated[Person, Depends(_Needs("moderate"))]
MaySeeRisk = Annotated[Person, Depends(_Needs("risk"))]
MayLookUp = Annotated[Person, Depends(_Needs("lookup"))]
MayClassify = Annotated[Person, Depends(_Needs("classify"))]


async def _moderator(person: MayModerate, backend: Console) -> Moderator:
    return Moderator(person, backend.database, backend.publish)


Moderating = Annotated[Moderator, Depends(_moderator)]
