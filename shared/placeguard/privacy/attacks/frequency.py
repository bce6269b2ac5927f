"""The attacks that know users by how often they visit each place (section 4.2).

Each gives log P(leak | user), which under the paper's uniform prior ranks users as Eq. 7 does.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array

from placeguard.privacy.attacks.visits import Visits, sum_rows
from placeguard.privacy.traces import Codes, Floats, Integers, Traces
from placeguard.regions import SLOTS

_PRODUCTS_AT_ONCE = 2**20

# log((count + alpha) / (total + alpha |L|)) is split into a gain, which is zero wherever the count
# is, and a cost, which does not depend on the place.


class Multinomial:
    """Eq. 9: each user is one smoothed distribution over places."""

    def __init__(self, profiles: Traces, alpha: float) -> None:
        self.visits = Visits(profiles, profiles.place.astype(np.int64))
        self.gains = _log_gain(self.visits.table, alpha)
        self.costs = _log_cost(profiles.lengths, len(self.visits.keys), alpha)

    def scores(self, leaks: Traces) -> Floats:
        rows = self.visits.rows(leaks.place.astype(np.int64))
        scores: Floats = sum_rows(self.gains, rows, leaks.starts)
        scores -= leaks.lengths[:, None] * self.costs
        return scores


class Temporal:
    """Eq. 10: each user is a distribution over places for each six-hour slot of the day."""

    def __init__(self, profiles: Traces, alpha: float) -> None:
        self.visits = Visits(profiles, self._keys(profiles))
        self.gains = _log_gain(self.visits.table, alpha)
        places = np.count_nonzero(np.bincount(profiles.place))
        self.costs = _log_cost(self._slot_totals(profiles).T, int(places), alpha)

    def scores(self, leaks: Traces) -> Floats:
        scores: Floats = sum_rows(self.gains, self.visits.rows(self._keys(leaks)), leaks.starts)
        scores -= self._slot_totals(leaks) @ self.costs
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

    def __init__(self, profiles: Traces, friends: Codes, alpha: float, mu: float) -> None:
        self.visits, self.alpha = Visits(profiles, profiles.place.astype(np.int64)), alpha
        similarity = friend_similarity(self.visits.table.T.tocsr(), friends)
        self.influence = eye_array(len(profiles), format="csr") + mu * similarity
        self.costs = _log_cost(self.influence @ profiles.lengths, len(self.visits.keys), alpha)

    def scores(self, leaks: Traces) -> Floats:
        # Smoothing only the leaked places spares a table of every friend's every place.
        places, rows = np.unique(leaks.place.astype(np.int64), return_inverse=True)
        counts = self.visits.table[self.visits.rows(places)] @ self.influence
        scores: Floats = sum_rows(_log_gain(counts, self.alpha), rows, leaks.starts)
        scores -= leaks.lengths[:, None] * self.costs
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


def _log_gain(counts: csr_array, alpha: float) -> csr_array:
    gains = np.log(1 + counts.data / alpha)
    return csr_array((gains, counts.indices, counts.indptr), shape=counts.shape)


def _log_cost(totals: Floats | Integers, places: int, alpha: float) -> Floats:
    return np.log(totals / alpha + places)
