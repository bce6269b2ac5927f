import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from placeguard.moderation.learning.folds import deal_folds, tuning_splits

TIPS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 30)), min_size=1, max_size=120)


@given(TIPS)
def test_each_tip_is_in_one_fold_and_so_is_each_user(tips):
    classes, users = np.array(tips).T
    folds = deal_folds(classes, users, 5, seed=0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(fold.any() for fold in folds)
    if len(set(users)) >= 5:
        assert sum(len(set(users[fold])) for fold in folds) == len(set(users))


def test_labels_are_spread_evenly_even_when_the_tips_are_sorted():
    classes = np.repeat([0, 1, 3], [1000, 52, 5])
    for fold in deal_folds(classes, None, 5, seed=0):
        assert np.bincount(classes[fold]).tolist() in ([200, 10, 0, 1], [200, 11, 0, 1])


def test_prolific_users_go_to_different_folds():
    users = np.concatenate([np.repeat(np.arange(5), 100), np.arange(5, 105)])
    assert {fold.sum() for fold in deal_folds(np.zeros(600, int), users, 5, seed=0)} == {120}


def test_the_seed_decides_the_deal():
    first, again, other = (deal_folds(np.zeros(50, int), None, 5, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@given(TIPS)
def test_tuning_has_every_label_on_both_sides(tips):
    classes, users = np.array(tips).T
    for train, test in tuning_splits(classes, users, seed=0):
        assert set(classes[train]) == set(classes[test]) == set(classes)


def test_tuning_keeps_users_apart_and_takes_a_bounded_sample():
    users = np.arange(100_000) // 4
    ((train, test),) = tuning_splits(users % 3, users, seed=0)
    assert not set(users[train]) & set(users[test])
    assert 19_000 < len(train) + len(test) < 21_000
