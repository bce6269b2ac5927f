"""The profile updater's own metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge


class ProfileMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        changes = Counter(
            "placeguard_checkins",
            "Check-ins added or deleted by events, once in each region that holds them.",
            ["change"],
            registry=registry,
        )
        self.added, self.deleted = changes.labels("added"), changes.labels("deleted")
        self.erasures = Counter("placeguard_erasures", "Erasures carried out.", registry=registry)
        self.rebuilding = Gauge(
            "placeguard_rebuilding", "1 while histograms are being recounted.", registry=registry
        )
        self.swept_until = Gauge(
            "placeguard_retention_swept_timestamp_seconds",
            "Nothing older than this was left by the last sweep; 0 before the first.",
            registry=registry,
        )
