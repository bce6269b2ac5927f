import gc
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.files import read_checkins
from placeguard.privacy.population import Population
from placeguard.privacy.summary import region_report
from placeguard.regions import EVERYWHERE, Region
from placeguard.times import HOUR
from tests.privacy.census_oracle import expected_figures, figures_of

NYC = Region.parse("nyc=40.7128,-74.0060,20,America/New_York")
BEFORE_CLOCK_CHANGE = 1_709_990_000_000


def add(population, checkins, lat=1.0, lon=2.0):
    users, places, times = zip(*checkins, strict=True)
    population.add(users, places, times, [lat] * len(times), [lon] * len(times))


def remove(population, checkins):
    population.remove(*zip(*checkins, strict=True))


def report_of(population):
    return region_report(population.census(), {})


def held(population):
    user_ids, place_ids, rows = population.snapshot()
    return sorted((user_ids[u], place_ids[p], *rest) for u, p, *rest in zip(*rows, strict=True))


def visits(user, places):
    return [(user, place, time) for time, place in enumerate(places)]


checkins = st.tuples(
    st.sampled_from("abcd"),
    st.sampled_from("pqr"),
    st.integers(0, 7).map(lambda step: BEFORE_CLOCK_CHANGE + step * 5 * HOUR),
)
batches = st.tuples(st.booleans(), st.lists(checkins, min_size=1, max_size=40))


@given(st.lists(batches, min_size=3, max_size=12), st.integers(1, 5))
def test_any_changes_give_the_figures_of_the_resulting_set(changes, min_checkins):
    population, expected = Population(NYC, min_checkins), set()
    for removing, batch in changes:
        (remove if removing else add)(population, batch)
        expected = expected - set(batch) if removing else expected | set(batch)
        assert figures_of(report_of(population)) == expected_figures(expected, NYC, min_checkins)


def test_long_churn_and_collapse_leave_no_drift():
    rng, population, expected = np.random.default_rng(0), Population(NYC, 11), set()
    for step in range(100):
        users, places = rng.zipf(1.3, (2, 3000)) % [[2000], [300]]
        times = (rng.integers(0, 40, 3000) * 5 * HOUR).tolist()
        batch = list(zip(map(str, users), map(str, places), times, strict=True))
        (remove if step % 3 == 2 else add)(population, batch)
        expected = expected - set(batch) if step % 3 == 2 else expected | set(batch)
    assert figures_of(report_of(population)) == expected_figures(expected, NYC, 11)

    list(population.remove_users(lambda user: user not in ("20", "21")))
    expected = {checkin for checkin in expected if checkin[0] in ("20", "21")}
    assert figures_of(report_of(population)) == expected_figures(expected, NYC, 11)
    assert [row[:3] for row in held(population)] == sorted(expected)


@pytest.mark.parametrize(
    ("histories", "complexity"),
    [(["pq", "qp"], 1), (["pp", "qq"], 0), (["pq"], None), (["pp", "pp"], None), (["p"], None)],
    ids=["identical", "disjoint", "one user", "one place", "nobody"],
)
def test_extreme_populations_have_defined_complexity(histories, complexity):
    population = Population(EVERYWHERE, 2)
    for user, places in enumerate(histories):
        add(population, visits(str(user), places))
    assert report_of(population).complexity.multinomial == pytest.approx(complexity, abs=1e-15)


def test_bayes_bounds_hold_the_true_least_error():
    population = Population(EVERYWHERE, 2)
    add(population, visits("a", "pppq") + visits("b", "pqqq"))
    bounds = report_of(population).bayes_error["multinomial"]
    doubt = -0.75 * math.log2(0.75) - 0.25 * math.log2(0.25)
    assert (bounds.low, bounds.high) == pytest.approx((doubt**2 / 4, doubt / 2))
    assert bounds.low < 0.25 < bounds.high


@pytest.mark.parametrize("order", [1, -1])
def test_repeat_keeps_the_smaller_position(order):
    population = Population(EVERYWHERE, 1)
    for lat, lon in [(1, 5), (1, 4), (2, 0)][::order]:
        add(population, [("a", "p", 0)], lat, lon)
    assert held(population) == [("a", "p", 0, 1, 4)]


def test_user_with_no_checkins_leaves_no_id_in_memory():
    population = Population(EVERYWHERE, 1)
    add(population, visits("gone", ["home", "shop"]) + visits("stays", ["shop"]))
    remove(population, [*visits("gone", ["home", "shop"]), ("never seen", "shop", 0)])

    strings, reached = set(), [population]
    for thing in reached:
        if isinstance(thing, dict):
            reached += [*thing, *thing.values()]
        if isinstance(thing, str):
            strings.add(thing)
        elif isinstance(thing, list) or type(thing).__module__.startswith("placeguard"):
            reached += [part for part in gc.get_referents(thing) if not isinstance(part, type)]
    assert strings & {"gone", "home", "never seen", "stays", "shop"} == {"stays", "shop"}


def test_snapshot_holds_only_members_and_ignores_later_changes():
    population = Population(EVERYWHERE, 2)
    add(population, visits("member", "pq") + visits("passer-by", "p"))
    user_ids, _, rows = population.snapshot()
    remove(population, visits("member", "pq"))
    add(population, visits("newcomer", "rst"))
    assert [user_ids[user] for user in rows.user] == ["member", "member"]


@pytest.mark.parametrize(
    ("name", "counts", "complexities"),
    [
        ("gowalla-nyc.tsv.gz", (2253, 116_005, 19_577), (0.272474472, 0.195362228)),
        ("foursquare-nyc.csv.xz", (1069, 200_036, 33_599), (0.163464078, 0.115116077)),
    ],
)
def test_real_checkins_give_the_reference_values(real_data, name, counts, complexities):
    rows = read_checkins(real_data / "checkins" / name).rows
    rows = rows.filter(NYC.contains(rows["lat"].to_numpy(), rows["lon"].to_numpy()))
    population = Population(NYC, 11)
    for batch in rows.drop("deleted").sample(fraction=1, shuffle=True, seed=0).iter_slices(5000):
        population.add(**batch.to_dict(as_series=False))
    report = report_of(population)
    assert (report.users, report.checkins, report.places) == counts
    measured = (report.complexity.multinomial, report.complexity.temporal)
    assert measured == pytest.approx(complexities, abs=1e-8)
