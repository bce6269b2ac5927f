"""Who writes each tip, where and when: honest visitors, and spammers in campaigns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from placeguard.events import LABELS
from placeguard.simulation.accounts import Accounts, semblance
from placeguard.simulation.phrases import Writer
from placeguard.simulation.places import KINDS, Indices, Places
from placeguard.simulation.users import Users

_CONTINUES_CAMPAIGN = np.array([0, 0.8, 0.35, 0.55])
"""For each of LABELS, the chance that an author's next tip repeats the last."""
_CAMPAIGN_PAUSE_SECONDS = 20, 400


@dataclass(frozen=True)
class Postings:
    """A city's tips, oldest first."""

    user: Indices
    place: Indices
    time: Indices
    label: Indices
    text: list[str]

    @classmethod
    def build(
        cls, rng: Generator, users: Users, accounts: Accounts, count: int, disguised: bool
    ) -> Self:
        user = np.arange(len(users)).repeat(rng.multinomial(count, users.activity))
        label = accounts.label[user]
        time, place = users.outings(rng, user)
        place = _retarget(rng, users.places, place, semblance(rng, label))

        # What a tip says and when it is posted follow from `voice` alone.
        voice = np.zeros_like(label) if disguised else label
        same_author = np.diff(user, prepend=-1) == 0
        repeats = same_author & (rng.random(count) < _CONTINUES_CAMPAIGN[voice])
        original = np.maximum.accumulate(np.arange(count) * ~repeats)
        elapsed = 1000 * rng.integers(*_CAMPAIGN_PAUSE_SECONDS, count).cumsum()
        time = time[original] + elapsed - elapsed[original]

        writer = Writer(int(rng.integers(2**63)))
        text: list[str] = []
        drafts = zip(original.tolist(), voice.tolist(), users.places.kind[place], strict=True)
        for first, tone, kind in drafts:
            if first < len(text):
                text.append(writer.near_duplicate(text[first]))
            else:
                text.append(writer.tip(LABELS[tone], KINDS[kind]))

        order = np.argsort(time, kind="stable")
        return cls(user[order], place[order], time[order], label[order], [text[i] for i in order])


def _retarget(rng: Generator, places: Places, visited: Indices, manner: Indices) -> Indices:
    """Marketers post on obscure places, polluters on the busiest and bad-mouthers on the worst."""
    by_popularity = np.argsort(places.popularity, kind="stable")
    few = len(places) // 12
    targets = np.stack(
        [
            by_popularity[:few],
            by_popularity[-few:],
            np.argsort(places.rating, kind="stable")[:few],
        ]
    )
    return np.where(manner, targets[manner - 1, rng.integers(0, few, len(manner))], visited)
