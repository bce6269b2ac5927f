"""Dividing each user's check-ins into the public profile and the leak."""

from dataclasses import dataclass

import numpy as np

from placeguard.privacy.report import Split
from placeguard.privacy.traces import Codes, Integers, Traces, ranges

HELD_OUT = 10
VALIDATION_USERS = 5000
"""The largest population that parameters are fitted on. More costs time and gains little."""


@dataclass(frozen=True)
class Profiles:
    """All that an attacker knows: each user's public check-ins, in time order, and friendships."""

    traces: Traces
    friends: Codes

    def among(self, users: Integers) -> "Profiles":
        code = np.full(len(self.traces), -1, dtype=np.int32)
        code[users] = np.arange(len(users))
        friends = code[self.friends]
        return Profiles(self.traces.select(users), friends[(friends >= 0).all(axis=1)])


@dataclass(frozen=True)
class Trial:
    split: Split
    profiles: Profiles
    leaks: Traces
    """Each is in random order, so that its first `k` check-ins are a sample of `k`."""
    owners: Integers
    """The user that each leak was taken from."""


def hold_out(
    everything: Profiles,
    split: Split,
    targets: Integers,
    rng: np.random.Generator,
    count: int = HELD_OUT,
) -> Trial:
    """Take `count` check-ins from every user, leaving at least one, and leak the targets'.

    Users who are not targets lose theirs too, or a short profile would give a target away.
    """
    traces = everything.traces
    held = np.minimum(count, traces.lengths - 1)
    rows = draw(traces, held, held if split == "later" else traces.lengths, rng)
    public = np.ones(len(traces.time), dtype=bool)
    public[rows] = False
    profiles = Profiles(traces.take(public, traces.lengths - held), everything.friends)
    return Trial(split, profiles, traces.take(rows, held).select(targets), targets)


def validation(training: Profiles, split: Split, rng: np.random.Generator) -> Trial:
    """The same experiment again inside the training part, for attacks to be fitted on.

    The paper takes 5 check-ins here. We take 10, as what is learned from short leaks does not
    hold for long ones, or fewer, so that a third of the users keep at least half of theirs.
    """
    lengths = training.traces.lengths
    count = int(np.clip(np.quantile(lengths, 2 / 3) // 2, 1, HELD_OUT))
    users = sample(np.flatnonzero(lengths > count), VALIDATION_USERS, rng)
    return hold_out(training.among(users), split, np.arange(len(users)), rng, count)


def draw(traces: Traces, counts: Integers, latest: Integers, rng: np.random.Generator) -> Integers:
    """The rows of `counts` check-ins from among each trace's `latest`, in random order."""
    ends = traces.starts[1:]
    firsts = ends - latest
    rows = np.arange(len(traces.time))
    # The first steps of a Fisher-Yates shuffle, for all traces at once.
    for step in range(counts.max(initial=0)):
        drawing = counts > step
        here = firsts[drawing] + step
        there = rng.integers(here, ends[drawing])
        rows[here], rows[there] = rows[there], rows[here]
    return rows[ranges(firsts, counts)]


def sample(users: Integers, at_most: int, rng: np.random.Generator) -> Integers:
    return np.sort(rng.choice(users, at_most, replace=False)) if len(users) > at_most else users
