"""Populations for the attacks: made to order, or drawn by Hypothesis."""

import numpy as np
from hypothesis import strategies as st

from placeguard.privacy.history import History
from placeguard.privacy.holdout import Profiles
from placeguard.regions import EVERYWHERE
from placeguard.times import HOUR


def population(user, place, time, lat=None, lon=None, friends=()):
    """Users and places keep their numbers. By default places are 300 m apart on a grid."""
    user, place = np.asarray(user, dtype=int), np.asarray(place, dtype=int)
    return History.from_codes(
        EVERYWHERE,
        [f"u{code:05}" for code in range(user.max(initial=0) + 1)],
        [f"p{code:05}" for code in range(place.max(initial=0) + 1)],
        user=user,
        place=place,
        time=np.asarray(time, dtype=np.int64),
        lat=10 + place % 30 * 0.003 if lat is None else np.asarray(lat, dtype=float),
        lon=20 + place // 30 * 0.003 if lon is None else np.asarray(lon, dtype=float),
        friends=np.array(friends, dtype=np.int32).reshape(-1, 2),
        more_than=0,
    )


def rounds(users, checkins):
    """Each row's user, and which of that user's check-ins it is."""
    return np.divmod(np.arange(users * checkins), checkins)


_CITY = st.tuples(st.floats(40.7, 40.8), st.floats(-74.1, -74))
_DATE_LINE = st.tuples(st.floats(-1, 1), st.sampled_from([-180, -179.99, 179.99, 180]))
_WORLD = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@st.composite
def profiles_and_leaks(draw):
    """Few places and positions, so that they repeat, and some that no profile holds."""
    area = draw(st.sampled_from([_CITY, _DATE_LINE, _WORLD]))
    positions = st.sampled_from(draw(st.lists(area, min_size=1, max_size=7)))
    checkin = st.tuples(st.integers(0, 5), st.integers(0, 200 * HOUR), positions)
    traces = st.lists(st.lists(checkin, min_size=1, max_size=11), min_size=1, max_size=5)
    public, leaked = draw(traces), draw(traces)
    user = st.integers(0, len(public) - 1)
    rows = [
        (number, place, time, *position)
        for number, trace in enumerate(public + leaked)
        for place, time, position in trace
    ]
    both = population(*zip(*rows, strict=True), friends=draw(st.lists(st.tuples(user, user))))
    profiles = Profiles(both, both.friends).among(np.arange(len(public)))
    return profiles, both.select(np.arange(len(public), len(both)))
