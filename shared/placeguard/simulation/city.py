"""The simulated city as a platform would hand it over: check-ins, tips, friends and context."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.random import Generator, default_rng

from placeguard.errors import PlaceguardError
from placeguard.events import LABELS, Context, Follow, LabelName, Place, Reaction, Tip, User
from placeguard.simulation.accounts import Accounts
from placeguard.simulation.phrases import Writer
from placeguard.simulation.places import KINDS, REGION, Indices, Places
from placeguard.simulation.tips import Postings
from placeguard.simulation.users import START, Users
from placeguard.times import DAY, HOUR

MAX_NUMBERED = 10_000_000
"""The most users or tips whose ids fit in eight characters."""
MAX_CHECKINS = 100_000_000

_PARTS = "map", "accounts", "checkins", "tips", "places", "reactions"
_CONTEXT_TIME = START - DAY


def simulate_city(
    users: int = 1500,
    checkins: int = 50_000,
    tips: int = 2000,
    seed: int = 0,
    *,
    spam_share: float = 0.15,
    disguised: bool = False,
) -> "City":
    """Make a city with exactly these counts. The same arguments give the same city.

    About `spam_share` of the users are spammers, and so about that share of the tips are spam.
    If they are `disguised` they write as honest users do, and only their totals, their friends
    and the places that they post on give them away.

    >>> city = simulate_city(users=20, checkins=300, tips=10)
    >>> len(city.checkins), len(city.tips), city.region.name
    (300, 10, 'simulated-city')
    """
    for name, value, least, most in (
        ("users", users, 1, MAX_NUMBERED),
        ("checkins", checkins, 0, MAX_CHECKINS),
        ("tips", tips, 0, MAX_NUMBERED),
        ("seed", seed, 0, 2**63),
        ("the spam share", spam_share, 0, 1),
    ):
        if not least <= value <= most:
            raise PlaceguardError(f"{name} must be from {least} to {most:,}, not {value}")
    return City(users, checkins, tips, seed, spam_share, disguised)


class City:
    """Each part is made on first use, from a random stream of its own."""

    region = REGION

    def __init__(
        self, users: int, checkins: int, tips: int, seed: int, spam_share: float, disguised: bool
    ) -> None:
        self._checkin_count, self._tip_count = checkins, tips
        self._seed, self._spam_share, self._disguised = seed, spam_share, disguised
        rng = self._rng("map")
        self._places = Places.build(rng, districts=max(2, round(users**0.75 / 8)))
        self._users = Users.build(rng, self._places, users)
        self._user_ids = _ids("u", users)
        self._place_ids = _ids("p", len(self._places))

    @cached_property
    def checkins(self) -> pl.DataFrame:
        """Oldest first, with the columns that `read_checkins` gives."""
        user, place, time = self._users.checkins(self._rng("checkins"), self._checkin_count)
        columns = {
            "user_id": self._user_ids.gather(user),
            "place_id": self._place_ids.gather(place),
            "time": time,
            "lat": self._places.lat[place],
            "lon": self._places.lon[place],
            "deleted": np.zeros(len(user), dtype=bool),
        }
        return pl.DataFrame(columns)

    @cached_property
    def friends(self) -> pl.DataFrame:
        """Each pair once, with the columns that `read_friends` gives."""
        first, second = map(self._user_ids.gather, self._accounts.friends.T)
        return pl.select(
            user_id=pl.min_horizontal(first, second), friend_id=pl.max_horizontal(first, second)
        )

    @cached_property
    def tips(self) -> list[Tip]:
        """Oldest first."""
        postings = self._postings
        ids = _ids("t", self._tip_count)
        users, places = self._user_ids.gather(postings.user), self._place_ids.gather(postings.place)
        return list(map(Tip, ids, users, places, postings.time.tolist(), postings.text))

    @cached_property
    def labels(self) -> list[LabelName]:
        """The true label of each tip."""
        return [LABELS[label] for label in self._postings.label.tolist()]

    @cached_property
    def places(self) -> list[Place]:
        rng, places = self._rng("places"), self._places
        writer = Writer(self._seed)
        clicks = rng.poisson(5000 * places.popularity * rng.lognormal(0, 0.25, len(places)))
        votes = rng.binomial(clicks, 0.05)
        thumbs_up = rng.binomial(votes, (places.rating - 1) / 4)
        columns = places.lat, places.lon, places.rating
        totals = clicks, rng.binomial(clicks, 0.02), thumbs_up, votes - thumbs_up
        rows = zip(*(column.tolist() for column in columns + totals), strict=True)
        return [
            Place(place_id, _CONTEXT_TIME, writer.place_name(KINDS[kind]), *row)
            for place_id, kind, row in zip(self._place_ids, places.kind, rows, strict=True)
        ]

    @cached_property
    def context(self) -> list[Context]:
        """Users, places and follows, dated before the first tip, and then reactions to tips."""
        accounts, ids = self._accounts, self._user_ids.to_list()
        totals = zip(ids, accounts.totals.tolist(), strict=True)
        follows = np.concatenate([accounts.friends, accounts.friends[:, ::-1], accounts.fans])
        return [
            *(User(user_id, _CONTEXT_TIME, *counts) for user_id, counts in totals),
            *self.places,
            *(Follow(ids[a], ids[b], _CONTEXT_TIME) for a, b in follows.tolist()),
            *self._reactions(),
        ]

    def _reactions(self) -> list[Reaction]:
        rng, postings = self._rng("reactions"), self._postings
        annoying = (postings.label > 0) & (not self._disguised)
        helpful = rng.poisson(np.where(annoying, 0.05, 0.6))
        abuse = rng.poisson(np.where(annoying, 0.4, 0.01))
        time: Indices = postings.time + HOUR * rng.integers(1, 72, len(annoying))
        return [
            Reaction(self.tips[tip].tip_id, int(time[tip]), int(helpful[tip]), int(abuse[tip]))
            for tip in np.argsort(time, kind="stable")
            if helpful[tip] or abuse[tip]
        ]

    @cached_property
    def _accounts(self) -> Accounts:
        return Accounts.build(self._rng("accounts"), self._users, self._spam_share)

    @cached_property
    def _postings(self) -> Postings:
        rng = self._rng("tips")
        return Postings.build(rng, self._users, self._accounts, self._tip_count, self._disguised)

    def _rng(self, part: str) -> Generator:
        return default_rng([self._seed, _PARTS.index(part)])


def _ids(prefix: str, count: int) -> pl.Series:
    return prefix + pl.int_range(count, eager=True).cast(pl.String)
