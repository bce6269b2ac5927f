"""The three learners. Each chooses its settings on held-out tips, then fits to all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC

from placeguard.moderation.learning import metrics
from placeguard.moderation.learning.arrays import Floats, Indices, Table
from placeguard.moderation.learning.convert import from_boosting, from_forest, from_svm
from placeguard.moderation.learning.folds import Split
from placeguard.moderation.learning.predictor import Member
from placeguard.moderation.learning.svm import compress, place

Settings = Mapping[str, float]
Grid = Mapping[str, Sequence[float]]

_FOREST_GRID: Grid = {"max_features": [0.12, 0.25, 0.4]}
_TRIAL_TREES, _TREES = 30, 150
_MOST_TIPS_A_TREE = 20_000
_SVM_GRID = {"C": [2.0, 8.0, 32.0], "gamma": [0.25, 1.0]}
"""Gamma is in units of one over the number of features."""
_MOST_SVM_TRIAL_TIPS = 3000
_MOST_ROUNDS, _LEAVES = 200, 24


@dataclass(frozen=True)
class Tuned:
    """One stage's members, what was chosen for them, and how to turn them into a decision."""

    members: tuple[Member, ...] = ()
    settings: Settings = field(default_factory=dict)
    bars: Floats | float = 0
    gains: Floats | float = 1

    def decide(self, probabilities: Floats) -> Indices:
        chosen: Indices = ((probabilities - self.bars) * self.gains).argmax(axis=1)
        return chosen


def search_forest(table: Table, classes: Indices, splits: list[Split], seed: int) -> Tuned:
    """The paper's random forest. More trees never do worse, so their number is not searched."""

    def predict(settings: Settings, split: Split) -> Indices:
        forest = random_forest(_TRIAL_TREES, len(split.train), seed, **settings)
        forest.fit(table[split.train], classes[split.train])
        predicted: Indices = from_forest(forest).probabilities(table[split.test]).argmax(axis=1)
        return predicted

    chosen = _grid_search(_FOREST_GRID, predict, classes, splits)
    forest = random_forest(_TREES, len(table), seed, **chosen).fit(table, classes)
    return Tuned((from_forest(forest),), chosen)


def random_forest(trees: int, tips: int, seed: int, **settings: object) -> Any:
    """Each tree sees a bounded sample, so that the model's size does not grow with the data."""
    most = min(tips, _MOST_TIPS_A_TREE)
    return RandomForestClassifier(trees, max_samples=most, random_state=seed, **settings)


def search_svm(table: Table, classes: Indices, splits: list[Split], seed: int) -> Tuned:
    """The paper's SVM with a radial basis kernel, calibrated on held-out margins."""
    known = np.ma.masked_invalid(compress(table))
    centre, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12)
    points = place(table, centre, scale)

    def fit(settings: Settings, rows: Indices | slice) -> Any:
        gamma = settings["gamma"] / max(int(np.count_nonzero(scale)), 1)
        machine = SVC(C=settings["C"], gamma=gamma, decision_function_shape="ovo")
        return machine.fit(points[rows], classes[rows])

    def predict(settings: Settings, split: Split) -> Indices:
        order = np.random.default_rng(seed).permutation(split.train)
        one_of_each = order[np.unique(classes[order], return_index=True)[1]]
        machine = fit(settings, np.union1d(order[:_MOST_SVM_TRIAL_TIPS], one_of_each))
        predicted: Indices = machine.predict(points[split.test])
        return predicted

    chosen = _grid_search(_SVM_GRID, predict, classes, splits)
    margins = [
        fit(chosen, train).decision_function(points[test]).reshape(len(test), -1)
        for train, test in splits
    ]
    calibration = LogisticRegression(max_iter=1000).fit(
        np.vstack(margins), _tested(classes, splits)
    )
    return Tuned((from_svm(fit(chosen, slice(None)), calibration, centre, scale),), chosen)


def search_best(table: Table, classes: Indices, splits: list[Split], seed: int) -> Tuned:
    """The mean of a deep and a shallow boosted ensemble, with a decision rule made for macro-F1.

    The held-out tips choose the number of rounds and the rule.
    """
    rounds, held_out = [], []
    for train, test in splits:
        trial = _boosting(_MOST_ROUNDS, _LEAVES, len(train), seed).set_params(early_stopping=True)
        trial.fit(_binnable(table[train]), classes[train], X_val=table[test], y_val=classes[test])
        rounds.append(trial.n_iter_)
        held_out.append(from_boosting(trial).probabilities(table[test]))
    # More tips bear more rounds, and so do smaller trees.
    chosen = round(1.3 * float(np.mean(rounds)))
    deep = _boosting(chosen, _LEAVES, len(table), seed)
    shallow = _boosting(2 * chosen, _LEAVES // 2, len(table), seed + 1)
    members = tuple(from_boosting(each.fit(_binnable(table), classes)) for each in (deep, shallow))

    # Giving one more tip label k changes F1(k) by (2 p(k) - F1(k)) / (true k + predicted k).
    probabilities = np.vstack(held_out)
    counts = metrics.confusion(
        _tested(classes, splits), probabilities.argmax(axis=1), probabilities.shape[1]
    )
    gains = 1 / (counts.sum(axis=0) + counts.sum(axis=1))
    return Tuned(members, {"rounds": chosen}, metrics.f1(counts) / 2, gains)


def _boosting(rounds: int, leaves: int, tips: int, seed: int) -> Any:
    return HistGradientBoostingClassifier(
        learning_rate=0.08,
        max_iter=rounds,
        max_leaf_nodes=leaves,
        min_samples_leaf=min(10, 1 + tips // 30),
        l2_regularization=1,
        max_features=0.2,
        early_stopping=False,
        validation_fraction=None,
        tol=1e-3,
        random_state=seed,
    )


def _binnable(table: Table) -> Table:
    """scikit-learn cannot bin a column that has no value at all."""
    return np.where(np.isnan(table).all(axis=0), 0, table)


def _grid_search(
    grid: Grid,
    predict: Callable[[Settings, Split], Indices],
    classes: Indices,
    splits: list[Split],
) -> Settings:
    def score(settings: Settings) -> float:
        predicted = np.concatenate([predict(settings, split) for split in splits])
        return metrics.macro_f1(metrics.confusion(_tested(classes, splits), predicted))

    best: Settings = max(ParameterGrid(grid), key=score)
    return best


def _tested(classes: Indices, splits: list[Split]) -> Indices:
    return np.concatenate([classes[split.test] for split in splits])
