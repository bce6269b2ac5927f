"""Dividing each user's check-ins into the public profile and the leak."""

from dataclasses import dataclass

import numpy as np

from placeguard.privacy.report import Split
from placeguard.privacy.traces import Codes, Integers, Traces, ranges

HELD_OUT = 10


@dataclass(frozen=True)
class Trial:
    """What an attacker knows, the leaks to be identified, and the answers."""

    profiles: Traces
    friends: Codes
    leaks: Traces
    """Each is in random order, so that its first `k` check-ins are a sample of `k`."""
    owners: Integers
    """The profile that each leak was taken from."""


def hold_out(
    traces: Traces,
    friends: Codes,
    split: Split,
    targets: Integers,
    rng: np.random.Generator,
    count: int = HELD_OUT,
) -> Trial:
    """Take `count` check-ins from every user, leaving at least one, and leak the targets'.

    Users who are not targets lose theirs too, or a short profile would give a target away.
    """
    held = np.minimum(count, traces.lengths - 1)
    ends = traces.starts[1:]
    firsts = ends - held if split == "later" else traces.starts[:-1]
    # The first steps of a Fisher-Yates shuffle, for all users at once.
    rows = np.arange(traces.starts[-1])
    for step in range(count):
        drawing = held > step
        here = firsts[drawing] + step
        there = rng.integers(here, ends[drawing])
        rows[here], rows[there] = rows[there], rows[here]
    public = np.ones(len(rows), dtype=bool)
    public[rows[ranges(firsts, held)]] = False
    leaks = traces.take(rows[ranges(firsts[targets], held[targets])], held[targets])
    return Trial(traces.take(public, traces.lengths - held), friends, leaks, targets)


def sample(users: Integers, at_most: int, rng: np.random.Generator) -> Integers:
    return np.sort(rng.choice(users, at_most, replace=False)) if len(users) > at_most else users
