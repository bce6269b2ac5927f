"""What `evaluate` finds. Every figure is a share from 0 to 1, over all held-out tips."""

from msgspec import Struct, json

from placeguard.events import LabelName
from placeguard.moderation.learning.choices import LearnerName, Strategy


class ClassScores(Struct, frozen=True):
    tips: int
    precision: float
    recall: float
    f1: float


class Flags(Struct, frozen=True):
    """Spam of any kind against non-spam."""

    recall: float
    false_alarms: float
    spam_rate: float
    precision: float | None
    """The share of flags that would be right at `spam_rate`. None if nothing was flagged."""


class Importance(Struct, frozen=True):
    """The macro-F1 that is lost when a feature is shuffled, and its range over the folds."""

    feature: str
    group: str
    loss: float
    low: float
    high: float


class Subset(Struct, frozen=True):
    """How a plain random forest does with only some of the features."""

    name: str
    features: list[str]
    accuracy: float
    macro_f1: float


class Study(Struct, frozen=True):
    importance: list[Importance]
    """The most important first."""
    everything: Subset
    by_rank: list[Subset]
    by_group: list[Subset]


class Evaluation(Struct, frozen=True, kw_only=True):
    version: int = 1
    accuracy: float
    micro_f1: float
    macro_f1: float
    macro_f1_interval: tuple[float, float]
    """At 95%, by resampling users, or tips where there are no users."""
    baseline: float
    """The accuracy of always giving the commonest label."""
    classes: dict[LabelName, ClassScores]
    """The labels that occur."""
    confusion: dict[LabelName, dict[LabelName, int]]
    """By true label, then predicted label. A tip is counted once in each repeat."""
    flags: Flags | None
    """None unless both spam and non-spam occur."""
    learner: LearnerName
    strategy: Strategy
    tips: int
    features: list[str]
    """Those with any value, but for the ones left out."""
    without: list[str]
    folds: int
    repeats: int
    grouped_by_user: bool
    seed: int
    tuned: list[list[dict[str, float]]]
    """The settings that each fold chose for each stage."""
    study: Study | None
    warnings: list[str]

    def to_json(self) -> str:
        return json.format(json.encode(self)).decode()

    def to_html(self) -> str:
        """A report in one file, which loads nothing and holds no tip."""
        from placeguard.jobs.evaluate.page import render

        return render(self)
