"""Splits tips for validation, keeping each user's together and each label spread evenly."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from placeguard.moderation.learning.arrays import Indices, Mask

_INNER_FOLDS = 4
_ENOUGH_TO_TUNE = 1000
_MOST_TO_TUNE = 20_000


class Split(NamedTuple):
    train: Indices
    test: Indices


def deal_folds(classes: Indices, groups: NDArray[Any] | None, count: int, seed: int) -> list[Mask]:
    """Up to `count` masks that cover every tip once. With fewer groups than that, tips go singly.

    Groups are dealt like cards, a label at a time and the largest first, each round in a new order.
    """
    group = np.arange(len(classes))
    if groups is not None and len(np.unique(groups)) >= count:
        group = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    label = np.zeros(len(sizes), np.intp)
    np.maximum.at(label, group, classes)
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(sizes)), -sizes))
    fold = np.empty(len(sizes), np.intp)
    for each in np.unique(label):
        deck = order[label[order] == each]
        rounds = np.tile(np.arange(count), (len(deck) // count + 1, 1))
        fold[deck] = random.permuted(rounds, axis=1).ravel()[: len(deck)]
    return [fold[group] == number for number in np.unique(fold)]


def tuning_splits(classes: Indices, groups: NDArray[Any] | None, seed: int) -> list[Split]:
    """As many folds as it takes to hold out enough tips to compare settings on.

    Every label is on both sides of each split, so one that is too rare for that is not held out.
    """
    sampled = np.random.default_rng(seed).random(len(classes)) < _MOST_TO_TUNE / len(classes)
    splits: list[Split] = []
    for test in deal_folds(classes, groups, _INNER_FOLDS, seed):
        sides = (side & sampled for side in (~test, test))
        splits.append(Split(*(np.flatnonzero(s | ~np.isin(classes, classes[s])) for s in sides)))
        if sum(len(split.test) for split in splits) >= _ENOUGH_TO_TUNE:
            break
    return splits
