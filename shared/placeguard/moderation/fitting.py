"""Fits a model. The starter and every trained model are made here, and only this needs sklearn."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from placeguard.errors import PlaceguardError
from placeguard.events import LABELS, LabelName
from placeguard.moderation.calibration import Calibration
from placeguard.moderation.card import Card
from placeguard.moderation.features import FEATURES, Features
from placeguard.moderation.learning.predictor import Predictor
from placeguard.moderation.model import Model, against_non_spam
from placeguard.moderation.text import TextFeatures
from placeguard.moderation.text.grams import BUCKETS, HALF
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.wording import SIGNALS, SMOOTHING, Wording, signals

Learner = Callable[[Array, Array, Array | None], Predictor]
"""Fits a predictor to a table, its classes, and the groups that folds must keep together."""

FOLDS = 3
_STRENGTH = 8.0  # scikit-learn's C.
# A larger scale is a weaker penalty: a whole word may weigh more than one of its many n-grams.
_GRAM_SCALES = np.where(np.arange(BUCKETS) < HALF, 1.0, 2.0)
_SIGNAL_SCALE = 1.0
_BASE_SCALE = 0.3
_ABSENT = -20.0  # The log-odds of a label with no examples.


class Sample(NamedTuple):
    """Labelled tips, each with its weight."""

    features: Features
    labels: Sequence[LabelName]
    weights: Array


def fit_model(
    features: Features,
    labels: Sequence[LabelName],
    *,
    name: str = "trained",
    notes: Mapping[str, str] | None = None,
    groups: Sequence[str] | Array | None = None,
    base: Model | None = None,
    learner: Learner | None = None,
    seed: int = 0,
    weights: Array | None = None,
    tuning: Sample | None = None,
) -> Model:
    """Fit the wording, then any `learner`, and calibrate on tips that neither has seen.

    Those are `tuning` if it is given, and otherwise the tips themselves, held out in turn.
    `groups` names each tip's user. `base` lends what it knows of wording, which helps most when
    labels are few. `weights` apply to the wording.
    """
    classes = _classes(labels)
    if min((classes == 0).sum(), (classes > 0).sum()) < FOLDS:
        raise PlaceguardError(
            f"a model needs at least {FOLDS} spam and {FOLDS} non_spam tips: label more of them"
        )
    card = Card(
        name=name,
        tips={label: int((classes == at).sum()) for at, label in enumerate(LABELS)},
        features=[feature.name for feature in FEATURES] if learner else [],
        suspicions=[],
        notes=dict(notes or {}),
    )
    wording = fit_wording(features.text, classes, base, weights)
    if tuning:
        log_odds = wording.log_odds(tuning.features.text)
        calibration = Calibration.fit(log_odds, _classes(tuning.labels), tuning.weights)
        return Model(card, wording, None, calibration).sealed()
    users = None if groups is None else np.asarray(groups)
    held_out = held_out_log_odds(features.text, classes, users, base, seed)
    predictor = None
    if learner:
        table = np.hstack([features.table, held_out], dtype=np.float32)
        predictor = learner(table, classes, users)
        for test in _folds(classes, users, seed):
            partial = learner(table[~test], classes[~test], None if users is None else users[~test])
            held_out[test] = against_non_spam(partial.probabilities(table[test]))
    calibration = Calibration.fit(held_out, classes, np.ones(len(classes)))
    return Model(card, wording, predictor, calibration).sealed()


def _classes(labels: Sequence[LabelName]) -> Array:
    return np.array([LABELS.index(label) for label in labels], np.int64)


def held_out_log_odds(
    text: TextFeatures,
    classes: Array,
    groups: Array | None = None,
    base: Model | None = None,
    seed: int = 0,
) -> Array:
    """Each tip's log-odds from a wording fitted without it, as a later stage will meet them."""
    log_odds = np.zeros((len(text), 3))
    for test in _folds(classes, groups, seed):
        wording = fit_wording(text.take(~test), classes[~test], base)
        log_odds[test] = wording.log_odds(text.take(test))
    return log_odds


def fit_wording(
    text: TextFeatures, classes: Array, base: Model | None = None, weights: Array | None = None
) -> Wording:
    """Multinomial logistic regression. A base's log-odds are inputs, folded into the result."""
    present = np.unique(classes)
    buckets = np.flatnonzero(np.bincount(text.grams.values, minlength=BUCKETS) > 1)
    lent = base.wording.log_odds(text) * _BASE_SCALE if base else np.empty((len(text), 0))
    inputs = sparse.hstack(
        [_gram_matrix(text)[:, buckets], sparse.csr_array(signals(text) * _SIGNAL_SCALE), lent],
        format="csr",
    )
    fitted = np.zeros((inputs.shape[1] + 1, len(LABELS)))
    fitted[-1] = _ABSENT
    fitted[-1, present[0]] = 0
    if len(present) > 1:
        regression = LogisticRegression(C=_STRENGTH, solver="newton-cg", max_iter=200)
        regression.fit(inputs, classes, sample_weight=weights)
        # With two classes scikit-learn gives one row, for the second.
        rows = np.column_stack([regression.coef_, regression.intercept_])
        fitted[:, present[-len(rows) :]] = rows.T
    against = fitted[:, 1:] - fitted[:, :1]
    against[:-1, ~np.isin(np.arange(1, len(LABELS)), present)] = 0
    of_grams, of_signals, of_base, (bias,) = np.split(
        against, np.cumsum([len(buckets), len(SIGNALS), lent.shape[1]])
    )
    gram_weights = np.zeros((BUCKETS, 3))
    gram_weights[buckets] = of_grams * _GRAM_SCALES[buckets, None]
    signal_weights = of_signals * _SIGNAL_SCALE
    if base:
        gram_weights += base.wording.gram_weights @ of_base * _BASE_SCALE
        signal_weights += base.wording.signal_weights @ of_base * _BASE_SCALE
        bias = bias + base.wording.bias @ of_base * _BASE_SCALE
    # Rounded as it will be stored, so that a saved model scores exactly as this one does.
    return Wording(gram_weights.astype(np.float16).astype(np.float32), signal_weights, bias.copy())


def _gram_matrix(text: TextFeatures) -> sparse.csr_array:
    grams, sizes = text.grams.values, np.diff(text.grams.offsets)
    values = np.repeat(1 / np.sqrt(sizes + SMOOTHING), sizes) * _GRAM_SCALES[grams]
    return sparse.csr_array((values, grams, text.grams.offsets), shape=(len(text), BUCKETS))


def _folds(classes: Array, groups: Array | None, seed: int) -> list[Array]:
    """Masks of test tips. Whole groups are dealt out in turn, spammers' first."""
    members = np.arange(len(classes))
    if groups is not None and len(set(groups.tolist())) >= FOLDS:
        members = np.unique(groups, return_inverse=True)[1]
    worst = np.zeros(members.max() + 1, np.int64)
    np.maximum.at(worst, members, classes)
    order = np.lexsort((np.random.default_rng(seed).random(len(worst)), -worst))
    fold = np.argsort(order)[members] % FOLDS
    return [fold == number for number in range(min(FOLDS, len(worst)))]
