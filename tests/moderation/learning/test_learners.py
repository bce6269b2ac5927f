import numpy as np
import pytest

from placeguard.errors import PlaceguardError
from placeguard.moderation.learning import searches
from placeguard.moderation.learning.learners import fit_predictor, tune
from placeguard.moderation.learning.predictor import Predictor
from tests.moderation.learning.tables import simulated_table

LEARNERS = "forest", "svm", "best"
UNSEEN, TRUTH = simulated_table(seed=1)


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(searches, "_TRIAL_TREES", 3)
    monkeypatch.setattr(searches, "_TREES", 20)
    monkeypatch.setattr(searches, "_MOST_ROUNDS", 30)


@pytest.mark.parametrize("strategy", ["flat", "hierarchical"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_labels_unseen_tips(learner, strategy):
    fit = tune(*simulated_table(rows=200), None, learner, strategy, [[4]], seed=0)
    assert (fit.decide(fit.predictor.extend(UNSEEN)) == TRUTH).mean() > 0.7
    assert len(fit.tuned) == {"flat": 1, "hierarchical": 2}[strategy]
    served = Predictor.from_arrays(fit.predictor.to_arrays()).probabilities(UNSEEN)
    assert (served.argmax(axis=1) == TRUTH).mean() > 0.7
    np.testing.assert_allclose(served.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("strategy", ["flat", "hierarchical"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_empty_columns_and_labels_with_one_tip_or_none_are_borne(learner, strategy):
    table, labels = simulated_table(rows=40, labels=(0, 2))
    labels[0], table[:, 3], table[:, 5] = 3, np.nan, 1
    shares = fit_predictor(table, labels, learner=learner, strategy=strategy).probabilities(UNSEEN)
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    assert not shares[:, 1].any()


def test_the_grid_search_finds_the_narrow_kernel_that_a_fine_pattern_needs():
    table = np.random.default_rng(0).uniform(0, 1, (300, 1)).astype(np.float32)
    labels = (table[:, 0] * 5).astype(np.intp) % 2
    (tuned,) = tune(table, labels, None, "svm", "flat", (), seed=0).tuned
    assert tuned.settings["gamma"] == 1


def test_best_learns_the_record_of_places_that_look_no_different():
    random = np.random.default_rng(0)
    places, spammed = random.random((300, 2), np.float32), random.integers(0, 2, 300)
    seen = random.integers(0, 300, 1500)
    predictor = fit_predictor(places[seen], spammed[seen], profiles=[[0, 1]])
    assert (predictor.probabilities(places).argmax(axis=1) == spammed).mean() > 0.95


@pytest.mark.parametrize(
    ("tips", "choice", "message"),
    [
        (10, {"learner": "net"}, "unknown learner 'net': use forest or svm or best"),
        (10, {"strategy": "deep"}, "unknown strategy"),
        (10, {"seed": -1}, "seed is -1"),
        (50_001, {"learner": "svm"}, "svm takes at most 50,000 tips"),
    ],
)
def test_a_bad_choice_is_refused(tips, choice, message):
    with pytest.raises(PlaceguardError, match=message):
        fit_predictor(*simulated_table(rows=tips), **choice)
