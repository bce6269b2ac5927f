"""The attacks that know users by how often they visit each place (section 4.2).

Each gives log P(leak | user), which under the paper's uniform prior ranks users as Eq. 7 does.
"""

import numpy as np
from scipy.sparse import csr_array

from placeguard.privacy.attacks.visits import Visits, sum_by_leak
from placeguard.privacy.traces import Codes, Floats, Integers, Traces
from placeguard.regions import SLOTS

_PRODUCTS_AT_ONCE = 2**20


class Multinomial:
    """Eq. 9: each user is one smoothed distribution over places."""

    def __init__(self, profiles: Traces) -> None:
        self.visits = Visits(profiles, profiles.place.astype(np.int64))
        self.totals = profiles.lengths
        self.places = len(self.visits.keys)

    def scores(self, leaks: Traces, alpha: float) -> Floats:
        counts = self.visits.at(leaks.place.astype(np.int64))
        scores = _log_gain(counts, leaks, alpha)
        scores -= leaks.lengths[:, None] * _log_cost(self.totals, self.places, alpha)
        return scores


class Temporal:
    """Eq. 10: each user is a distribution over places for each six-hour slot of the day."""

    def __init__(self, profiles: Traces) -> None:
        self.visits = Visits(profiles, self._keys(profiles))
        self.totals = self._slot_totals(profiles).T
        self.places = len(np.unique(self.visits.keys // SLOTS))

    def scores(self, leaks: Traces, alpha: float) -> Floats:
        scores = _log_gain(self.visits.at(self._keys(leaks)), leaks, alpha)
        scores -= self._slot_totals(leaks) @ _log_cost(self.totals, self.places, alpha)
        return scores

    @staticmethod
    def _keys(traces: Traces) -> Integers:
        return traces.place.astype(np.int64) * SLOTS + traces.slot

    @staticmethod
    def _slot_totals(traces: Traces) -> Floats:
        totals = np.bincount(traces.user * SLOTS + traces.slot, minlength=len(traces) * SLOTS)
        return totals.reshape(-1, SLOTS).astype(np.float64)


class Social:
    """Eq. 12: the multinomial, with friends' visits added in proportion to their similarity."""

    def __init__(self, multinomial: Multinomial, friends: Codes) -> None:
        self.own = multinomial
        self.similarity = friend_similarity(multinomial.visits.table.T.tocsr(), friends)
        self.friends_totals = self.similarity @ multinomial.totals

    def scores(self, leaks: Traces, alpha: float, mu: float) -> Floats:
        if not mu:
            return self.own.scores(leaks, alpha)
        # Smoothing only the leaked places spares a table of every friend's every place.
        counts = self.own.visits.at(leaks.place.astype(np.int64))
        scores = _log_gain(counts + mu * (counts @ self.similarity), leaks, alpha)
        totals = self.own.totals + mu * self.friends_totals
        scores -= leaks.lengths[:, None] * _log_cost(totals, self.own.places, alpha)
        return scores


def friend_similarity(histograms: csr_array, friends: Codes) -> csr_array:
    """Eq. 11: the cosine between friends' histograms, as a symmetric users by users table."""
    users = histograms.shape[0]
    sizes = np.diff(histograms.indptr)
    # Looking the shorter histogram up in the longer keeps a busy user with many friends cheap.
    swap = sizes[friends[:, 0]] > sizes[friends[:, 1]]
    short, long = np.where(swap[:, None], friends[:, ::-1], friends).T
    owner = np.repeat(np.arange(users), sizes)
    norms = np.sqrt(np.bincount(owner, histograms.data**2, users))
    cells = owner << 32 | histograms.indices
    cosine = 1 / (norms[short] * norms[long])
    batch = np.cumsum(sizes[short]) // _PRODUCTS_AT_ONCE
    for pairs in np.split(np.arange(len(short)), np.flatnonzero(np.diff(batch)) + 1):
        visits = histograms[short[pairs]].tocoo()
        wanted = long[pairs][visits.row].astype(np.int64) << 32 | visits.col
        at = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
        products = visits.data * histograms.data[at] * (cells[at] == wanted)
        cosine[pairs] *= np.bincount(visits.row, products, len(pairs))
    one_way = csr_array((cosine, (short, long)), shape=(users, users))
    return one_way + one_way.T


# log((count + α) / (total + α|L|)) is split into a gain, which is zero wherever the count is,
# and a cost, which does not depend on the place.


def _log_gain(counts: csr_array, leaks: Traces, alpha: float) -> Floats:
    counts.data = np.log(1 + counts.data / alpha)
    return sum_by_leak(counts, leaks)


def _log_cost(totals: Floats | Integers, places: int, alpha: float) -> Floats:
    return np.log(totals / alpha + places)
