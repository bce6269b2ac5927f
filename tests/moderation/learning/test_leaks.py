import numpy as np
import pytest

from placeguard.moderation.learning.leaks import Leak, find_leaks
from tests.moderation.learning.tables import simulated_table


def test_strong_honest_features_are_no_leak():
    assert find_leaks(*simulated_table(rows=2000)) == []


@pytest.mark.parametrize(("marked", "name"), [((1, 2, 3), "spam"), ((2,), "pollution")])
def test_a_value_that_only_one_kind_of_tip_has_is_found(marked, name):
    table, labels = simulated_table(rows=1000)
    rows = np.flatnonzero(np.isin(labels, marked))[::2]
    table[rows, 5] = 7
    assert find_leaks(table, labels) == [Leak(5, 7, name, len(rows), 0)]


def test_a_value_that_is_missing_only_in_spam_is_found():
    table, labels = simulated_table(missing=0)
    table[labels > 0, 3] = np.nan
    (leak,) = find_leaks(table, labels)
    assert (leak.column, np.isnan(leak.value), leak.label) == (3, True, "spam")


def test_a_value_is_not_a_leak_just_because_spam_is_rare():
    labels = np.repeat([0, 1], [5000, 20])
    table = (np.arange(len(labels)) % 2).astype(np.float32)[:, None]
    assert find_leaks(table, labels) == []
