"""The frame of a report: one HTML file with no script, which loads nothing."""

from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Path(__file__).with_name("templates")
REPORT_STYLES = Path(__file__).with_name("styles") / "report.css"
CHART_STYLES = REPORT_STYLES.with_name("charts.css")
"""A page that shows charts outside the frame serves this file."""


def percent(share: float | None, digits: int = 1) -> str:
    """
    >>> percent(0.1234), percent(0.5, 0), percent(None)
    ('12.3%', '50%', 'n/a')
    """
    return "n/a" if share is None else f"{share:.{digits}%}"


def number(value: float | None, digits: int = 0) -> str:
    """
    >>> number(116005), number(0.27247, 3), number(None)
    ('116,005', '0.272', 'n/a')
    """
    return "n/a" if value is None else f"{value:,.{digits}f}"


@cache
def templates(*folders: Path) -> Environment:
    """Templates from these folders and the shared ones. They escape all that is not Markup."""
    environment = Environment(
        loader=FileSystemLoader([*folders, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, number=number)
    return environment


def render_page(template: Path, title: str, **context: object) -> str:
    """Render a template that extends "frame.html" and fills its blocks `lead` and `content`."""
    styles = REPORT_STYLES.read_text("utf-8") + CHART_STYLES.read_text("utf-8")
    page = templates(template.parent).get_template(template.name)
    return page.render(
        context,
        title=title,
        styles=Markup(styles),
        styles_hash=Markup(b64encode(sha256(styles.encode()).digest()).decode()),
        version=version("placeguard"),
        written=datetime.now(UTC),
    )
