from datetime import datetime
from itertools import combinations
from statistics import mean
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.privacy.grid import snap
from placeguard.privacy.unicity import Resolution, unicity
from placeguard.regions import Region, haversine_km
from placeguard.times import HOUR
from tests.privacy.visits import history_of

TOKYO = Region("tokyo", 35.7, 139.7, 500, "Asia/Tokyo")
POSITIONS = {"a": (35.7, 139.7), "b": (35.70001, 139.7), "c": (36.0, 139.7), "d": (35.7, 140.2)}
SQUARES = {"a": 0, "b": 0, "c": 1, "d": 2}

visit = st.tuples(st.sampled_from("abcd"), st.integers(0, 8).map(lambda step: step * 7 * HOUR))
populations = st.lists(st.lists(visit, min_size=1, max_size=7), min_size=1, max_size=8)


def day(time):
    return datetime.fromtimestamp(time / 1000, ZoneInfo(TOKYO.timezone)).date()


def literal_unicity(users, known):
    """For each user, the share of all choices of `known` points that nobody else has."""

    def alone(choice):
        return sum(set(choice) <= other for other in users) == 1

    return [mean(map(alone, combinations(own, min(known, len(own))))) for own in users]


@pytest.mark.parametrize(
    ("resolution", "point"),
    [
        (Resolution(), lambda place, time: place),
        (Resolution(hours=1), lambda place, time: (place, time)),
        (Resolution(km=2, hours=24), lambda place, time: (SQUARES[place], day(time))),
    ],
)
@given(users=populations)
def test_unicity_is_the_share_of_choices_that_match_nobody_else(resolution, point, users):
    runs = 200
    history = history_of([[(p, t, *POSITIONS[p]) for p, t in own] for own in users], TOKYO)
    found = unicity(history, resolution, runs).singled_out
    points = [{point(*each) for each in own} for own in users]
    for known in range(1, 6):
        shares = np.array(literal_unicity(points, known), float)
        error = np.sqrt((shares * (1 - shares)).sum() / runs) / len(users)
        assert found[str(known)].share == pytest.approx(shares.mean(), abs=4.5 * error + 1e-12)


def test_more_runs_do_not_narrow_the_interval():
    history = history_of(["a", "b", "c", "c"])
    once, often = (unicity(history, Resolution(), runs).singled_out["1"] for runs in (1, 50))
    assert once == often
    assert once.low < once.share == 0.5 < once.high


def test_empty_population_has_no_unicity():
    assert unicity(history_of([]), Resolution(1, 24)).singled_out["1"].share is None


@given(st.floats(-90, 90), st.floats(-180, 180), st.sampled_from([0.1, 1, 50]))
def test_square_is_about_as_wide_as_asked_anywhere_on_earth(lat, lon, km):
    _, centre_lat, centre_lon = snap(np.array([lat]), np.array([lon]), km)
    assert haversine_km(lat, lon, centre_lat, centre_lon) <= 0.9 * km


@pytest.mark.parametrize("text", ["", "1", "1,2,3", "far,24", "0,24", "nan,1", "1,-1"])
def test_bad_resolution_is_refused(text):
    with pytest.raises(PlaceguardError, match="resolution"):
        Resolution.parse(text)
