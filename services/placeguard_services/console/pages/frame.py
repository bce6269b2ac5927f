"""What every page shares: its templates, its navigation and the notice after a change."""

import zlib
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from urllib.parse import quote, unquote, urlencode

from fastapi import Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment

from placeguard.events import LabelName
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.reports.page import CHART_STYLES, templates
from placeguard.settings.console import Role
from placeguard_services.console.access import Person

STATIC = Path(__file__).parents[1] / "static"
LABEL_NAMES: dict[LabelName, str] = {
    "non_spam": "Not spam",
    "local_marketing": "Local marketing",
    "pollution": "Pollution",
    "bad_mouthing": "Bad-mouthing",
}

Back = Annotated[str, Form(pattern=r"^/([a-z][!-~]*)?$")]
"""Where a form leads afterwards, which can only be a page of ours."""

_NOTICE_COOKIE = "placeguard-notice"


class Tab(NamedTuple):
    path: str
    name: str
    key: str
    role: Role | None


TABS = (
    Tab("/queue", "Queue", "q", "moderate"),
    Tab("/hidden", "Hidden", "h", "moderate"),
    Tab("/log", "Log", "l", "moderate"),
    Tab("/risk", "Risk", "r", "risk"),
    Tab("/lookup", "Look-up", "", "lookup"),
    Tab("/docs", "API", "", None),
)


def tabs_of(person: Person) -> list[Tab]:
    return [tab for tab in TABS if not tab.role or tab.role in person.roles]


def page(request: Request, template: str, status: int = 200, /, **context: object) -> Response:
    person: Person | None = getattr(request.state, "person", None)
    tone, _, notice = unquote(request.cookies.get(_NOTICE_COOKIE, "")).partition(" ")
    html = (
        _templates()
        .get_template(template)
        .render(
            context,
            person=person,
            tabs=tabs_of(person) if person else [],
            path=request.url.path,
            here=address_of(request),
            simulated=request.app.state.backend.settings.console.simulated,
            notice=notice if person else "",
            tone=tone,
        )
    )
    response = HTMLResponse(html, status)
    if notice:
        response.delete_cookie(_NOTICE_COOKIE)
    return response


def redirect(to: str, notice: str = "", tone: Literal["done", "refused"] = "done") -> Response:
    response = RedirectResponse(to, 303)
    if notice:
        response.set_cookie(_NOTICE_COOKIE, quote(f"{tone} {notice}"), max_age=30, httponly=True)
    return response


def address_of(request: Request) -> str:
    return link(quote(request.scope["path"]), **request.query_params)


def link(path: str, /, **parameters: object) -> str:
    """
    >>> link("/log", q="a&b", label=None), link("/log", q="")
    ('/log?q=a%26b', '/log')
    """
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def plural(count: int, one: str, many: str = "") -> str:
    """
    >>> plural(1, "tip"), plural(1200, "copy", "copies")
    ('1 tip', '1,200 copies')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _moment(time: str) -> str:
    moment = datetime.fromisoformat(time)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def _ago(time: str) -> str:
    moment = datetime.fromisoformat(time)
    minutes = int((datetime.now(UTC) - moment).total_seconds() / 60)
    if not 0 <= minutes < 2 * 24 * 60:
        return f"{moment.day} {moment:%b %Y}"
    if minutes < 60:
        return f"{minutes} min ago" if minutes else "just now"
    return f"{minutes // 60} h ago"


@cache
def _templates() -> Environment:
    environment = templates(STATIC.with_name("templates"))
    environment.auto_reload = False
    environment.filters.update(
        plural=plural, moment=_moment, ago=_ago, key=lambda tip_id: tip_key(tip_id).hex()
    )
    assets = b"".join(path.read_bytes() for path in [*sorted(STATIC.iterdir()), CHART_STYLES])
    environment.globals.update(link=link, names=LABEL_NAMES, assets=zlib.crc32(assets))
    return environment
