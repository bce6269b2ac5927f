"""`make docs`: write the JSON Schemas and the table of settings from the types."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from pydantic import BaseModel, SecretStr

from placeguard.moderation.labels import Label, QueueRecord
from placeguard.privacy.report import RiskReport
from placeguard.settings import Settings
from placeguard.stream.codec import wire_union
from placeguard.topics import INCOMING, Topic

DOCS = Path(__file__).parent
OUTGOING = {
    Topic.TIP_LABELS: Label,
    Topic.MODERATION_QUEUE: QueueRecord,
    Topic.RISK_REPORTS: RiskReport,
}


def generated() -> dict[Path, str]:
    files = {}
    for topic, kind in ({topic: wire_union(topic) for topic in INCOMING} | OUTGOING).items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": topic}
        text = json.dumps(schema | msgspec.json.schema(kind), indent=2)
        files[DOCS / "schemas" / f"{topic}.json"] = text + "\n"
    page = DOCS / "configuration.md"
    written = re.split(
        r"(?<=^<!-- `make docs` writes the rest. -->\n)", page.read_text(), flags=re.M
    )
    return files | {page: written[0] + "".join(f"{line}\n" for line in _table(Settings))}


def _table(section: type[BaseModel]) -> Iterator[str]:
    tables = {
        n: f.default for n, f in section.model_fields.items() if isinstance(f.default, BaseModel)
    }
    yield from ("", "| setting | default | meaning |", "|---|---|---|")
    for name, field in section.model_fields.items():
        if name not in tables:
            default = field.default
            default = default.get_secret_value() if isinstance(default, SecretStr) else default
            unset = field.default_factory or default in (None, [], {})
            shown = "" if unset else f"`{json.dumps(default)}`"
            yield f"| `{name}` | {shown} | {' '.join(str(field.description).split())} |"
    for name, table in tables.items():
        yield from ("", f"### `[{name}]`", *_table(type(table)))


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
