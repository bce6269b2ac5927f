import msgspec
import numpy as np
import polars as pl
import pytest

from placeguard.errors import PlaceguardError
from placeguard.privacy.history import History
from placeguard.privacy.release import link_release
from placeguard.privacy.report import ATTACKS
from placeguard.simulation import simulate_city

CITY = simulate_city(users=120, checkins=6000, tips=0)
PUBLIC, PRIVATE = CITY.checkins[::2], CITY.checkins[1::2]
HISTORY = History.from_frame(PUBLIC, CITY.region, CITY.friends, more_than=0)
USERS = CITY.checkins["user_id"].unique().sort()
MAPPING = pl.DataFrame({"pseudonym": "x" + USERS.shuffle(seed=0), "user_id": USERS})


def pseudonymised(checkins):
    names = MAPPING["user_id"], MAPPING["pseudonym"]
    return checkins.with_columns(pl.col("user_id").replace_strict(*names))


def link(checkins, mapping=MAPPING, **options):
    return link_release(HISTORY, pseudonymised(checkins), mapping, splits=["random"], **options)


@pytest.fixture(scope="module")
def linked():
    return link(PRIVATE)


def test_the_accuracy_is_that_of_the_guesses(linked):
    marked = linked.guesses.join(MAPPING, on="pseudonym", suffix="_true")
    marked = marked.filter(pl.col("user_id_true").is_in(HISTORY.user_ids.to_list()))
    split, attack, found = linked.report.strongest()
    assert (split, attack, found.trials) == ("random", "fused", len(marked))
    assert found.accuracy == pytest.approx((marked["user_id"] == marked["user_id_true"]).mean())
    assert found.accuracy > 0.1 + linked.report.accuracy["random"]["multinomial"].accuracy
    assert marked["probability"].mean() == pytest.approx(found.accuracy, abs=0.1)
    assert list(linked.report.accuracy["random"]) == list(ATTACKS)


def test_the_mapping_only_marks_the_guesses(linked):
    blind = link(PRIVATE, None)
    assert blind.guesses.equals(linked.guesses)
    assert (blind.report.known, blind.report.accuracy, blind.report.strongest()) == (None, {}, None)
    assert blind.report.confident["random"].accuracy == (blind.guesses["probability"] > 0.5).mean()


def test_the_report_names_nobody(linked):
    text = msgspec.json.encode(linked.report).decode()
    assert not any(f'"{name}"' in text for name in [*USERS, *MAPPING["pseudonym"]])


def test_a_copy_of_the_history_is_linked_whole():
    report = link(PUBLIC, attacks=["fused"]).report
    assert report.strongest()[2].accuracy > 0.95
    assert report.confident["random"].accuracy > 0.95


def test_a_release_that_follows_the_history_is_best_linked_as_later():
    early = pl.col("time").rank().over("user_id") <= pl.len().over("user_id") / 2
    history = History.from_frame(CITY.checkins.filter(early), CITY.region, more_than=0)
    release = pseudonymised(CITY.checkins.filter(~early))
    report = link_release(history, release, MAPPING, attacks=["fused"]).report
    assert report.strongest()[0] == "later"


@pytest.mark.parametrize("hiding", ["dropped", "renamed", "swapped"])
def test_hiding_place_ids_hides_nothing_while_positions_stay(linked, hiding):
    places = CITY.checkins["place_id"].unique().sort()
    place_id = {
        "dropped": pl.lit(None, pl.String),
        "renamed": "secret-" + pl.col("place_id"),
        "swapped": pl.col("place_id").replace_strict(places, places.shuffle(seed=0)),
    }[hiding]
    report = link(PRIVATE.with_columns(place_id=place_id), attacks=["multinomial"]).report
    expected = linked.report.accuracy["random"]["multinomial"].accuracy
    assert report.strongest()[2].accuracy == pytest.approx(expected, abs=0.05)


def test_place_ids_still_count_when_positions_are_blurred(linked):
    blurred = PRIVATE.with_columns(pl.col("lat", "lon").round(2))
    report = link(blurred, attacks=["multinomial"]).report
    expected = linked.report.accuracy["random"]["multinomial"].accuracy
    assert report.strongest()[2].accuracy == expected


def test_pseudonyms_without_a_known_owner_are_guessed_but_not_marked():
    strangers = MAPPING[:30].with_columns(user_id="new-" + pl.col("user_id"))
    report = link(PRIVATE, pl.concat([strangers, MAPPING[100:]]), attacks=["temporal"]).report
    assert report.attacked == report.pseudonyms == report.confident["random"].trials > 100
    assert 0 < report.known == report.strongest()[2].trials <= 20


def test_a_pseudonym_with_two_owners_is_refused():
    twice = pl.concat([MAPPING, MAPPING[:1].with_columns(user_id=pl.lit("someone else"))])
    with pytest.raises(PlaceguardError, match="one pseudonym to two users"):
        link(PRIVATE, twice)


@pytest.mark.parametrize(("public", "released"), [(0, 5), (5, 0), (0, 0)])
def test_an_empty_side_gives_no_guesses(public, released):
    history = History.from_frame(PUBLIC[:public], CITY.region, more_than=0)
    found = link_release(history, pseudonymised(PRIVATE[:released]), MAPPING)
    assert (found.report.attacked, found.report.strongest(), len(found.guesses)) == (0, None, 0)


def test_users_who_tie_share_the_probability():
    one = PUBLIC[:1]
    twins = pl.concat([one.with_columns(user_id=pl.lit(name)) for name in "abcd"])
    found = link_release(History.from_frame(twins, CITY.region, more_than=0), one)
    np.testing.assert_allclose(found.guesses["probability"], [0.25, 0.25])
