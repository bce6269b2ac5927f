"""Label a file of tips as the stream would, with no server."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from placeguard import files
from placeguard.events import Reaction
from placeguard.moderation.behaviour.background import MemoryBackground
from placeguard.moderation.cases import Case
from placeguard.moderation.classifier import Classifier, Events
from placeguard.moderation.labels import Label
from placeguard.moderation.model import Model
from placeguard.progress import Progress, silent
from placeguard.settings.moderation import ModerationSettings

_BATCH = 2000


@dataclass(frozen=True)
class Classified:
    labels: list[Label]
    """In the order of the tips. A deletion has none, and a repeat has its tip's label again."""
    rejected: list[files.BadRow]
    """The rows of the tips that could not be read."""
    warnings: list[str]


def classify(
    tips: "files.Source",
    *,
    context: "files.Source | None" = None,
    model: Path | str | None = None,
    hide: bool | None = None,
    settings: ModerationSettings | None = None,
    layout: files.Layout = files.DEFAULT_LAYOUT,
    progress: Progress = silent,
) -> Classified:
    """Judge each tip knowing the whole context and the tips before it.

    `model` and `hide` override `settings`. Hiding has no hourly cap here.
    """
    settings = settings or ModerationSettings()
    if hide is not None:
        settings = settings.model_copy(update={"hide": hide})
    classifier = Classifier(Model.load(model or settings.model), settings)
    loaded = files.read_tips(tips, layout)
    known = files.Loaded([]) if context is None else files.read_context(context, layout)

    background = MemoryBackground(known.rows)
    cases: dict[str, Case] = {}
    for event in known.rows:
        if isinstance(event, Reaction):
            cases.setdefault(event.tip_id, Case(event.tip_id)).react(event)

    labels: list[Label] = []
    mentions = Counter([tip.tip_id for tip in loaded.rows])
    for start in range(0, len(loaded.rows), _BATCH):
        batch = loaded.rows[start : start + _BATCH]
        at_hand = {tip.tip_id: cases.get(tip.tip_id) or Case(tip.tip_id) for tip in batch}
        outcome = classifier.apply(at_hand, Events(batch), background)
        if outcome.walk:
            background.remember(outcome.walk)
        cases |= {tip_id: case for tip_id, case in at_hand.items() if mentions[tip_id] > 1}
        labels += outcome.labels
        progress("Tips", start + len(batch), len(loaded.rows))
    return Classified(labels, loaded.rejected, [*loaded.warnings, *known.warnings])
