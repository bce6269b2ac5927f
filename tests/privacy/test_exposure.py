from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.privacy.exposure import exposure
from tests.privacy.visits import history_of

populations = st.lists(st.text("abcdef", min_size=1, max_size=9), min_size=1, max_size=14)


def fewest_matching(own, everyone, known):
    """Pellungrini's location attack: try every choice of `known` visits against every user."""
    choices = set(combinations(sorted(own), min(known, len(own))))
    return min(sum(Counter(choice) <= Counter(other) for other in everyone) for choice in choices)


@settings(max_examples=150)
@given(populations, st.integers(1, 4))
def test_risk_is_the_worst_case_over_every_choice_of_visits(users, known):
    table = exposure(history_of(users), known)
    expected = [fewest_matching(own, users, known) for own in users]
    assert table["matching_users"].to_list() == expected
    assert table["risk"].to_list() == pytest.approx([1 / count for count in expected])


@given(populations, st.integers(1, 4))
def test_visits_to_the_exposing_places_alone_reach_that_risk(users, known):
    for own, row in zip(users, exposure(history_of(users), known).to_dicts(), strict=True):
        there = [place for place in own if place in row["exposing_places"]]
        assert len(row["exposing_places"]) <= known
        assert fewest_matching(there, users, known) == row["matching_users"]


def test_unshared_places_are_counted_and_the_most_visited_is_named():
    table = exposure(history_of(["abccd", "ae", "a"]), 1)
    assert table["unshared_places"].to_list() == [3, 1, 0]
    assert table["exposing_places"].to_list() == [["c"], ["e"], ["a"]]


def test_empty_population_gives_the_same_columns_and_no_row():
    table = exposure(history_of([]))
    assert (table.schema, len(table)) == (exposure(history_of(["a"])).schema, 0)


@pytest.mark.parametrize("known", [0, 5])
def test_number_of_known_visits_past_the_limits_is_refused(known):
    with pytest.raises(PlaceguardError, match="from 1 to 4"):
        exposure(history_of(["a"]), known)
