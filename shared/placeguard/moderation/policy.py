"""Turns a model's evidence into a label, an action and a place in the queue."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from placeguard.errors import PlaceguardError
from placeguard.events import ACTIONS, LABELS, Action, LabelName
from placeguard.moderation.calibration import odds
from placeguard.moderation.features import Features
from placeguard.moderation.model import USUAL_SPAM_RATE, Model, probabilities
from placeguard.moderation.reasons import explain
from placeguard.moderation.text.columns import At

# Where a model separates well, the wanted precision alone would let thresholds sink among tips
# that are plainly genuine. So a tip must also be at least this likely to be spam.
LEAST_TO_REVIEW = 0.05
LEAST_TO_HIDE = 0.5
# Where spam is common, every tip starts out that likely. Its evidence must still point to spam.
NEUTRAL_EVIDENCE = 1.0

HARM = np.array([0.0, 0.6, 0.4, 1.0])
"""What it costs to leave up a tip of each label, relative to abuse."""


@dataclass(frozen=True)
class Policy:
    """What the operator expects and wants."""

    spam_rate: float = USUAL_SPAM_RATE
    """The share of incoming tips that are spam."""
    review_precision: float = 0.7
    """The share of flagged tips that should be spam."""
    hide_precision: float = 0.95
    """The share of hidden tips that should be spam."""
    hide: bool = False

    def __post_init__(self) -> None:
        for name in ("spam_rate", "review_precision", "hide_precision"):
            if not 0 < (share := getattr(self, name)) < 1:
                raise PlaceguardError(f"{name} is {share}: give a share above 0 and below 1")

    def thresholds(self, model: Model) -> tuple[float, float]:
        """The least evidence for review, and for hiding."""
        review, hide = (
            max(
                model.calibration.threshold(self.spam_rate, precision),
                odds(least) / odds(self.spam_rate),
                NEUTRAL_EVIDENCE,
            )
            for precision, least in (
                (self.review_precision, LEAST_TO_REVIEW),
                (self.hide_precision, LEAST_TO_HIDE),
            )
        )
        return review, max(review, hide) if self.hide else np.inf


class Judgement(Struct, gc=False):
    """The model's view of one tip."""

    label: LabelName
    """`non_spam` if the tip is allowed, and otherwise its likeliest kind of spam."""
    action: Action
    scores: dict[LabelName, float]
    priority: float
    """The harm expected from leaving the tip up, from 0 to 1."""
    reasons: list[str]


def judge(model: Model, features: Features, policy: Policy) -> list[Judgement]:
    """Judge each tip. Only learned evidence hides, and only in a language that the model knows."""
    review, hide = policy.thresholds(model)
    learned, evidence = model.evidence(features)
    flagged = evidence.sum(axis=1) >= review
    understood = features.text.columns[:, At.unknown_language] == 0
    actions = flagged.astype(int) + (understood & (learned.sum(axis=1) >= hide))
    kinds = evidence.argmax(axis=1)
    scores = probabilities(evidence, policy.spam_rate)
    priorities = (scores * HARM).sum(axis=1)
    judgements = [
        Judgement(
            LABELS[label], ACTIONS[action], dict(zip(LABELS, shares, strict=True)), priority, []
        )
        for label, action, shares, priority in zip(
            np.where(flagged, kinds + 1, 0).tolist(),
            actions.tolist(),
            scores.round(6).tolist(),
            priorities.round(6).tolist(),
            strict=True,
        )
    ]
    if len(rows := np.flatnonzero(flagged)):
        explained = explain(model, features.take(rows), kinds[rows])
        for row, reasons in zip(rows.tolist(), explained, strict=True):
            judgements[row].reasons = reasons
    return judgements
