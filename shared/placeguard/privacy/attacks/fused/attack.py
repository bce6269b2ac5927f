"""The two stages of `fused` put together, and fitted to a validation trial."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from placeguard.privacy.attacks.fused.evidence import Evidence
from placeguard.privacy.attacks.fused.logit import fit_logit
from placeguard.privacy.attacks.fused.ranker import Lesson, Ranker, Shortlists
from placeguard.privacy.attacks.fused.screening import CLUES, Screen
from placeguard.privacy.attacks.ranking import blocks
from placeguard.privacy.holdout import HELD_OUT, Profiles, Trial, sample
from placeguard.privacy.traces import Floats, Integers, Singles, Traces, ranges

SHORTLIST = 16

_LESSON_SIZES = (1, 3, HELD_OUT)
_SCREENING_LEAKS, _RIVALS = 600, 200
_RANKING_LEAKS = 3000
_FEWEST_USERS_TO_RANK = 50
_CHECK_EVERY = 6
"""One user in this many is kept from the ranker, to learn how far to trust it."""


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
        return np.array([np.interp(np.log(size), sizes, clue) for clue in weights.T])

    def summary(self) -> dict[str, float]:
        weights = dict(zip(CLUES, self.for_size(HELD_OUT).tolist(), strict=True))
        return {name: round(x, 3) for name, x in (weights | {"ranker_trust": self.trust}).items()}


class Fused:
    def __init__(self, profiles: Profiles) -> None:
        self.users = len(profiles.traces)
        self.screen = Screen(profiles)
        self.evidence = Evidence(profiles.traces)

    def scores(self, leaks: Traces, weights: Weights) -> Singles:
        """Each user's log probability, up to a constant, of owning each leak of up to ten.

        No leak has any bearing on another's scores.
        """
        scores = np.empty((len(leaks), self.users), dtype=np.float32)
        for size in np.unique(leaks.lengths):
            alike = np.flatnonzero(leaks.lengths == size)
            scores[alike] = self._scores_of_one_size(leaks.select(alike), weights)
        return scores

    def shortlist(
        self, leaks: Traces, weights: Weights
    ) -> tuple[Singles, Integers, NDArray[np.bool_], Shortlists]:
        """Everyone's screened score, the best candidates, which of those count, and their details.

        A candidate who ties with someone left out does not count, so user order decides nothing.
        """
        size, leak = int(leaks.lengths[0]), np.arange(len(leaks))[:, None]
        clues = list(self.screen.clues(leaks))
        scores = np.zeros((len(leaks), self.users), dtype=np.float32)
        for weight, clue in zip(weights.for_size(size).tolist(), clues, strict=True):
            scores += weight * clue
        length = min(SHORTLIST * (2 if size == 1 else 1), self.users - 1)
        order = np.argpartition(-scores, length, axis=1)
        best, left_out = order[:, :length], order[:, length : length + 1]
        screened = scores[leak, best]
        columns = [np.broadcast_to(clue, scores.shape)[leak, best] for clue in clues]
        lists = Shortlists(
            self.evidence.measure(leaks, best),
            np.stack([*columns, np.full_like(screened, np.log(size))], axis=-1),
            screened - screened.max(axis=1, keepdims=True),
        )
        return scores, best, screened > scores[leak, left_out], lists

    def _scores_of_one_size(self, leaks: Traces, weights: Weights) -> Singles:
        if weights.ranker is None:
            return self.screen.scores(leaks, weights.for_size(leaks.lengths[0]))
        scores, best, counts, lists = self.shortlist(leaks, weights)
        # The ranker shares out again the probability that the first stage gave the shortlist.
        before = np.where(counts, lists.screened, -1e4)
        after = before + weights.trust * weights.ranker.corrections(lists)
        change = after - before
        change += logsumexp(before, axis=1, keepdims=True) - logsumexp(after, axis=1, keepdims=True)
        # Rounding lets identical users tie, whichever rows of a matrix product they fell in.
        scores[np.arange(len(leaks))[:, None], best] += counts * change.round(3)
        return scores


def fit(trial: Trial, rng: np.random.Generator, pause: Callable[[], None]) -> Weights:
    """Learn both stages from a validation trial. With too little to learn from, keep the prior."""
    prior = np.array(list(CLUES.values()))
    if len(trial.profiles.traces) < 2 or not len(trial.leaks):
        return Weights({1: prior})
    fused = Fused(trial.profiles)
    longest = int(np.quantile(trial.leaks.lengths, 2 / 3, method="higher"))
    sizes = sorted({min(size, longest) for size in _LESSON_SIZES})
    screening = {}
    for size in sizes:
        leaks, owners = _pieces(trial, size, _SCREENING_LEAKS, rng)
        clues = _owners_and_rivals(fused, leaks, owners, rng, pause)
        screening[size] = fit_logit(clues, np.zeros_like(owners), prior)
    weights = Weights(screening)
    if len(trial.leaks) < _FEWEST_USERS_TO_RANK:
        return weights

    lessons, checks = [], []
    for size in sizes:
        leaks, owners = _pieces(trial, size, int(_RANKING_LEAKS / size**0.4), rng)
        (lists, truth), owners = _lesson(fused, weights, leaks, owners, pause)
        checking = owners % _CHECK_EVERY == 0
        if 0 < checking.sum() < len(checking):
            lessons.append((lists[~checking], truth[~checking]))
            checks.append((lists[checking], truth[checking]))
    if not lessons:
        return weights
    ranker = Ranker([lists for lists, _ in lessons], rng)
    ranker.train(lessons, rng, pause)
    return Weights(screening, ranker, _trust(ranker, checks))


def _pieces(
    trial: Trial, size: int, at_most: int, rng: np.random.Generator
) -> tuple[Traces, Integers]:
    """Leaks of exactly `size` check-ins, cut from the trial's, and their owners."""
    counts = trial.leaks.lengths // size
    chosen = sample(np.arange(counts.sum()), at_most, rng)
    leak = np.repeat(np.arange(len(counts)), counts)[chosen]
    firsts = trial.leaks.starts[leak] + size * ranges(np.zeros_like(counts), counts)[chosen]
    lengths = np.full(len(chosen), size)
    return trial.leaks.take(ranges(firsts, lengths), lengths), trial.owners[leak]


