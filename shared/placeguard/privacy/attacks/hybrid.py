"""The attack that blends frequency and distance (section 4.2.4)."""

import math

import numpy as np

from placeguard.privacy.traces import Floats, Integers


def hybrid(likelihood: Floats, distance_km: Floats, lengths: Integers, log10_odds: float) -> Floats:
    """Eq. 13 over w_dist, from the log likelihood and the distance.

    The likelihood of ten check-ins can be 1e-50, so the weights that matter differ from 1 by less
    than a float can show. Their ratio has no such trouble: `log10_odds` is log10(w_prob / w_dist)
    for each of a leak's `lengths` check-ins.
    """
    blend: Floats = likelihood + lengths[:, None] * (log10_odds * math.log(10))
    np.exp(blend, out=blend)
    blend += 1 / (1 + distance_km)
    return blend
