"""A small simulated feature table in which the first three columns carry the label."""

import numpy as np


def simulated_table(rows=400, labels=(0, 1, 2, 3), missing=0.1, seed=0):
    random = np.random.default_rng(seed)
    label = random.choice(labels, rows)
    table = random.normal(size=(rows, 6))
    table[:, :3] += 3 * (label[:, None] == [1, 2, 3])
    table[:, 4] = random.poisson(1, rows)
    table[random.random(table.shape) < missing] = np.nan
    return table.astype(np.float32), label
