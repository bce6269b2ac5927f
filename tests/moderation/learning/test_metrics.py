import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from placeguard.moderation.learning import metrics


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40))
def test_the_measures_equal_those_of_scikit_learn(pairs):
    truth, said = np.array(pairs).T
    counts = metrics.confusion(truth, said)
    expected = oracle.precision_recall_fscore_support(truth, said, labels=range(4), zero_division=0)
    found = [of(counts) for of in (metrics.precision, metrics.recall, metrics.f1)]
    np.testing.assert_allclose(found, expected[:3])
    assert metrics.accuracy(counts) == pytest.approx(oracle.f1_score(truth, said, average="micro"))
    assert metrics.macro_f1(counts) == pytest.approx(expected[2][np.unique(truth)].mean())
