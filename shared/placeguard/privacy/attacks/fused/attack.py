"""The two stages of `fused` put together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import logsumexp

from placeguard.privacy.attacks.fused.evidence import Evidence
from placeguard.privacy.attacks.fused.ranker import Ranker, Shortlists
from placeguard.privacy.attacks.fused.screening import CLUES, Screen, of_candidates
from placeguard.privacy.attacks.ranking import Scored, blocks
from placeguard.privacy.holdout import HELD_OUT, Profiles
from placeguard.privacy.traces import Floats, Integers, Singles, Traces

SHORTLIST = 32


@dataclass(frozen=True)
class Weights:
    """What `fused` has learned. It holds nothing about any user."""

    screening: dict[int, Floats]
    """The weights of `CLUES` for some sizes of leak."""
    ranker: Ranker | None = None
    trust: float = 0.0
    """The share of the ranker's corrections that users whom it never saw bore out."""

    def for_size(self, size: int) -> Floats:
        sizes, weights = np.log(list(self.screening)), np.array(list(self.screening.values()))
        shares = [np.interp(np.log(size), sizes, one) for one in np.eye(len(sizes))]
        return np.asarray(shares @ weights)

    def summary(self) -> dict[str, float]:
        weights = dict(zip(CLUES, self.for_size(HELD_OUT).tolist(), strict=True))
        return {name: round(x, 3) for name, x in (weights | {"ranker_trust": self.trust}).items()}


class Fused:
    def __init__(self, profiles: Profiles) -> None:
        self.users = len(profiles.traces)
        self.screen = Screen(profiles)
        self.evidence = Evidence(profiles.traces)

    def scores(self, leaks: Traces, weights: Weights) -> Singles:
        """Each user's log probability, up to a constant, of owning each leak.

        No leak has any bearing on another's scores.
        """
        scores = np.empty((len(leaks), self.users), dtype=np.float32)
        for size in np.unique(leaks.lengths):
            alike = np.flatnonzero(leaks.lengths == size)
            scores[alike] = self._scores_of_one_size(leaks.select(alike), weights)
        return scores

    def shortlist(
        self, leaks: Traces, weights: Weights, length: int = SHORTLIST
    ) -> tuple[Singles, Integers, NDArray[np.bool_], Shortlists]:
        """Everyone's screened score, the best candidates, which of those count, and their details.

        A candidate who ties with someone left out does not count, so user order decides nothing.
        """
        size, leak = int(leaks.lengths[0]), np.arange(len(leaks))[:, None]
        # Each clue is weighed as it is made, while it is still in the processor's cache.
        fresh, clues = tee(self.screen.clues(leaks))
        scores = self._screened(fresh, leaks, weights)
        length = min(length, self.users - 1)
        order = np.argpartition(-scores, length, axis=1)
        best, left_out = order[:, :length], order[:, length : length + 1]
        screened = scores[leak, best]
        columns = of_candidates(clues, best, self.users)
        lists = Shortlists(
            self.evidence.measure(leaks, best),
            np.stack([*columns, np.full_like(screened, np.log(size))], axis=-1),
            screened - screened.max(axis=1, keepdims=True),
        )
        return scores, best, screened > scores[leak, left_out], lists

    def _screened(self, clues: Iterable[Singles], leaks: Traces, weights: Weights) -> Singles:
        scores = np.zeros((len(leaks), self.users), dtype=np.float32)
        for weight, clue in zip(weights.for_size(leaks.lengths[0]).tolist(), clues, strict=True):
            _add_weighted(scores, np.float32(weight), np.atleast_2d(clue))
        return scores

    def _scores_of_one_size(self, leaks: Traces, weights: Weights) -> Singles:
        if weights.ranker is None:
            return self._screened(self.screen.clues(leaks), leaks, weights)
        scores, best, counts, lists = self.shortlist(leaks, weights)
        # The ranker shares out again the probability that the first stage gave the shortlist.
        before = np.where(counts, lists.screened, -1e4)
        after = before + weights.trust * weights.ranker.corrections(lists)
        change = after - before
        change += logsumexp(before, axis=1, keepdims=True) - logsumexp(after, axis=1, keepdims=True)
        # Rounding lets identical users tie, whichever rows of a matrix product they fell in.
        scores[np.arange(len(leaks))[:, None], best] += counts * change.round(3)
        return scores


def scores(
    profiles: Profiles, leaks: Traces, sizes: Sequence[int], weights: Weights
) -> Iterator[Scored]:
    fused = Fused(profiles)
    for at, block in blocks(leaks, fused.users):
        for size in sizes:
            yield Scored(at, "fused", size, fused.scores(block.first(size), weights))


@njit(cache=True, nogil=True)
def _add_weighted(scores: Singles, weight: np.float32, clue: Singles) -> None:
    """`scores += weight * clue`, in one pass."""
    for leak in range(len(scores)):
        row = leak if len(clue) > 1 else 0
        for user in range(scores.shape[1]):
            scores[leak, user] += weight * clue[row, user]
