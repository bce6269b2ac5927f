from collections import Counter, defaultdict

import numpy as np
import pytest

from placeguard.privacy.complexity import Histograms
from placeguard.regions import SLOTS
from tests.privacy.census_oracle import complexity

CHANGES, BATCH, BATCHES_HELD = 10_000_000, 10_000, 4


def test_ten_million_additions_and_removals_leave_no_drift():
    rng, histograms, held = np.random.default_rng(0), Histograms(11), []
    for _ in range(CHANGES // BATCH):
        if len(held) > BATCHES_HELD:
            histograms.count(*held.pop(rng.integers(len(held))), -1)
        else:
            user, place = (BATCH * rng.random((2, BATCH)) ** 4).astype(np.int32)
            held.append((user, place, rng.integers(SLOTS, size=BATCH)))
            histograms.count(*held[-1], 1)

    visits = defaultdict(list)
    for user, *cell in np.hstack(held).T.tolist():
        visits[user].append(tuple(cell))
    members = [cells for cells in visits.values() if len(cells) >= 11]
    recomputed = [
        complexity([Counter(place for place, _ in cells) for cells in members]),
        complexity([Counter(cells) for cells in members]),
    ]
    kept = [divergence.complexity() for divergence in histograms.census().divergence.values()]
    assert 0 < recomputed[1] < recomputed[0] < 1
    assert kept == pytest.approx(recomputed, abs=1e-12)
