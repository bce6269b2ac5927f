"""Conditional logit: the weights under which the true user is likeliest among the candidates."""

import numpy as np
from scipy.special import log_softmax

from placeguard.privacy.traces import Floats, Integers, Singles

_MAX_STEPS = 20
_GOOD_ENOUGH = 0.1
"""A step that promises less log likelihood than this is lost in the noise of the sample."""


def fit_logit(features: Singles, truth: Integers, prior: Floats, pull: float = 1.0) -> Floats:
    """Newton's method on `features` of shape (leaks, candidates, features).

    `truth` indexes each leak's true candidate. A Gaussian prior of precision `pull` keeps the
    weights near `prior` where the leaks have little to say.
    """
    # Only differences between candidates matter, and small numbers keep single precision enough.
    leaks = np.arange(len(truth))
    features = features - features[leaks, truth][:, None]

    def cost(weights: Floats) -> tuple[float, Singles]:
        log_chance = log_softmax(features @ weights.astype(np.float32), axis=1)
        penalty = pull / 2 * np.sum((weights - prior) ** 2)
        return float(penalty - log_chance[leaks, truth].sum()), np.exp(log_chance.clip(-40))

    weights = prior
    now, chance = cost(weights)
    for _ in range(_MAX_STEPS):
        mean = (chance[:, None] @ features)[:, 0]
        spread = ((features - mean[:, None]) * np.sqrt(chance)[:, :, None]).reshape(-1, len(prior))
        gradient = mean.sum(axis=0) + pull * (weights - prior)
        step = np.linalg.solve(spread.T @ spread + pull * np.eye(len(prior)), gradient)
        while step @ gradient > _GOOD_ENOUGH and (then := cost(weights - step))[0] >= now:
            step /= 2
        if step @ gradient <= _GOOD_ENOUGH:
            break
        weights, (now, chance) = weights - step, then
    return weights
