"""The JSON API. Each route's docstring is its entry on the API page."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from placeguard import events, times
from placeguard.events import MAX_TEXT_LENGTH, LabelName
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.moderation.labels import Label
from placeguard.privacy.report import RiskReport
from placeguard.store.desks import TipSet
from placeguard.store.lookups import Lookup, LookupLog
from placeguard_services.console import regions, user_risk, views
from placeguard_services.console.backend import (
    Console,
    MayClassify,
    MayLookUp,
    MaySeeRisk,
    Moderating,
)
from placeguard_services.console.export import csv_response
from placeguard_services.console.moderator import Campaign
from placeguard_services.console.openapi import answer, answers
from placeguard_services.console.parameters import (
    PAGE,
    After,
    Id,
    LabelFilter,
    Limit,
    LogSearch,
    Reason,
    TipId,
    TipSearch,
)

moderate, risk, lookup, classify = ROUTERS = [
    APIRouter(prefix="/api", tags=[role]) for role in ("moderate", "risk", "lookup", "classify")
]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Skip(_Body):
    tip_id: Id


class CampaignScope(_Body):
    as_of: int
    """The `as_of` of the copies that you saw. Those queued later are left alone."""
    leave_out: list[Id] = []
    """Copies to leave in the queue."""


class NewDecision(_Body):
    tip_id: Id
    label: LabelName
    action: Literal["allow", "hide"] | None = None
    """Unset: spam is hidden, and the rest allowed."""
    version: str | None = None
    """The tip's `version` as you saw it. If it has another now, the answer is 409."""
    campaign: CampaignScope | None = None
    """Decide on the tip's queued near-duplicates too."""


class NewLookup(_Body):
    user_id: Id
    reason: Reason
    """Kept in the log of look-ups."""


class NewTip(_Body):
    model_config = ConfigDict(extra="ignore")

    text: Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
    tip_id: Id = "unsaved"
    user_id: Id | None = None
    """With it, the author's recent tips, totals and followers count too."""
    place_id: Id | None = None
    time: datetime | None = None
    """Unset: now."""


class Changed(Struct):
    """The tips on which a verdict was published."""

    tip_ids: list[str]


class Lookups(Struct):
    """A page of look-ups, newest first."""

    lookups: list[Lookup]
    after: str | None


@moderate.get("/backlog", responses=answers(views.Backlog))
def count_the_backlog(moderator: Moderating) -> Response:
    """How many tips wait, and since when."""
    return answer(moderator.reader.backlog())


@moderate.get("/queue", responses=answers(views.Tips))
def list_the_queue(
    moderator: Moderating, label: LabelFilter, limit: Limit = PAGE, after: After = ""
) -> Response:
    """The tips that wait, the most urgent first."""
    return answer(moderator.reader.queue(label, limit, after))


@moderate.post("/queue/next", responses=answers(views.Review | None))
def take_the_next_tip(moderator: Moderating, label: LabelFilter) -> Response:
    """The most urgent free tip, or null. Nobody else is handed it for five minutes."""
    return answer(moderator.take_next(label))


@moderate.post("/queue/skip", responses=answers(None))
def skip_a_tip(moderator: Moderating, body: Skip) -> Response:
    """Leave a tip and its copies to other moderators for an hour."""
    moderator.skip(body.tip_id)
    return answer(None)


@moderate.get("/tip", responses=answers(views.Review))
def read_a_tip(moderator: Moderating, tip_id: TipId) -> Response:
    """Any stored tip, with its place, its author's recent tips and its queued copies."""
    return answer(moderator.reader.review(moderator.reader.find(tip_id)))


@moderate.get("/hidden", responses=answers(views.Tips))
def search_hidden_tips(
    moderator: Moderating, search: TipSearch, limit: Limit = PAGE, after: After = ""
) -> Response:
    """Newest first. To restore one, decide that it is `non_spam`."""
    return answer(moderator.reader.hidden(search, limit, after))


@moderate.post("/decisions", responses=answers(Changed))
def decide(moderator: Moderating, body: NewDecision) -> Response:
    """Publish a verdict in your token's name. The answer comes once Kafka has it."""
    scope = body.campaign
    campaign = (
        Campaign(scope.as_of, TipSet(frozenset(map(tip_key, scope.leave_out)))) if scope else None
    )
    decided = moderator.decide(
        body.tip_id, body.label, action=body.action, version=body.version, campaign=campaign
    )
    return answer(Changed(decided))


@moderate.post("/decisions/undo", responses=answers(Changed))
def undo(moderator: Moderating) -> Response:
    """Put back what stood before your last decision. Call it again to go further back."""
    return answer(Changed(moderator.undo()))


@moderate.get("/decisions", responses=answers(views.Decisions))
def search_the_decision_log(
    moderator: Moderating, search: LogSearch, limit: Limit = PAGE, after: After = ""
) -> Response:
    """Every verdict and withdrawal, newest first."""
    return answer(moderator.reader.log(search, limit, after))


@moderate.get(
    "/decisions.csv",
    response_class=Response,
    responses=answers(None) | {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_the_decision_log(moderator: Moderating, backend: Console, search: LogSearch) -> Response:
    """All that the search finds, as CSV that is safe to open in a spreadsheet."""
    return csv_response(moderator.reader.whole_log(search), backend.settings.console.simulated)


@risk.get("/risk", responses=answers(RiskReport))
def read_the_risk_report(_: MaySeeRisk, backend: Console) -> Response:
    """The latest figures of every region."""
    return answer(regions.all_regions(backend.database, backend.settings.console.simulated))


@risk.get("/risk/{region}", responses=answers(regions.RegionDetail))
def read_a_region(_: MaySeeRisk, backend: Console, region: str) -> Response:
    """One region's headline, figures and trend."""
    detail = regions.one_region(backend.database, region)
    detail.warnings += [regions.SIMULATED] if backend.settings.console.simulated else []
    return answer(detail)


@lookup.post("/lookups", responses=answers(user_risk.UserRisk))
def look_up_a_user(person: MayLookUp, backend: Console, body: NewLookup) -> Response:
    """How easily known visits single out one user. Your name and reason are logged."""
    least = backend.settings.risk.min_checkins
    return answer(
        user_risk.look_up(backend.database, least, person.name, body.user_id, body.reason)
    )


@lookup.get("/lookups", responses=answers(Lookups))
def list_past_lookups(
    _: MayLookUp, backend: Console, limit: Limit = PAGE, after: After = ""
) -> Response:
    """Who looked up whom, and why."""
    return answer(Lookups(*LookupLog(backend.database).read(limit, after)))


@classify.post("/classify", responses=answers(Label))
def classify_a_tip(_: MayClassify, backend: Console, body: NewTip) -> Response:
    """The label that the stream would give this tip now. Nothing is stored or published."""
    time = times.to_millis(body.time) if body.time else times.now()
    tip = events.Tip(body.tip_id, body.user_id, body.place_id, time, body.text)
    return answer(backend.classifier.classify(tip))
