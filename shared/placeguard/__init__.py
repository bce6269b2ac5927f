"""Streaming moderation and privacy audit for location-based platforms."""

from importlib import import_module
from typing import TYPE_CHECKING

from placeguard.errors import PlaceguardError

if TYPE_CHECKING:
    from placeguard.jobs.audit import audit
    from placeguard.jobs.classify import classify
    from placeguard.jobs.evaluate import evaluate
    from placeguard.jobs.train import train

__all__ = ["PlaceguardError", "audit", "classify", "evaluate", "train"]


def __getattr__(name: str) -> object:
    """Import a job on first use, so that nobody waits for the libraries of the others."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"placeguard.jobs.{name}"), name)
