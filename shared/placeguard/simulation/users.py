"""Residents, their habits, and the check-ins that follow from them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from placeguard.regions import SLOTS
from placeguard.simulation.places import REGION, Indices, Places, skewed
from placeguard.times import DAY, HOUR, to_millis

START = to_millis(datetime(2024, 1, 1, tzinfo=UTC))
DAYS = 180

_SHORTEST_STAY_DAYS = 20
_FAVOURITES_PER_SLOT = 3
_FAVOURITES = SLOTS * _FAVOURITES_PER_SLOT
_USUAL_HOURS = np.array([8.5, 12.5, 13, 15.5, 18.5, 19.5, 22])
_WORKING_SLOT = 2


def neighbours(rng: Generator, user: Indices, users: int) -> Indices:
    """Draw somebody who lives near each user. Small circles make friends of friends meet."""
    return (user + rng.geometric(0.15, len(user))) % users


@dataclass(frozen=True)
class Users:
    """Numbered by home district, so that close numbers are neighbours."""

    places: Places
    home: Indices
    work: Indices
    companion: Indices
    """The friend whose favourite places a user also goes to."""
    favourites: Indices
    """A row for each user, with a few places for each slot of the day."""
    activity: NDArray[np.float64]
    """Each user's share of all that happens."""
    first_day: Indices
    active_days: Indices
    hour_shift: NDArray[np.float64]

    @classmethod
    def build(cls, rng: Generator, places: Places, count: int) -> Self:
        home = np.sort(skewed(rng, places.districts, count, 1.3))
        work = places.central_districts(rng, count)
        at_work = np.arange(_FAVOURITES) // _FAVOURITES_PER_SLOT == _WORKING_SLOT
        district = np.where(at_work, work[:, None], home[:, None])
        activity = rng.lognormal(0, 1, count)
        active_days = rng.integers(_SHORTEST_STAY_DAYS, DAYS + 1, count)
        return cls(
            places=places,
            home=home,
            work=work,
            companion=neighbours(rng, np.arange(count), count),
            favourites=places.within(rng, district.ravel()).reshape(district.shape),
            activity=activity / activity.sum(),
            first_day=rng.integers(0, DAYS - active_days + 1),
            active_days=active_days,
            hour_shift=rng.normal(0, 1.2, count),
        )

    def __len__(self) -> int:
        return len(self.home)

    def outings(self, rng: Generator, user: Indices) -> tuple[Indices, Indices]:
        """Draw a time, in whole seconds, and a place for each entry of `user`."""
        size = len(user)
        day = self.first_day[user] + rng.integers(0, self.active_days[user])
        hour = rng.choice(_USUAL_HOURS, size) + self.hour_shift[user] + rng.normal(0, 1.1, size)
        hour %= 24
        slot = (hour * (SLOTS / 24)).astype(np.int64)
        noons = START + np.arange(DAYS) * DAY + 12 * HOUR
        midnights = 2 * noons - REGION.local_time(noons) - 12 * HOUR
        time = midnights[day] + (hour * 3600).astype(np.int64) * 1000
        return time, self._destinations(rng, user, slot)

    def _destinations(self, rng: Generator, user: Indices, slot: Indices) -> Indices:
        mood = rng.random(len(user))
        whose = np.where(mood < 0.08, self.companion[user], user)
        choice = slot * _FAVOURITES_PER_SLOT + skewed(rng, _FAVOURITES_PER_SLOT, len(user))
        place = self.favourites[whose, choice]

        exploring = np.flatnonzero(mood > 0.4)
        user, slot = user[exploring], slot[exploring]
        district = np.where(slot == _WORKING_SLOT, self.work[user], self.home[user])
        in_town = mood[exploring] > 0.7
        district[in_town] = self.places.central_districts(rng, int(in_town.sum()))
        place[exploring] = self.places.within(rng, district)
        return np.asarray(place)

    def checkins(self, rng: Generator, count: int) -> tuple[Indices, Indices, Indices]:
        """Draw the users, places and times of `count` different check-ins, oldest first."""
        each = int(count >= len(self))
        counts = each + rng.multinomial(count - each * len(self), self.activity)
        user = np.arange(len(self)).repeat(counts)
        time, place = self.outings(rng, user)
        # A stable sort, so that the seed alone decides the order on every processor.
        drawn = pl.DataFrame({"user": user, "place": place, "time": time})
        ordered = drawn.sort("time", maintain_order=True)
        user, place, time = (column.to_numpy() for column in ordered)
        # One user's check-ins in the same second are now adjacent. A millisecond parts them.
        fresh = (np.diff(time, prepend=0) != 0) | (np.diff(user, prepend=-1) != 0)
        position = np.arange(count)
        return user, place, time + position - np.maximum.accumulate(position * fresh)
