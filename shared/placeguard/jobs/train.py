"""Train a model on labelled tips or on moderators' verdicts."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from msgspec import structs

from placeguard import files
from placeguard.errors import PlaceguardError
from placeguard.events import LABELS
from placeguard.jobs.examples import Examples, gather, profiles_of
from placeguard.moderation import fitting
from placeguard.moderation.features import Features
from placeguard.moderation.learning.arrays import Indices, Table
from placeguard.moderation.learning.choices import LearnerName, Strategy
from placeguard.moderation.learning.learners import check_choices, fit_predictor
from placeguard.moderation.learning.predictor import Predictor
from placeguard.moderation.learning.strangers import add_strangers
from placeguard.moderation.model import Model
from placeguard.moderation.policy import Policy
from placeguard.moderation.text import Lexicons
from placeguard.progress import Progress, silent
from placeguard.settings.moderation import ModerationSettings
from placeguard.store.database import Database


@dataclass(frozen=True)
class Trained:
    """A saved model, and how it flags held-out tips under the settings' review threshold."""

    model: Model
    recall: float
    """The share of spam that it flags."""
    false_alarms: float
    """The share of genuine tips that it flags."""
    withheld: float
    """The share of the held-out tips that were copies with context withheld."""
    warnings: list[str]


def train(
    labelled: files.Source | None = None,
    *,
    model: Path | str,
    context: files.Source | None = None,
    verdicts: Database | None = None,
    learner: LearnerName = "best",
    strategy: Strategy = "flat",
    without: Collection[str] = (),
    seed: int = 0,
    settings: ModerationSettings | None = None,
    layout: files.Layout = files.DEFAULT_LAYOUT,
    progress: Progress = silent,
) -> Trained:
    """Fit a model and write it to the folder `model`, replacing any model that is there.

    It learns from `labelled`, from the standing verdicts in the database `verdicts`, or from both.
    `without` names features or groups of them to ignore.
    """
    settings = settings or ModerationSettings()
    _check_writable(Path(model))
    lexicons = Lexicons.load(settings.lexicons)
    examples = gather(labelled, context, verdicts, without, lexicons, layout)
    if examples.text is None:
        raise PlaceguardError(
            "a feature table has no text, so a model of it could not judge tips: use"
            " `placeguard evaluate` on it, or train on a file with the columns text and label"
        )
    check_choices(learner, strategy, seed, len(examples.classes))

    fits, total = count(1), 1 + fitting.FOLDS
    profiles = list(profiles_of(examples.names).values())

    def fit(table: Table, classes: Indices, users: Indices | None) -> Predictor:
        predictor = fit_predictor(
            table, classes, users, learner=learner, strategy=strategy, profiles=profiles, seed=seed
        )
        progress("Training", next(fits), total)
        return predictor

    progress("Training", 0, total)
    starter = Model.load()
    warnings = examples.warnings + _absent_labels(examples)
    sources = ["a labelled file"] * (labelled is not None) + ["verdicts"] * (verdicts is not None)
    method = (
        f"Trained on {' and '.join(sources)} with the learner `{learner}`, {strategy}, seed {seed}."
        f" Its knowledge of wording builds on {starter.name}, whose credits and terms apply."
        + (f" Left out: {', '.join(without)}." if without else "")
    )
    notes = {"Training": method, "Warnings": "\n".join(f"- {line}" for line in warnings)}
    rows, table = add_strangers(examples.names, examples.table, seed)
    fitted = fitting.fit_model(
        Features(examples.text.take(rows), table),
        [LABELS[index] for index in examples.classes[rows]],
        notes={heading: text for heading, text in notes.items() if text},
        groups=examples.users[rows],
        base=starter,
        learner=fit,
        seed=seed,
    )
    card = structs.replace(fitted.card, tips=dict.fromkeys(LABELS, 0) | examples.counts())
    fitted = replace(fitted, card=card).sealed()
    fitted.save(model)
    withheld = 1 - len(examples.table) / len(table)
    return Trained(fitted, *_at_review_threshold(fitted, settings), withheld, warnings)


def _check_writable(folder: Path) -> None:
    """Training takes a while, and should not end by failing to write."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise PlaceguardError(
            f"cannot write the model to {folder}: name a folder that you can write"
        )


def _absent_labels(examples: Examples) -> list[str]:
    return [
        f"no tip is labelled {label}, so this model will not find any"
        for label in LABELS
        if label not in examples.counts()
    ]


def _at_review_threshold(model: Model, settings: ModerationSettings) -> tuple[float, float]:
    review, _ = Policy(settings.spam_rate, settings.review_precision).thresholds(model)
    curve = model.calibration.curve
    recall, false_alarms = np.max(curve[curve[:, 0] >= review, 1:], axis=0, initial=0).tolist()
    return recall, false_alarms
