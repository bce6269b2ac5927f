"""The risk worker's metrics. Gauges are read from the current reports, so none outlives one."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from placeguard.privacy.complexity import MODELS
from placeguard.privacy.protocol import LEAK_SIZES
from placeguard.privacy.report import SPLITS, THREAT_MODELS, Estimate, RegionReport

_REGION = ["region"]
_ATTACK = ["region", "split", "attack", "leaked"]
_SPLITS = "; ".join(f"{split}: {meaning}" for split, meaning in THREAT_MODELS.items())

_GAUGES = {
    "population_users": ("Users with enough check-ins to be compared.", _REGION),
    "population_excluded_users": ("Users with too few check-ins to be compared.", _REGION),
    "population_places": ("Places that the population has visited.", _REGION),
    "population_checkins": ("The population's check-ins.", _REGION),
    "baseline_ratio": ("The accuracy of a random guess.", _REGION),
    "complexity_ratio": ("How alike users are. Higher is safer.", ["region", "model"]),
    "strongest_attack_ratio": (
        f"The highest accuracy of any attack. Splits are {_SPLITS}.",
        ["region", "split", "leaked"],
    ),
    "identifiability_ratio": (
        f"The share of users identified. Higher is riskier. Splits are {_SPLITS}.",
        _ATTACK,
    ),
    "identifiability_low_ratio": ("The lower end of the accuracy's 95% interval.", _ATTACK),
    "identifiability_high_ratio": ("The upper end of the accuracy's 95% interval.", _ATTACK),
    "identifiability_score_ratio": (
        "The true user's mean rank over half the population. Higher is safer.",
        _ATTACK,
    ),
    "identifiability_trials": ("The users attacked.", _ATTACK),
    "identifiability_computed_timestamp_seconds": ("When the attack ended.", _ATTACK),
}

_Sample = tuple[str, list[str], float | None]


class RiskMetrics(Collector):
    def __init__(
        self, registry: CollectorRegistry, reports: Callable[[], Mapping[str, RegionReport]]
    ) -> None:
        self._reports = reports
        self.shard_rereads = Counter(
            "placeguard_shard_rereads_total",
            "Shards read from Redis again because an update was missed.",
            registry=registry,
        )
        registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"placeguard_{name}", meaning, labels=labels)
            for name, (meaning, labels) in _GAUGES.items()
        }
        for region, report in self._reports().items():
            for name, labels, value in _samples(report):
                if value is not None:
                    families[name].add_metric([region, *labels], value)
        yield from (family for family in families.values() if family.samples)


def _samples(report: RegionReport) -> Iterator[_Sample]:
    for count in ("users", "excluded_users", "places", "checkins"):
        yield f"population_{count}", [], getattr(report, count)
    yield "baseline_ratio", [], report.baseline
    for model in MODELS:
        yield "complexity_ratio", [model], getattr(report.complexity, model)
    for split in SPLITS:
        for leaked in LEAK_SIZES:
            if strongest := report.strongest(split, leaked):
                yield "strongest_attack_ratio", [split, str(leaked)], strongest[1].accuracy
        for attack, by_size in report.identifiability.get(split, {}).items():
            for size, estimate in by_size.items():
                if estimate.trials:
                    yield from _estimate_samples([split, attack, size], estimate)


def _estimate_samples(labels: list[str], estimate: Estimate) -> Iterator[_Sample]:
    yield "identifiability_ratio", labels, estimate.accuracy
    yield "identifiability_low_ratio", labels, estimate.low
    yield "identifiability_high_ratio", labels, estimate.high
    yield "identifiability_score_ratio", labels, estimate.score
    yield "identifiability_trials", labels, estimate.trials
    computed = datetime.fromisoformat(estimate.computed_at).timestamp()
    yield "identifiability_computed_timestamp_seconds", labels, computed
