"""The attack that blends frequency and distance (section 4.2.4)."""

import math

import numpy as np

from placeguard.privacy.traces import Floats


def hybrid(log_likelihood: Floats, distance_km: Floats, log10_odds: float) -> Floats:
    """The logarithm of Eq. 13, less a constant. `log10_odds` is log10(w_prob / w_dist).

    The likelihood of ten check-ins can be 1e-50, so the weights that matter differ from 1 by
    less than a float can show. Their ratio has no such trouble.
    """
    blend = np.exp(log_likelihood + log10_odds * math.log(10))
    blend += 1 / (1 + distance_km)
    return np.log(blend, out=blend)
