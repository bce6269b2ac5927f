"""Linking a pseudonymised release to the public history, before anyone else does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np
import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.privacy.attacks.ranking import standing
from placeguard.privacy.history import History, codes_of
from placeguard.privacy.holdout import Profiles, draw, sample, validation
from placeguard.privacy.places import RADIUS_KM, nearest_places
from placeguard.privacy.protocol import MAX_TARGETS, check_options, estimate
from placeguard.privacy.report import ATTACKS, SPLITS, AttackName, Estimate, Split
from placeguard.privacy.side_by_side import Advance, side_by_side, threads_for
from placeguard.privacy.traces import Codes, Floats, Integers, Singles, Traces
from placeguard.progress import Progress, silent
from placeguard.regions import haversine_km

LONGEST = 40
"""The most check-ins of one pseudonym that are used. With more, the hybrid could overflow."""

_NEARER = 0.8
_GUESSES = {
    "pseudonym": pl.String,
    "checkins": pl.Int64,
    "split": pl.String,
    "user_id": pl.String,
    "probability": pl.Float64,
}


class ReleaseReport(msgspec.Struct, kw_only=True):
    """How much of a release can be linked. It names nobody."""

    pseudonyms: int
    checkins: int
    attacked: int
    known: int | None
    """The attacked pseudonyms that the mapping gives to a user of the history."""
    baseline: float | None
    confident: dict[Split, Estimate] = {}
    """The share of pseudonyms for which `fused` holds one user likelier than all the others."""
    accuracy: dict[Split, dict[AttackName, Estimate]] = {}
    """Over the `known` pseudonyms. Empty without a mapping."""

    def strongest(self) -> tuple[Split, AttackName, Estimate] | None:
        tried = [
            (split, attack, found)
            for split, by_attack in self.accuracy.items()
            for attack, found in by_attack.items()
            if found.trials
        ]
        return max(tried, key=lambda one: one[2].accuracy or 0, default=None)


@dataclass(frozen=True)
class Linkage:
    report: ReleaseReport
    guesses: pl.DataFrame
    """`fused`'s first guess for each attacked pseudonym, under each threat model.

    The columns are pseudonym, checkins, split, user_id and probability. The probability assumes
    that the threat model holds, and that the pseudonym is someone in the history.
    """


def link_release(
    history: History,
    release: pl.DataFrame,
    mapping: pl.DataFrame | None = None,
    *,
    attacks: Sequence[AttackName] = ATTACKS,
    splits: Sequence[Split] = SPLITS,
    max_targets: int = MAX_TARGETS,
    seed: int = 0,
    time_constant_hours: float = math.inf,
    progress: Progress = silent,
) -> Linkage:
    """Guess who is behind up to `max_targets` pseudonyms, each on its own.

    `release` holds check-ins as `read_checkins` gives them, with a pseudonym as the user id.
    `mapping`, with the columns pseudonym and user_id, only marks the guesses. Attacks are fitted
    on the history alone, once for each threat model. `fused` always runs, as it makes the guesses.
    """
    from placeguard.privacy.attacker import Attacker  # Numba is slow to import.

    check_options(attacks, splits, [1], 1, max_targets, seed, time_constant_hours)
    released = History.from_frame(release, history.region, more_than=0)
    everyone = np.arange(len(released) if len(history) else 0)
    targets = sample(everyone, max_targets, np.random.default_rng(seed))
    # Leaks of one length are scored together.
    targets = targets[np.argsort(released.lengths[targets], kind="stable")]
    pseudonyms = released.user_ids.gather(targets)
    owners = _owners(pseudonyms, mapping, history)
    known = owners >= 0
    report = ReleaseReport(
        pseudonyms=len(released),
        checkins=len(released.time),
        attacked=len(targets),
        known=None if mapping is None else int(known.sum()),
        baseline=1 / len(history) if len(history) else None,
    )
    guesses = [pl.DataFrame(schema=_GUESSES)]
    if not len(targets):
        return Linkage(report, guesses[0])

    marked = [name for name in ATTACKS if name in attacks and mapping is not None]
    tried = [name for name in ATTACKS if name in marked or name == "fused"]
    profiles = Profiles(history, history.friends)
    traces = replace(released, place=_public_places(released, history)).select(targets)

    def link(split: Split, advance: Advance) -> tuple[dict[AttackName, Floats], Integers, Floats]:
        pause = partial(advance, 0, len(targets) * len(tried))
        rng = np.random.default_rng([seed, SPLITS.index(split)])
        leaks = _leaks(traces, split, rng)
        standings = {attack: np.zeros((2, len(targets))) for attack in tried}
        user, probability = np.zeros(len(targets), dtype=np.int64), np.zeros(len(targets))
        inner = validation(profiles, split, rng)
        attacker = Attacker.fit(inner, tried, [LONGEST], time_constant_hours, rng, pause)
        for at, attack, _, scores in attacker.scores(profiles, leaks, advance):
            standings[attack][:, at] = standing(scores, owners[at])
            if attack == "fused":
                user[at], probability[at] = _first_guess(scores, rng)
        return standings, user, probability

    splits = [split for split in SPLITS if split in splits]
    trials, threads = [partial(link, split) for split in splits], threads_for(len(history.time))
    linked = side_by_side(trials, threads, partial(progress, "Release"))
    for split, (standings, user, probability) in zip(splits, linked, strict=True):
        report.confident[split] = estimate((probability > 0.5).astype(np.float64))
        for attack in marked:
            hits, ranks = standings[attack][:, known]
            found = estimate(hits, ranks / (len(history) / 2))
            report.accuracy.setdefault(split, {})[attack] = found
        names = history.user_ids.gather(user)
        columns = pseudonyms, traces.lengths, [split] * len(targets), names, probability
        guesses.append(pl.DataFrame(dict(zip(_GUESSES, columns, strict=True))).sort("pseudonym"))
    return Linkage(report, pl.concat(guesses))


def _owners(pseudonyms: pl.Series, mapping: pl.DataFrame | None, history: History) -> Integers:
    """The user behind each pseudonym, or -1."""
    if mapping is None:
        return np.full(len(pseudonyms), -1)
    mapping = mapping.select("pseudonym", "user_id").unique()
    if mapping["pseudonym"].is_duplicated().any():
        raise PlaceguardError("the mapping gives one pseudonym to two users; keep one row for each")
    users = np.append(codes_of(mapping["user_id"], history.user_ids).astype(np.int64), -1)
    return users[codes_of(pseudonyms, mapping["pseudonym"])]


def _public_places(released: History, history: History) -> Codes:
    """Each released check-in's place as the history numbers it, found by id or else by position.

    A release may rename its places with ids that the history uses for others. So ids count only
    if they put check-ins much nearer to their places than chance would.
    """
    places = codes_of(released.place_ids, history.place_ids)[released.place]
    named = np.flatnonzero(places >= 0)
    if len(named):
        example = np.zeros(len(history.place_ids), dtype=np.int64)
        example[history.place] = np.arange(len(history.place))
        rows = example[places[named]]
        by_id, by_chance = (
            haversine_km(released.lat[named], released.lon[named], history.lat[at], history.lon[at])
            for at in (rows, np.random.default_rng(0).permutation(rows))
        )
        if by_id.mean() > max(_NEARER * by_chance.mean(), RADIUS_KM):
            places[:] = -1
    lost = places < 0
    places[lost] = nearest_places(released.lat[lost], released.lon[lost], history)
    return places


def _leaks(traces: Traces, split: Split, rng: np.random.Generator) -> Traces:
    """The earliest check-ins say most about a history that they follow. Otherwise any will do."""
    if split == "later":
        return traces.first(LONGEST)
    lengths = np.minimum(traces.lengths, LONGEST)
    return traces.take(draw(traces, lengths, traces.lengths, rng), lengths)


def _first_guess(scores: Floats | Singles, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """Each leak's best user, drawn at random from any who tie, and that user's probability."""
    behind = scores - scores.max(axis=1, keepdims=True)
    users = np.array([rng.choice(np.flatnonzero(row == 0)) for row in behind])
    return users, 1 / np.exp(behind).sum(axis=1, dtype=np.float64)
