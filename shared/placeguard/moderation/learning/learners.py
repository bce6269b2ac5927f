"""Fits a predictor by one of the learners, flat or hierarchical."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from placeguard.errors import PlaceguardError
from placeguard.moderation.learning.arrays import Indices, Table
from placeguard.moderation.learning.choices import LearnerName, Strategy
from placeguard.moderation.learning.folds import tuning_splits
from placeguard.moderation.learning.predictor import Predictor, Stage
from placeguard.moderation.learning.searches import Tuned, search_best, search_forest, search_svm
from placeguard.moderation.learning.track_record import TrackRecord

MOST_SVM_TIPS = 50_000
"""Its cost grows with the square of the tips."""
_SEARCHES = {"forest": search_forest, "svm": search_svm, "best": search_best}
_TIPS_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class Fit:
    """A predictor, with what tuning chose for each of its stages."""

    predictor: Predictor
    tuned: tuple[Tuned, ...]

    def decide(self, extended: Table) -> Indices:
        """One label for each row of `predictor.extend`, from the top down as in the paper."""
        root, *kinds = (
            stage.labels[tuned.decide(stage.probabilities(extended)[:, stage.labels])]
            for stage, tuned in zip(self.predictor.stages, self.tuned, strict=True)
        )
        return np.where(root > 0, kinds[0], 0) if kinds else root


def check_choices(learner: str, strategy: str, seed: int, tips: int) -> None:
    for name, given, known in (("learner", learner, LearnerName), ("strategy", strategy, Strategy)):
        if given not in get_args(known):
            raise PlaceguardError(f"unknown {name} {given!r}: use {' or '.join(get_args(known))}")
    if not 0 <= seed < 2**31:
        raise PlaceguardError(f"seed is {seed}: give a number from 0 to {2**31 - 1}")
    if learner == "svm" and tips > MOST_SVM_TIPS:
        raise PlaceguardError(
            f"svm takes at most {MOST_SVM_TIPS:,} tips, not {tips:,}: use forest or best"
        )


def fit_predictor(
    table: Table,
    classes: Indices,
    groups: NDArray[Any] | None = None,
    *,
    learner: LearnerName = "best",
    strategy: Strategy = "flat",
    profiles: Sequence[Sequence[int]] = (),
    seed: int = 0,
) -> Predictor:
    """Tune and fit on these tips alone. `classes` are positions in LABELS.

    Tuning keeps each of `groups` on one side of every split. Each of `profiles` lists the columns
    that describe an author or a place, of which `best` keeps a track record.
    """
    return tune(table, classes, groups, learner, strategy, profiles, seed).predictor


def tune(
    table: Table,
    classes: Indices,
    groups: NDArray[Any] | None,
    learner: LearnerName,
    strategy: Strategy,
    profiles: Sequence[Sequence[int]],
    seed: int,
) -> Fit:
    """As `fit_predictor`, keeping what was chosen."""
    check_choices(learner, strategy, seed, len(table))
    records = [
        TrackRecord.fit(table, classes, groups, columns, seed)
        for columns in (profiles if learner == "best" else ())
    ]
    extended = np.hstack([table, *(own for _, own in records)], dtype=np.float32)

    everything, spam = np.ones(len(table), bool), classes > 0
    tasks = [(everything, classes)]
    if strategy == "hierarchical" and spam.any():
        tasks = [(everything, spam.astype(np.intp)), (spam, classes)]
    stages, choices = [], []
    # On small tables threads only wait for each other, and on a busy machine they wait long.
    with threadpool_limits(1 if len(table) < _TIPS_WORTH_THREADS else None):
        for rows, targets in tasks:
            labels, numbered = np.unique(targets[rows], return_inverse=True)
            tuned = Tuned()
            if len(labels) > 1:
                splits = tuning_splits(numbered, None if groups is None else groups[rows], seed)
                tuned = _SEARCHES[learner](extended[rows], numbered, splits, seed)
            stages.append(Stage(labels, tuned.members))
            choices.append(tuned)
    predictor = Predictor(table.shape[1], tuple(stages), tuple(record for record, _ in records))
    return Fit(predictor, tuple(choices))
