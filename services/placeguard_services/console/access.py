"""Who is asking: a token's bearer, a signed-in browser, or someone whom a proxy vouches for."""

import hmac
import secrets
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from typing import Literal

from fastapi import Request

from placeguard.events import MAX_ID_LENGTH
from placeguard.settings.console import ConsoleSettings, Role, Token
from placeguard.store.database import Database

SESSION_COOKIE = "placeguard-session"


@dataclass(frozen=True)
class Person:
    name: str
    roles: frozenset[Role]
    via: Literal["bearer", "session", "proxy"]
    desk: str
    """Names this sign-in in Redis."""
    csrf: str
    """What their forms must carry."""


class Gate:
    """Redis holds only keyed hashes of secrets, so a copy of it signs nobody in."""

    def __init__(self, settings: ConsoleSettings, database: Database, link: Token | None) -> None:
        self._settings, self._database, self._link = settings, database, link
        self._tokens = {
            self._hash("token", token.secret.get_secret_value()): token
            for token in [*settings.tokens, *([link] if link else [])]
        }

    def identify(self, request: Request) -> Person | None:
        return self._bearer(request) or self._vouched_for(request) or self._signed_in(request)

    def is_link(self, secret: str) -> bool:
        token = self._tokens.get(self._hash("token", secret))
        return token is not None and token is self._link

    def sign_in(self, secret: str) -> str | None:
        """The cookie of a new session, if the secret is a token's."""
        if (digest := self._hash("token", secret.strip())) not in self._tokens:
            return None
        cookie, seconds = secrets.token_urlsafe(32), 3600 * self._settings.session_hours
        self._database.client.set(self._session(cookie), digest, px=1 + int(1000 * seconds))
        return cookie

    def sign_out(self, request: Request) -> None:
        self._database.client.delete(self._session(request.cookies.get(SESSION_COOKIE, "")))

    def _bearer(self, request: Request) -> Person | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        token = self._tokens.get(self._hash("token", secret.strip()))
        if not token or scheme.lower() != "bearer":
            return None
        return self._person(token.name, token.roles, "bearer", secret.strip())

    def _signed_in(self, request: Request) -> Person | None:
        """A session names its token, and so ends when that is changed or removed."""
        if not (cookie := request.cookies.get(SESSION_COOKIE)):
            return None
        [digest] = self._database.pipeline([("GET", self._session(cookie))])
        token = self._tokens.get(digest.decode()) if digest else None
        return self._person(token.name, token.roles, "session", cookie) if token else None

    def _vouched_for(self, request: Request) -> Person | None:
        settings = self._settings
        if not (settings.proxy_header and request.client):
            return None
        peer = ip_address(request.client.host)
        if isinstance(peer, IPv6Address):
            peer = peer.ipv4_mapped or peer
        # A second value means that the proxy added its own to one that the client sent.
        names = request.headers.getlist(settings.proxy_header)
        if len(names) != 1 or not any(peer in network for network in settings.proxy_networks):
            return None
        name = names[0].encode("latin-1").decode(errors="replace")
        if not 0 < len(name) <= MAX_ID_LENGTH:
            return None
        roles = settings.proxy_roles.get(name, settings.proxy_roles.get("*", []))
        return self._person(name, frozenset(roles), "proxy", name)

    def _person(
        self,
        name: str,
        roles: frozenset[Role],
        via: Literal["bearer", "session", "proxy"],
        credential: str,
    ) -> Person:
        desk, csrf = (self._hash(f"{use} {via}", credential) for use in ("desk", "csrf"))
        return Person(name, roles, via, desk, csrf)

    def _session(self, cookie: str) -> str:
        return self._database.key("console", f"session:{self._hash('session', cookie)}")

    def _hash(self, use: str, secret: str) -> str:
        key = self._database.pseudonym(f"console {use}").encode()
        return hmac.digest(key, secret.encode(), "sha256").hex()[:32]
