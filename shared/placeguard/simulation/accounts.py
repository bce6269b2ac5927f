"""Which users are spammers, and the traces that this leaves in their totals and their friends."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.random import Generator

from placeguard.events import LABELS
from placeguard.simulation.places import Indices
from placeguard.simulation.users import Users, neighbours

SPAM_SHARES = np.array([0.45, 0.3, 0.25])
"""How spam divides among the three spam labels."""

# Means for those who behave like each of LABELS.
_PLACES_REGISTERED = np.array([0.3, 9, 0.1, 0.1])
_TIPS = np.array([8, 25, 60, 0.5])
_PHOTOS = np.array([12, 6, 0.1, 0.1])
_FRIENDSHIPS_KEPT = np.array([1, 0.15, 0.05, 0.25])
_STRANGERS_FOLLOWED = np.array([0.5, 22, 0.1, 6])


def semblance(rng: Generator, label: Indices) -> Indices:
    """The label that each one seems to have, going by a single kind of evidence.

    Some spammers look honest and some honest users look like spammers. As totals, friends and
    places are drawn apart, it takes all three to be sure.
    """
    misleading = rng.random(len(label)) < 0.15
    return np.where(misleading, np.where(label, 0, rng.integers(1, len(LABELS), len(label))), label)


@dataclass(frozen=True)
class Accounts:
    label: Indices
    """The kind of tip that each user writes, as an index into LABELS."""
    totals: Indices
    """A row for each user: places registered, tips and photos."""
    friends: Indices
    """Pairs who follow each other, each pair once."""
    fans: Indices
    """Pairs in which only the first follows the second."""

    @classmethod
    def build(cls, rng: Generator, users: Users, spam_share: float) -> Self:
        count = len(users)
        label = rng.choice(len(LABELS), count, p=[1 - spam_share, *spam_share * SPAM_SHARES])
        means = np.stack([_PLACES_REGISTERED, _TIPS, _PHOTOS], axis=1)[semblance(rng, label)]
        totals = rng.poisson(means * rng.lognormal(0, 0.4, means.shape))

        everyone = np.arange(count)
        manner = semblance(rng, label)
        asking = everyone.repeat(rng.poisson(3.5 * np.sqrt(users.activity * count)))
        nearby = rng.random(len(asking)) < 0.8
        asked = np.where(nearby, neighbours(rng, asking, count), rng.permutation(asking))
        asking, asked = np.append(asking, everyone), np.append(asked, users.companion)
        kept = _FRIENDSHIPS_KEPT[manner]
        lasting = rng.random(len(asking)) < kept[asking] * kept[asked]

        fan = everyone.repeat(rng.poisson(_STRANGERS_FOLLOWED[manner]))
        idol = rng.permutation(everyone.repeat(rng.multinomial(len(fan), users.activity)))
        links = pl.DataFrame(
            {
                "first": np.append(asking[lasting], fan),
                "second": np.append(asked[lasting], idol),
                "mutual": np.arange(lasting.sum() + len(fan)) < lasting.sum(),
            }
        )
        ends = "first", "second"
        pair = pl.min_horizontal(ends) * count + pl.max_horizontal(ends)
        links = links.filter(pair.is_first_distinct(), pl.col("first") != pl.col("second"))
        friends, fans = links.filter("mutual"), links.remove("mutual")
        return cls(label, totals, friends.select(ends).to_numpy(), fans.select(ends).to_numpy())
