"""Runs the attacks on a trial."""

import numpy as np
from scipy.sparse import csr_array


class Attacker:
    def __init__(self, trial, attacks):
        self.attacks = attacks
        self.parameters = {name: {"alpha": 0.001} for name in attacks}

    def attack(self, trial, sizes, step):
        p, leaks = trial.profiles, trial.leaks
        out = np.zeros((2, len(self.attacks), len(sizes), len(leaks)))
        places = int(max(p.place.max(), leaks.place.max())) + 1
        for a, name in enumerate(self.attacks):
            k = 4 if name == "temporal" else 1
            counts = csr_array(
                (np.ones(len(p.place)), (p.place * k + p.slot % k, p.user)),
                shape=(places * k, len(p)),
            )
            counts.data = np.log1p(counts.data / 0.001)
            totals = np.bincount(p.user * k + p.slot % k, minlength=len(p) * k).reshape(-1, k)
            norm = np.log(totals + 0.001 * places).T
            for at, block in leaks.blocks(max(1, 2**20 // len(p))):
                step(at.start, len(leaks))
                for s, size in enumerate(sizes):
                    b = block.select(np.arange(len(block)), size)
                    one = np.ones(len(b.place))
                    q = csr_array(
                        (one, (b.user, b.place * k + b.slot % k)), shape=(len(b), places * k)
                    )
                    scores = (q @ counts).toarray() - csr_array(
                        (one, (b.user, b.slot % k)), shape=(len(b), k)
                    ) @ norm
                    own = scores[np.arange(len(b)), trial.owners[at], None]
                    above, level = (scores > own + 1e-9).sum(1), (abs(scores - own) <= 1e-9).sum(1)
                    out[:, a, s, at] = (above == 0) / level, above + (level + 1) / 2
        return out
