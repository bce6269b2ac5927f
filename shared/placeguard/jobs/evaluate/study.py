"""Which features matter: the paper's ranking (its section 4.5) and subsets (section 5.5)."""

from collections.abc import Sequence

import numpy as np

from placeguard.jobs.evaluate.parallel import run_all
from placeguard.jobs.evaluate.result import Importance, Study, Subset
from placeguard.jobs.evaluate.validation import Fold, Input, Validation
from placeguard.moderation.learning import metrics
from placeguard.moderation.learning.arrays import Indices
from placeguard.moderation.learning.convert import from_forest
from placeguard.moderation.learning.searches import random_forest
from placeguard.progress import Progress

_BAND = 10
_TREES = 40


def study_features(validation: Validation, folds: Sequence[Fold], progress: Progress) -> Study:
    """`folds` are those of one repeat, with their permutation importance."""
    losses = {key: [fold.losses[key] for fold in folds] for key in folds[0].losses}
    importance = sorted(
        (
            Importance(*key, float(np.mean(lost)), min(lost), max(lost))
            for key, lost in losses.items()
        ),
        key=lambda each: -each.loss,
    )
    inputs = {each.name: each for each in validation.inputs()}
    ranked = [inputs[each.feature] for each in importance if each.feature in inputs]
    bands = {
        f"ranks {start + 1} to {min(start + _BAND, len(ranked))}": ranked[start : start + _BAND]
        for start in range(0, len(ranked), _BAND)
    }
    groups = {
        group: [each for each in ranked if each.group == group]
        for group in dict.fromkeys(each.group for each in inputs.values())
    }
    subsets = {"all features": ranked, **bands, **groups}
    calls = [(validation, fold, list(subsets.values())) for fold in folds]
    tips = len(validation.examples.classes)
    confusions = np.sum(run_all(_confusions, calls, tips, "Feature subsets", progress), axis=0)
    everything, *scored = (
        Subset(name, [each.name for each in own], metrics.accuracy(found), metrics.macro_f1(found))
        for (name, own), found in zip(subsets.items(), confusions, strict=True)
    )
    return Study(importance, everything, scored[: len(bands)], scored[len(bands) :])


def _confusions(validation: Validation, fold: Fold, subsets: list[list[Input]]) -> list[Indices]:
    table, classes, test = validation.table(fold.wording), validation.examples.classes, fold.test
    confusions = []
    for subset in subsets:
        own = np.ascontiguousarray(table[:, [at for each in subset for at in each.columns]])
        forest = random_forest(_TREES, int((~test).sum()), validation.seed, min_samples_leaf=2)
        forest.fit(own[~test], classes[~test])
        predicted = forest.classes_[from_forest(forest).probabilities(own[test]).argmax(axis=1)]
        confusions.append(metrics.confusion(classes[test], predicted))
    return confusions
