import numpy as np
import pytest

from placeguard.moderation.calibration import Calibration
from placeguard.moderation.model import probabilities

SEPARATION = 2.5


def drawn(count, spam_rate, seed):
    """Classes, and scores that rank them well but are too sure and off centre."""
    chance = np.random.default_rng(seed)
    classes = chance.choice(4, count, p=[1 - spam_rate, *[spam_rate / 3] * 3])
    seen = chance.normal(size=(count, 3)) + SEPARATION * (classes[:, None] == [1, 2, 3])
    return classes, 6 * seen + 2


@pytest.fixture(scope="module")
def calibration():
    classes, log_odds = drawn(60_000, 0.3, seed=0)
    return Calibration.fit(log_odds, classes, np.ones(len(classes)))


def test_evidence_is_the_true_likelihood_ratio(calibration):
    seen = np.array([[0.0, 1, 2], [3, -1, 1.25]])
    true = np.exp(SEPARATION * seen - SEPARATION**2 / 2) / 3
    assert calibration.evidence(6 * seen + 2) == pytest.approx(true, rel=0.15)


@pytest.mark.parametrize("spam_rate", [0.02, 0.1, 0.5])
def test_scores_are_probabilities_at_any_spam_rate(calibration, spam_rate):
    classes, log_odds = drawn(1_000_000, spam_rate, seed=1)
    spam = 1 - probabilities(calibration.evidence(log_odds), spam_rate)[:, 0]
    for low in (0, 0.25, 0.5, 0.75):
        alike = (spam >= low) & (spam < low + 0.25)
        assert (classes[alike] > 0).mean() == pytest.approx(spam[alike].mean(), abs=0.04)


@pytest.mark.parametrize(("spam_rate", "precision"), [(0.05, 0.7), (0.05, 0.9), (0.2, 0.8)])
def test_the_threshold_gives_the_wanted_precision_on_new_tips(calibration, spam_rate, precision):
    classes, log_odds = drawn(200_000, spam_rate, seed=2)
    least = calibration.threshold(spam_rate, precision)
    flagged = calibration.evidence(log_odds).sum(axis=1) >= least
    assert (classes[flagged] > 0).mean() == pytest.approx(precision, abs=0.03)


def test_a_perfect_split_of_a_few_tips_proves_no_high_precision():
    classes = np.array([0, 0, 0, 1, 2, 3])
    log_odds = np.where(classes[:, None] == [1, 2, 3], 2.0, -2.0)
    few = Calibration.fit(log_odds, classes, np.ones(6))
    assert few.evidence(log_odds).sum(axis=1).max() < few.threshold(0.05, 0.95)
