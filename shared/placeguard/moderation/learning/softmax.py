"""From margins to probabilities, and from shares of a margin to shares of a probability."""

import numpy as np

from placeguard.moderation.learning.arrays import Floats

_STEPS = 16


def softmax(margins: Floats) -> Floats:
    powers = np.exp(margins - margins.max(axis=-1, keepdims=True))
    probabilities: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities


def through_softmax(start: Floats, shares: Floats) -> Floats:
    """Turn each feature's share of the margins [tip, feature, class] into one of probability.

    These are integrated gradients: the shares times the mean Jacobian of the softmax on the
    straight line from the margins `start` to the tip's own.
    """
    nodes, weights = np.polynomial.legendre.leggauss(_STEPS)
    path = softmax(start + shares.sum(axis=1)[:, None, :] * (nodes[:, None] + 1) / 2)
    weighted = path * weights[:, None] / 2
    jacobian = weighted.sum(axis=1)[:, None, :] * np.eye(len(start)) - weighted.mT @ path
    moves: Floats = shares @ jacobian
    return moves
