"""Copies fitted scikit-learn estimators into the arrays that are served."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from placeguard.moderation.learning.arrays import Floats
from placeguard.moderation.learning.svm import Svm
from placeguard.moderation.learning.trees import FEATURE, LEAF, Boosting, Forest


class _Tree(NamedTuple):
    left: NDArray[Any]
    right: NDArray[Any]
    missing_left: NDArray[Any]
    feature: NDArray[Any]
    threshold: Floats
    values: Floats


def from_forest(forest: Any) -> Forest:
    """Convert a RandomForestClassifier."""
    trees = [
        _Tree(
            tree.children_left,
            tree.children_right,
            tree.missing_go_to_left,
            np.maximum(tree.feature, LEAF),
            tree.threshold,
            tree.value[:, 0] / len(forest.estimators_),
        )
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]
    return Forest(*_join(trees))


def from_boosting(boosting: Any) -> Boosting:
    """Convert a HistGradientBoostingClassifier, which keeps its trees in private attributes."""
    # Of two classes only the second has trees, and softmax(0, x) is the logistic function.
    classes = np.eye(len(boosting.classes_))[-boosting.n_trees_per_iteration_ :]
    trees = [
        _boosted_tree(predictor.nodes, own_class)
        for predictors in boosting._predictors
        for predictor, own_class in zip(predictors, classes, strict=True)
    ]
    trees[0].values[:] += boosting._baseline_prediction @ classes
    return Boosting(*_join(trees))


def from_svm(machine: Any, calibration: Any, centre: Floats, scale: Floats) -> Svm:
    """Convert an SVC and the LogisticRegression that was fitted to its one-against-one margins."""
    classes = len(machine.classes_)
    owner = np.repeat(np.arange(classes), machine.n_support_)
    dual = machine.dual_coef_
    pairwise = np.column_stack(
        [
            dual[second - 1] * (owner == first) + dual[first] * (owner == second)
            for first, second in combinations(range(classes), 2)
        ]
    )
    own_class = np.eye(classes)[-len(calibration.coef_) :]
    mixing = calibration.coef_.T @ own_class
    width = np.sqrt(machine.gamma)
    return Svm(
        centre,
        scale * width,
        machine.support_vectors_ * width,
        pairwise @ mixing,
        machine.intercept_ @ mixing + calibration.intercept_ @ own_class,
    )


def _boosted_tree(nodes: NDArray[np.void], own_class: Floats) -> _Tree:
    # scikit-learn scales only the leaves by the learning rate, so the inner values are redone.
    left, right, count, value = (
        nodes[name].tolist() for name in ("left", "right", "count", "value")
    )
    for node in np.flatnonzero(nodes["is_leaf"] == 0)[::-1].tolist():
        value[node] = sum(value[n] * count[n] for n in (left[node], right[node])) / count[node]
    return _Tree(
        nodes["left"],
        nodes["right"],
        nodes["missing_go_to_left"],
        np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"]),
        nodes["num_threshold"],
        np.outer(value, own_class),
    )


def _join(
    trees: list[_Tree],
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32], NDArray[np.float32]]:
    sizes = np.array([len(tree.left) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    left, right, missing_left, feature, threshold, values = map(
        np.concatenate, zip(*trees, strict=True)
    )
    links = np.column_stack([left, right, np.where(missing_left, left, right), feature])
    links[:, :FEATURE] += np.repeat(roots, sizes)[:, None]
    links[feature == LEAF] = LEAF
    return (
        roots.astype(np.int32),
        links.astype(np.int32),
        _round_down(threshold),
        values.astype(np.float32),
    )


def _round_down(thresholds: Floats) -> NDArray[np.float32]:
    """The float32 thresholds that send every finite float32 the same way as these do."""
    limits = np.finfo(np.float32)
    nearest = thresholds.clip(limits.min, limits.max).astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, limits.min), nearest)
