import secrets
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn
from placeguard.regions import Region, haversine_km
from placeguard.store.database import Database
from placeguard.store.profiles import ProfileStore, stored_regions
from placeguard.times import HOUR

EAST = Region("east", 40.7, -74.0, 20, "America/New_York")
WIDE = Region("wide", 40.7, -74.5, 100, "UTC")
SUMMER_TIME_BEGINS = 1_710_054_000_000
POSITIONS = [(40.7, -74.0), (40.71, -74.01), (40.7, -75.0), (-23.5, -46.6)]
USERS = ["ann", "{b}:c:", "çá"]

checkins = st.builds(
    lambda user, place, hours, position, deleted: CheckIn(
        user, place, SUMMER_TIME_BEGINS + hours * HOUR, *position, deleted
    ),
    st.sampled_from(USERS),
    st.sampled_from(["p", "q"]),
    st.sampled_from([-9, -2, 0, 3, 4]),
    st.sampled_from(POSITIONS),
    st.sampled_from([False] * 5 + [True]),
)
fresh_store_each_example = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def open_store(database, *regions):
    store = ProfileStore(database, regions)
    store.begin_rebuild()
    list(store.rebuild())
    return store


def standing(events):
    """The oracle: a deletion wins, and of repeats the smallest position."""
    deleted = {astuple(c)[:3] for c in events if c.deleted}
    kept = {}
    for row in sorted(astuple(c)[:5] for c in events):
        if row[:3] not in deleted:
            kept.setdefault(row[:3], row)
    return set(kept.values())


def inside(rows, region):
    return {r for r in rows if haversine_km(region.lat, region.lon, *r[3:]) <= region.radius_km}


def rows_of(columns):
    return set(zip(*astuple(columns), strict=True))


def assert_holds(store, database, rows, regions):
    for user in USERS:
        assert {astuple(c)[:5] for c in store.checkins(user)} == {r for r in rows if r[0] == user}
    for region in regions:
        pages = [p for shard in range(database.shards) for p in store.read(region.name, shard)]
        assert set().union(*map(rows_of, pages)) == inside(rows, region)
        zone = ZoneInfo(region.timezone)
        assert Counter(
            (user, place, datetime.fromtimestamp(time / 1000, zone).hour // 6)
            for user, place, time, _, _ in inside(rows, region)
        ) == {
            (user, place, slot): count
            for user in USERS
            if (histograms := store.profile(user).get(region.name))
            for slot, places in histograms.slots.items()
            for place, count in places.items()
        }


@fresh_store_each_example
@given(st.lists(st.lists(checkins, max_size=12), max_size=6))
def test_any_order_and_any_repeats_give_the_oracles_state(make_settings, batches):
    database = Database.open(make_settings(redis_prefix=secrets.token_hex(4), redis_shards=2))
    store = open_store(database, EAST, WIDE)
    heads = {region.name: store.heads(region.name) for region in (EAST, WIDE)}
    followed = {region.name: set() for region in (EAST, WIDE)}
    for update in [update for batch in batches * 2 for update in store.apply(batch)]:
        assert heads[update.region][update.shard] == update.previous
        heads[update.region][update.shard] = update.head
        rows = followed[update.region]
        (rows.difference_update if update.removed else rows.update)(rows_of(update.checkins))

    rows = standing([checkin for batch in batches for checkin in batch])
    assert_holds(store, database, rows, [EAST, WIDE])
    for region in (EAST, WIDE):
        assert followed[region.name] == inside(rows, region)
        assert heads[region.name] == store.heads(region.name)


@fresh_store_each_example
@given(st.lists(checkins, max_size=30), st.lists(checkins, max_size=10))
def test_changed_regions_are_recounted_while_events_arrive(make_settings, before, during):
    database = Database.open(make_settings(redis_prefix=secrets.token_hex(4), redis_shards=2))
    open_store(database, WIDE).apply(before)
    store = ProfileStore(database, [EAST, WIDE])
    store.begin_rebuild()
    store.apply(during)
    assert not store.built()
    list(store.rebuild())
    assert store.built()
    assert stored_regions(database) == [EAST, WIDE]
    assert_holds(store, database, standing(before + during), [EAST, WIDE])


def test_updater_left_with_the_old_regions_is_stopped(database):
    old = open_store(database, WIDE)
    open_store(database, EAST)
    with pytest.raises(PlaceguardError, match="other regions"):
        old.apply([CheckIn("ann", "p", 5, *POSITIONS[0])])


def test_heavy_user_is_written_and_read_in_bounded_pieces(database):
    store = open_store(database, WIDE)
    events = [CheckIn("ann", f"p{i % 700}", i, *POSITIONS[0]) for i in range(30_000)]
    updates = store.apply(events)
    assert max(len(update.checkins.time) for update in updates) == 1000
    assert len({update.head for update in updates}) == 30
    pages = list(store.read("wide", database.shard("ann")))
    assert max(len(page.time) for page in pages) < 10_000
    assert len(set().union(*map(rows_of, pages))) == 30_000


def test_deleted_checkin_leaves_no_trace_of_its_place(database):
    store = open_store(database, WIDE)
    store.apply([CheckIn("ann", "clinic", 5, *POSITIONS[0])])
    store.apply([CheckIn("ann", "clinic", 5, deleted=True)])
    [key] = database.client.keys(database.key("*", "?:ann"))
    assert b"clinic" not in b"".join(database.client.hkeys(key))