def _owners_and_rivals(
    fused: Fused,
    leaks: Traces,
    owners: Integers,
    rng: np.random.Generator,
    pause: Callable[[], None],
) -> Singles:
    """The clues for each leak's owner, then for others drawn at random."""
    parts = []
    for at, block in blocks(leaks, fused.users):
        pause()
        offsets = np.append(0, sample(np.arange(1, fused.users), _RIVALS, rng))
        chosen = np.arange(len(block))[:, None], (owners[at, None] + offsets) % fused.users
        shape = (len(block), fused.users)
        clues = [np.broadcast_to(clue, shape)[chosen] for clue in fused.screen.clues(block)]
        parts.append(np.stack(clues, axis=-1))
    return np.concatenate(parts)


def _lesson(
    fused: Fused, weights: Weights, leaks: Traces, owners: Integers, pause: Callable[[], None]
) -> tuple[Lesson, Integers]:
    """The shortlists that hold their leak's owner, and those owners."""
    parts, truth = [], []
    for at, block in blocks(leaks, fused.users):
        pause()
        _, best, _, lists = fused.shortlist(block, weights)
        truth.append(best == owners[at, None])
        parts.append(lists[truth[-1].any(axis=1)])
    found, position = np.nonzero(np.concatenate(truth))
    return (Shortlists.joined(parts), position), owners[found]


def _trust(ranker: Ranker, checks: list[Lesson]) -> float:
    """The multiple of the corrections under which the true users are likeliest."""
    grid = np.linspace(0, 1.2, 13, dtype=np.float32)
    likelihood = np.zeros(len(grid))
    for lists, truth in checks:
        logits = lists.screened + grid[:, None, None] * ranker.corrections(lists)
        likelihood += (logits[:, np.arange(len(truth)), truth] - logsumexp(logits, axis=2)).sum(1)
    return float(grid[likelihood.argmax()])
