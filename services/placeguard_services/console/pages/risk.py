"""The risk of a region, and of one user."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from placeguard import times
from placeguard.privacy.holdout import HELD_OUT
from placeguard.store.lookups import LookupLog
from placeguard_services.console import regions
from placeguard_services.console.backend import Backend, Console, MayLookUp, MaySeeRisk
from placeguard_services.console.pages.frame import page
from placeguard_services.console.parameters import PAGE, After, Id, Reason
from placeguard_services.console.user_risk import UserRisk, look_up

router = APIRouter()

_MISSED_REPORTS = 10
"""After this many, the page says that its figures are old."""


@router.get("/risk")
def risk(request: Request, _: MaySeeRisk, backend: Console, region: str = "") -> Response:
    names = regions.region_names(backend.database)
    detail = regions.one_region(backend.database, region or names[0])
    reported_at = detail.trend[-1].time if detail.trend else times.now()
    patience = 1000 * _MISSED_REPORTS * backend.settings.risk.report_seconds
    worst = regions.worst(detail.report) if detail.report else None
    return page(
        request,
        "risk.html",
        regions=names,
        detail=detail,
        worst=worst,
        leaks=regions.LEAKS,
        leaked=HELD_OUT,
        reported_at=times.to_rfc3339(reported_at),
        stale=times.now() - reported_at > patience,
        attack_charts=regions.attack_charts(detail.report) if detail.report and worst else [],
        trend_charts=regions.trend_charts(detail.trend),
    )


@router.get("/lookup")
def past_lookups(request: Request, _: MayLookUp, backend: Console, after: After = "") -> Response:
    return _lookup_page(request, backend, after=after)


@router.post("/lookup")
def new_lookup(
    request: Request,
    person: MayLookUp,
    backend: Console,
    user_id: Annotated[Id, Form()],
    reason: Annotated[Reason, Form()],
) -> Response:
    """A form and not an address, which would leave the id in histories and proxies' logs."""
    least = backend.settings.risk.min_checkins
    try:
        found = look_up(backend.database, least, person.name, user_id, reason)
    except HTTPException as refusal:
        return _lookup_page(request, backend, problem=refusal.detail, reason=reason)
    return _lookup_page(request, backend, found=found, reason=reason)


def _lookup_page(
    request: Request,
    backend: Backend,
    *,
    found: UserRisk | None = None,
    problem: str = "",
    reason: str = "",
    after: str = "",
) -> Response:
    lookups, more = LookupLog(backend.database).read(PAGE, after)
    return page(
        request,
        "lookup.html",
        404 if problem else 200,
        found=found,
        problem=problem,
        reason=reason,
        lookups=lookups,
        after=more,
    )
