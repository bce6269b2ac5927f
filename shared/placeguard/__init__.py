"""Streaming moderation and privacy audit for location-based platforms."""

from importlib import import_module
from typing import TYPE_CHECKING

from placeguard.errors import PlaceguardError

if TYPE_CHECKING:
    from placeguard.files import Layout
    from placeguard.jobs.audit import Audit, audit
    from placeguard.jobs.classify import Classified, classify
    from placeguard.jobs.evaluate import Evaluation, evaluate
    from placeguard.jobs.train import Trained, train
    from placeguard.moderation.labels import Label

__all__ = [
    "Audit",
    "Classified",
    "Evaluation",
    "Label",
    "Layout",
    "PlaceguardError",
    "Trained",
    "audit",
    "classify",
    "evaluate",
    "train",
]

_MODULES = {
    "files": ("Layout",),
    "jobs.audit": ("Audit", "audit"),
    "jobs.classify": ("Classified", "classify"),
    "jobs.evaluate": ("Evaluation", "evaluate"),
    "jobs.train": ("Trained", "train"),
    "moderation.labels": ("Label",),
}


def __getattr__(name: str) -> object:
    """Import a job on first use, so that nobody waits for the libraries of the others."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
