import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from placeguard.privacy.history import History
from placeguard.privacy.places import RADIUS_KM, significant_places
from placeguard.privacy.protocol import identifiability
from placeguard.regions import Region, haversine_km
from placeguard.simulation import simulate_city
from placeguard.times import HOUR

SCHEMA = {
    "user_id": pl.String,
    "place_id": pl.String,
    "time": pl.Int64,
    "lat": pl.Float64,
    "lon": pl.Float64,
    "deleted": pl.Boolean,
}
METRE = 1 / 111_195

rows = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from(["x", "y", None]),
    st.integers(0, 3),
    st.sampled_from([0, 0.0003, 0.5]),
    st.just(0.0),
    st.sampled_from([False, False, False, True]),
)


def frame(rows):
    return pl.DataFrame(rows, SCHEMA, orient="row")


def contents(history):
    ids = history.user_ids.gather(history.user), history.place_ids.gather(history.place)
    return list(zip(*ids, history.time.tolist(), history.lat.tolist(), strict=True))


@given(st.lists(rows, max_size=25), st.data())
def test_order_and_repeats_change_nothing(checkins, data):
    mixed = data.draw(st.permutations(checkins + checkins[::2]))
    one, other = (History.from_frame(frame(given), more_than=1) for given in (checkins, mixed))
    assert contents(one) == contents(other)


def test_the_population_has_more_than_ten_standing_checkins_inside_the_region():
    ten = [(user, "x", hour * HOUR, 0, 0, False) for user in "abcd" for hour in range(10)]
    eleventh = [
        ("a", "y", 0, 0, 0, False),
        ("b", "x", 0, 0, 0, False),
        ("c", "far", 0, 1, 0, False),
        ("d", "z", 0, 0, 0, False),
        ("d", "z", 0, 0, 0, True),
    ]
    history = History.from_frame(frame(ten + eleventh), Region("r", 0, 0, 20, "Asia/Tokyo"))
    assert (history.user_ids.to_list(), history.excluded_users) == (["a"], 3)
    assert history.place_ids.to_list() == ["x", "y"]
    assert history.hour[0] == 3 * 24 + 9  # The epoch was 9 on a Thursday morning in Tokyo.


def test_friendships_count_once_and_only_within_the_population():
    checkins = frame([(user, "x", 0, 0, 0, False) for user in "cab"])
    friends = [("c", "a"), ("a", "c"), ("b", "b"), ("b", "stranger")]
    assert History.from_frame(checkins, friends=friends, more_than=0).friends.tolist() == [[0, 2]]


def test_scattered_positions_gather_into_their_places():
    rng = np.random.default_rng(0)
    place = rng.integers(20, size=600)
    lat, lon = np.array([place * 200, 0 * place]) + rng.uniform(-12, 12, (2, 600))
    found = significant_places(lat * METRE, (lon * METRE + 360) % 360 - 180)  # On the date line.
    assert len(set(found)) == len(set(zip(found, place, strict=True))) == 20


def test_a_busy_street_does_not_chain_into_one_place():
    lat, lon = np.arange(1000) * METRE, np.zeros(1000)
    centre = significant_places(lat, lon)
    assert haversine_km(lat, lon, lat[centre], lon[centre]).max() < RADIUS_KM + 0.02
    assert 10 <= len(set(centre)) <= 21


def test_named_places_keep_their_names_beside_unnamed_ones():
    checkins = [("a", name, t, 1.5, 2.5, False) for t, name in enumerate(["cafe", None, None])]
    history = History.from_frame(frame(checkins), more_than=0)
    assert [row[1] for row in contents(history)] == ["cafe", "near 1.5,2.5", "near 1.5,2.5"]


def test_traces_without_place_ids_are_about_as_identifiable_as_with_them():
    city = simulate_city(users=200, checkins=9000, tips=0)
    north, east = np.random.default_rng(0).normal(0, 8 * METRE, (2, 9000))
    bare = city.checkins.with_columns(
        pl.col("lat") + north, pl.col("lon") + east, place_id=pl.lit(None, pl.String)
    )
    named, clustered = (
        identifiability(History.from_frame(checkins, city.region), attacks=["multinomial"])
        .estimates["later"]["multinomial"]["10"]
        .accuracy
        for checkins in (city.checkins, bare)
    )
    assert clustered > 0.85 * named > 0.2
