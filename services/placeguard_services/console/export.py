"""The decision log as a spreadsheet."""

import io
from collections.abc import Iterable, Iterator

from fastapi.responses import StreamingResponse

from placeguard.reports.spreadsheet import write_csv
from placeguard_services.console.views import Decision

_HEADER = (
    *("time", "moderator", "label", "action", "model_label"),
    *("tip_id", "user_id", "place_id", "text", "edited_since"),
)


def csv_response(pages: Iterable[list[Decision]], simulated: bool) -> StreamingResponse:
    name = "simulated-decisions.csv" if simulated else "decisions.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_chunks(pages), media_type="text/csv", headers=headers)


def _chunks(pages: Iterable[list[Decision]]) -> Iterator[str]:
    # Without the mark, Excel reads the file in the machine's legacy encoding.
    yield "\ufeff"
    for number, page in enumerate(pages):
        stream = io.StringIO(newline="")
        write_csv(stream, _HEADER, map(_row, page))
        yield stream.getvalue().partition("\n")[2] if number else stream.getvalue()


def _row(decision: Decision) -> tuple[object, ...]:
    tip = decision.tip
    return (
        *(decision.time, decision.moderator, decision.label or "withdrawn", decision.action),
        *(tip.judgement.label, tip.tip_id, tip.user_id, tip.place_id, tip.text),
        "yes" if decision.edited_since else "no",
    )
