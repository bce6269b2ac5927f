"""The three workers by name, each imported only when it is wanted."""

from enum import StrEnum
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from placeguard.stream.handler import Handler


class Worker(StrEnum):
    TIP_CLASSIFIER = "tip-classifier"
    PROFILE_UPDATER = "profile-updater"
    RISK_WORKER = "risk-worker"

    def handler(self) -> "type[Handler]":
        package, kind = self.name.lower(), self.title().replace("-", "")
        return cast("type[Handler]", resolve_name(f"{__package__}.{package}.handler:{kind}"))
