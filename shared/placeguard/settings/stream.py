"""Settings that every worker shares."""

from typing import Literal

from pydantic import Field

from placeguard.settings.section import Section


class WorkerSettings(Section):
    """The `[worker]` table."""

    engine: Literal["native", "faust"] = "native"
    """The Kafka engine."""
    start: Literal["earliest", "latest"] = "earliest"
    """Where a new consumer group starts."""
    host: str = "127.0.0.1"
    """The address of `/metrics`, `/healthz` and `/readyz`."""
    port: int | None = Field(default=None, ge=0, le=65535)
    """Their port. Unset: 9401 tip classifier, 9402 profile updater, 9403 risk worker. 0: any."""
    batch_size: int = Field(default=10_000, ge=1, le=1_000_000)
    """The most events in a batch. A worker never waits for a batch to fill."""
    commit_seconds: float = Field(default=0.5, gt=0)
    """The time between commits, which is about what a crash makes a worker read again."""
    stuck_seconds: float = Field(default=120, gt=0)
    """`/healthz` fails when the poll loop has not turned for this long."""
    flood_events: int = Field(default=1000, ge=2)
    """A partition pauses when this many events in a row are bad."""
    flood_pause_seconds: float = Field(default=300, gt=0)
    """How long a flooded partition rests before it is tried again."""


class GroupSettings(Section):
    """The `[groups]` table: consumer group ids."""

    tip_classifier: str = "placeguard-tip-classifier"
    """The tip classifiers' consumer group."""
    profile_updater: str = "placeguard-profile-updater"
    """The profile updaters' consumer group."""
    risk_worker: str = "placeguard-risk-worker"
    """The risk workers' consumer group."""
