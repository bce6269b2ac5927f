"""The queue, one tip, hidden tips and the decision log."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from pydantic import StringConstraints

from placeguard.events import LabelName
from placeguard.store.desks import TipSet
from placeguard_services.console.backend import Moderating
from placeguard_services.console.moderator import Campaign
from placeguard_services.console.pages.frame import LABEL_NAMES, Back, page, plural, redirect
from placeguard_services.console.parameters import (
    PAGE,
    After,
    LabelFilter,
    LogSearch,
    TipId,
    TipSearch,
)

router = APIRouter()

TipKey = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]


@router.get("/queue")
def queue(request: Request, moderator: Moderating, label: LabelFilter) -> Response:
    review = moderator.take_next(label)
    return page(
        request,
        "queue.html",
        review=review,
        up_next=moderator.up_next(label, review) if review else [],
        backlog=moderator.reader.backlog(),
        label=label,
        skipped=not review and bool(moderator.desk.skipped().keys),
        can_undo=moderator.desk.can_undo(),
    )


@router.get("/tip")
def tip(request: Request, moderator: Moderating, tip_id: TipId) -> Response:
    return page(
        request,
        "tip.html",
        review=moderator.reader.review(moderator.reader.find(tip_id)),
        taken=moderator.is_with_another(tip_id),
        can_undo=moderator.desk.can_undo(),
    )


@router.get("/hidden")
def hidden(
    request: Request, moderator: Moderating, search: TipSearch, after: After = ""
) -> Response:
    found, can_undo = moderator.reader.hidden(search, PAGE, after), moderator.desk.can_undo()
    return page(request, "hidden.html", found=found, search=search, can_undo=can_undo)


@router.get("/log")
def log(request: Request, moderator: Moderating, search: LogSearch, after: After = "") -> Response:
    return page(request, "log.html", found=moderator.reader.log(search, PAGE, after), search=search)


@router.post("/decide")
def decide(
    moderator: Moderating,
    tip_id: TipId,
    label: Annotated[LabelName, Form()],
    version: Annotated[str, Form()],
    back: Back,
    copies_as_of: Annotated[int | None, Form()] = None,
    leave_out: Annotated[list[TipKey] | None, Form()] = None,
) -> Response:
    left_out = TipSet(frozenset(map(bytes.fromhex, leave_out or ())))
    campaign = Campaign(copies_as_of, left_out) if copies_as_of else None
    try:
        decided = moderator.decide(tip_id, label, version=version, campaign=campaign)
    except HTTPException as refusal:
        return redirect(back, refusal.detail, "refused")
    tips, name = plural(len(decided), "tip"), LABEL_NAMES[label].lower()
    return redirect(back, f"{'Allowed' if label == 'non_spam' else 'Hid'} {tips} as {name}.")


@router.post("/undo")
def undo(moderator: Moderating, back: Back) -> Response:
    try:
        return redirect(back, f"Undid your decision on {plural(len(moderator.undo()), 'tip')}.")
    except HTTPException as refusal:
        return redirect(back, refusal.detail, "refused")


@router.post("/skip")
def skip(moderator: Moderating, tip_id: TipId, back: Back) -> Response:
    moderator.skip(tip_id)
    return redirect(back, "Skipped, and left to the others for an hour.")


@router.post("/unskip")
def unskip(moderator: Moderating, back: Back) -> Response:
    moderator.desk.unskip()
    return redirect(back)
