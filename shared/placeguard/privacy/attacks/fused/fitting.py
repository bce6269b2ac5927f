"""Learning both stages of `fused` from a validation trial."""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from placeguard.privacy.attacks.fused.attack import SHORTLIST, Fused, Weights
from placeguard.privacy.attacks.fused.logit import fit_logit
from placeguard.privacy.attacks.fused.ranker import Lesson, Ranker, Shortlists
from placeguard.privacy.attacks.fused.screening import CLUES, by_likeness, of_candidates
from placeguard.privacy.attacks.ranking import blocks, standing
from placeguard.privacy.holdout import HELD_OUT, Trial, sample
from placeguard.privacy.traces import Floats, Integers, Singles, Traces, ranges

_LESSON_SIZES = (1, 3, HELD_OUT)
_SCREENING_LEAKS, _RIVALS = 600, 200
_RANKING_LEAKS = 3000
_FEWEST_USERS_TO_RANK = 50
_NOISE = 0.05
_CHECK_EVERY = 6
"""One user in this many is kept from the ranker, to learn how far to trust it."""
_DOUBT = 5
"""The log likelihood that full trust must gain, so that a few lucky users cannot earn it."""


def fit_weights(trial: Trial, rng: np.random.Generator, pause: Callable[[], None]) -> Weights:
    """With too little to learn from, the weights stay near those of `CLUES`."""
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
    enough = len(trial.leaks) >= _FEWEST_USERS_TO_RANK
    if trial.split == "random":
        # Where users keep one timetable, the owner is whoever lacks the leaked check-ins. That
        # comes of holding them out, and would make identical users look identifiable.
        cautious = Weights({size: by_likeness(found) for size, found in screening.items()})
        freely, alike = (
            _hit_rate(clues, screening[size]),
            _hit_rate(clues, cautious.screening[size]),
        )
        if not enough or alike < freely / 2 - _NOISE:
            return cautious
    return _with_ranker(fused, weights, trial, rng, pause) if enough else weights


def _hit_rate(clues: Singles, weights: Floats) -> float:
    """How often the owner, who comes first, beats the rivals."""
    return float(standing(clues @ weights, np.zeros(len(clues), dtype=np.int64))[0].mean())


def _with_ranker(
    fused: Fused,
    weights: Weights,
    trial: Trial,
    rng: np.random.Generator,
    pause: Callable[[], None],
) -> Weights:
    lessons, checks = [], []
    for size in weights.screening:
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
    return Weights(weights.screening, ranker, _trust(ranker, checks))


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
        chosen = (owners[at, None] + offsets) % fused.users
        clues = of_candidates(fused.screen.clues(block), chosen, fused.users)
        parts.append(np.stack(clues, axis=-1))
    return np.concatenate(parts)


def _lesson(
    fused: Fused, weights: Weights, leaks: Traces, owners: Integers, pause: Callable[[], None]
) -> tuple[Lesson, Integers]:
    """The shortlists that hold their leak's owner, and those owners."""
    parts, truth = [], []
    # Evidence costs more for longer leaks, and they seldom leave their owner far down the list.
    length = SHORTLIST if leaks.lengths[0] == 1 else SHORTLIST // 2
    for at, block in blocks(leaks, fused.users):
        pause()
        _, best, _, lists = fused.shortlist(block, weights, length)
        truth.append(best == owners[at, None])
        parts.append(lists[truth[-1].any(axis=1)])
    found, position = np.nonzero(np.concatenate(truth))
    return (Shortlists.joined(parts), position), owners[found]


def _trust(ranker: Ranker, checks: list[Lesson]) -> float:
    """The multiple of the corrections under which the true users are likeliest, or a bit less."""
    grid = np.linspace(0, 1.2, 13, dtype=np.float32)
    likelihood = -_DOUBT * grid**2
    for lists, truth in checks:
        logits = lists.screened + grid[:, None, None] * ranker.corrections(lists)
        likelihood += (logits[:, np.arange(len(truth)), truth] - logsumexp(logits, axis=2)).sum(1)
    return float(grid[likelihood.argmax()])
