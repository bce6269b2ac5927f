from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from placeguard.privacy.defences import DEFENCES, Utility
from placeguard.privacy.report import Estimate
from placeguard.privacy.what_if import Risk, WhatIf, mildest, what_ifs
from placeguard.regions import Region, haversine_km
from placeguard.times import DAY, HOUR
from tests.privacy.visits import history_of

NYC = Region.parse("nyc=40.7128,-74.0060,20,America/New_York")
NEW_YEAR = 1_704_067_200_000
BY_NAME = {defence.description: defence for defence in DEFENCES}


@pytest.fixture(scope="module")
def history():
    """Forty users over 120 days, which include a change of the clocks."""
    rng = np.random.default_rng(0)
    positions = rng.uniform((40.68, -74.05), (40.75, -73.95), (150, 2))
    places = (150 * rng.random((40, 30)) ** 3).astype(int)
    times = NEW_YEAR + rng.integers(120 * DAY, size=places.shape)
    users = [
        [(f"p{place}", int(time), *positions[place]) for place, time in zip(*own, strict=True)]
        for own in zip(places, times, strict=True)
    ]
    return history_of(users, NYC)


def apply(name, history, min_checkins=1, seed=0):
    return BY_NAME[name].apply(history, min_checkins, seed)


def rows(history):
    columns = history.user_ids.gather(history.user), history.time, history.lat, history.lon
    return list(zip(*columns, strict=True))


def local(time):
    return datetime.fromtimestamp(time // 1000, ZoneInfo(NYC.timezone))


def test_coarser_places_leave_one_position_and_one_id_for_each_square(history):
    defended, utility = apply("places as 1 km squares", history)
    moved = haversine_km(history.lat, history.lon, defended.lat, defended.lon)
    squares = set(zip(defended.place, defended.lat, defended.lon, strict=True))
    assert len(squares) == len(defended.place_ids) == len({square[1:] for square in squares})
    assert len(squares) < len(history.place_ids)
    assert moved.max() <= 0.5**0.5
    worth = sum(0.5 ** (km / 0.5) for km in moved) / len(moved)
    assert utility == Utility(pytest.approx(worth), 1, pytest.approx(moved.mean()), 0)


def test_times_to_the_day_become_local_noon(history):
    defended, utility = apply("times to the day", history)
    noons = [local(time).replace(hour=12, minute=0, second=0) for time in history.time]
    assert defended.time.tolist() == [1000 * noon.timestamp() for noon in noons]
    assert utility.moved_hours == pytest.approx(6, abs=0.3)


def test_times_to_the_week_keep_only_the_week(history):
    defended, _ = apply("times to the week", history)
    weeks = [[local(time).isocalendar().week for time in h.time] for h in (history, defended)]
    assert weeks[0] == weeks[1]
    assert {local(time).strftime("%a %H:%M") for time in defended.time} == {"Thu 12:00"}


def test_no_times_leaves_nothing_of_when_a_checkin_was_made(history):
    defended, utility = apply("no times", history)
    assert np.ptp(defended.time) == 0
    assert (utility.checkins, utility.moved_km) == (1, 0)
    assert utility.kept < 0.05


def test_order_within_a_coarse_period_follows_neither_time_nor_place():
    history = history_of([[(f"p{i:02}", NEW_YEAR + i * HOUR // 6, 0, 0) for i in range(60)]] * 20)
    defended, _ = apply("times to the day", history)
    assert abs(np.corrcoef(defended.place, history.place)[0, 1]) < 0.1


def test_noise_has_the_stated_mean_no_direction_and_no_place_id(history):
    defended, utility = apply("1 km of noise, no place ids", history)
    moved = haversine_km(history.lat, history.lon, defended.lat, defended.lon)
    assert moved.mean() == pytest.approx(utility.moved_km) == pytest.approx(1, abs=0.06)
    drift = haversine_km(*(c.mean() for h in (history, defended) for c in (h.lat, h.lon)))
    assert drift < 0.08
    assert len(set(defended.place[history.place == history.place_ids.index_of("p0")])) > 1
    assert rows(apply("1 km of noise, no place ids", history)[0]) == rows(defended)
    assert rows(apply("1 km of noise, no place ids", history, seed=1)[0]) != rows(defended)


def test_rare_places_are_those_with_few_visitors_not_few_visits(history):
    visitors = Counter(place for _, place in set(zip(history.user, history.place, strict=True)))
    kept = [row for row, p in zip(rows(history), history.place, strict=True) if visitors[p] >= 5]
    defended, utility = apply("only places with 5+ visitors", history)
    assert rows(defended) == kept
    assert 0 < utility.kept == utility.checkins == len(kept) / 1200 < 1


def test_shorter_history_keeps_the_last_days_and_the_users_who_still_have_enough(history):
    recent = [row for row in rows(history) if history.time.max() - row[1] < 30 * DAY]
    activity = Counter(row[0] for row in recent)
    defended, utility = apply("only the last 30 days", history, min_checkins=8)
    assert rows(defended) == [row for row in recent if activity[row[0]] >= 8]
    assert 0 < len(defended) < 40
    assert utility.kept == len(recent) / 1200


@pytest.mark.parametrize("users", [[], ["a"]])
def test_every_defence_takes_nobody_or_one_checkin(users):
    for defence in DEFENCES:
        defended, utility = defence.apply(history_of(users), 1, 0)
        assert len(defended) <= len(users)
        assert 0 <= utility.kept <= len(users)


def test_attacker_is_given_each_defended_population_and_the_strongest_attack_is_kept(history):
    def figures(accuracy):
        weak, strong = ({"10": Estimate(a, 0, 1, 1, 40, "")} for a in (0.0, accuracy))
        return {"later": {"multinomial": weak, "fused": strong}}

    def attack(defended, _):
        return figures(len(defended.place_ids) / 1000)

    unchanged, *tried = what_ifs(history, figures(0.9), attack, leaked=10, min_checkins=1, seed=0)
    assert (unchanged.risk["later"].accuracy, unchanged.utility.kept) == (0.9, 1)
    assert [(each.risk["later"].attack, each.risk["later"].accuracy) for each in tried] == [
        ("fused", len(apply(name, history)[0].place_ids) / 1000) for name in BY_NAME
    ]


def test_mildest_defence_meets_the_target_at_the_upper_end_under_both_threat_models():
    def tried(name, kept, **highs):
        risk = {s: Risk(high / 2, 0, high, 1, 9, "", "fused") for s, high in highs.items()}
        return WhatIf("kind", name, 9, Utility(kept, 1, 0, 0), risk)

    candidates = [
        tried("harsh", 0.1, random=0.02, later=0.02),
        tried("nobody left", 0.9),
        tried("only one threat model", 0.8, random=0.05, later=0.3),
        tried("only the estimate", 0.7, random=0.15, later=0.15),
        tried("enough", 0.4, random=0.1, later=0.05),
    ]
    assert mildest(candidates, 0.1).defence == "enough"
    assert mildest(candidates, 0.01) is None
