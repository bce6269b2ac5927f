"""What a model's raw scores were worth on tips that it had not learned from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from placeguard.moderation.text.ragged import Array

_CURVE_POINTS = 2000
_LARGEST_LOG_ODDS = 30


@dataclass(frozen=True)
class Calibration:
    """Turns log-odds into evidence: the factor by which a tip raises the odds of each kind of spam.

    Evidence does not depend on how common spam is, so one model serves any spam rate.
    """

    slope: Array
    intercept: Array
    curve: Array
    """Rows of (total evidence, recall, false-alarm rate) if tips from that level up are flagged."""

    def evidence(self, log_odds: Array) -> Array:
        """[tip, kind of spam]."""
        return _evidence(log_odds, self.slope, self.intercept)

    def threshold(self, spam_rate: float, precision: float) -> float:
        """The least evidence at which the flagged tips, taken together, are this often spam."""
        levels, recall, false_alarms = self.curve.T
        caught = spam_rate * recall
        precise = caught >= precision * (caught + (1 - spam_rate) * false_alarms)
        if precise.any():
            return float(levels[precise].min())
        # Too few held-out tips to show it, so each tip has to be that likely by itself.
        return odds(precision) / odds(spam_rate)

    @classmethod
    def fit(cls, log_odds: Array, classes: Array, weights: Array) -> Self:
        """Platt scaling for several classes, with spam and non-spam weighted equally."""
        from scipy.optimize import minimize

        spam = classes > 0
        weights = weights / np.where(spam, weights[spam].sum(), weights[~spam].sum()) / 2
        truth = classes[:, None] == np.arange(1, 4)
        # A pull towards no change, worth a few tips, stops a perfect split from giving certainty.
        unchanged, pull = np.array([1.0, 1, 1, 0, 0, 0]), 1 / len(classes)

        def loss(guess: Array) -> tuple[float, Array]:
            evidence = _evidence(log_odds, guess[:3], guess[3:])
            total = 1 + evidence.sum(axis=1)
            errors = weights[:, None] * (evidence / total[:, None] - truth)
            value = weights @ (np.log(total) - (np.log(evidence) * truth).sum(axis=1))
            gradient = np.concatenate([(errors * log_odds).sum(axis=0), errors.sum(axis=0)])
            change = guess - unchanged
            return value + pull * (change @ change) / 2, gradient + pull * change

        bounds = [(0.2, 5)] * 3 + [(None, None)] * 3
        slope, intercept = np.split(minimize(loss, unchanged, jac=True, bounds=bounds).x, 2)
        total = _evidence(log_odds, slope, intercept).sum(axis=1)
        return cls(slope, intercept, _curve(total, spam, 2 * weights))


def odds(probability: float) -> float:
    return probability / (1 - probability)


def _evidence(log_odds: Array, slope: Array, intercept: Array) -> Array:
    logs: Array = np.clip(slope * log_odds + intercept, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)
    return np.exp(logs)


def _curve(evidence: Array, spam: Array, shares: Array) -> Array:
    order = np.argsort(-evidence)
    evidence, spam, shares = evidence[order], spam[order], shares[order]
    # Half a false alarm is added, since seeing none among few tips does not show there are none.
    genuine = (~spam).sum()
    false_alarms = (np.cumsum(shares * ~spam) * genuine + 0.5) / (genuine + 1)
    curve = np.column_stack([evidence, np.cumsum(shares * spam), false_alarms])
    last_of_ties = np.flatnonzero(np.append(np.diff(evidence) != 0, True))
    return curve[last_of_ties[:: 1 + len(last_of_ties) // _CURVE_POINTS]]
