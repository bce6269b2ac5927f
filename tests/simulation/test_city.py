import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from placeguard.errors import PlaceguardError
from placeguard.events import LABELS, Follow, Place, Reaction, User
from placeguard.files import read_checkins, read_context, read_friends, read_labelled, read_places
from placeguard.simulation import simulate_city, write_city


@pytest.fixture(scope="module")
def city():
    return simulate_city()


@pytest.mark.parametrize(
    ("users", "checkins", "tips"), [(1, 0, 0), (1, 200_000, 3), (50, 7, 1), (300, 9001, 77)]
)
def test_any_size_gives_exact_counts_and_no_repeats(users, checkins, tips):
    city = simulate_city(users, checkins, tips)
    assert city.checkins.n_unique(["user_id", "time"]) == len(city.checkins) == checkins
    assert city.checkins["time"].is_sorted()
    assert len({tip.tip_id for tip in city.tips}) == len(city.labels) == tips
    assert sum(isinstance(event, User) for event in city.context) == users


def test_the_seed_alone_decides_the_city_whichever_part_is_made_first():
    first, second, other = (simulate_city(80, 900, 60, seed) for seed in (1, 1, 2))
    assert second.context != other.context
    assert first.checkins.equals(second.checkins)
    assert (first.tips, first.context) == (second.tips, second.context)
    assert not first.checkins.equals(other.checkins)


@pytest.mark.parametrize("wrong", [{"users": 0}, {"tips": -1}, {"seed": -1}, {"spam_share": 2}])
def test_impossible_arguments_are_refused(wrong):
    with pytest.raises(PlaceguardError, match="must be from"):
        simulate_city(**wrong)


def test_checkins_lie_in_the_region_and_mostly_in_waking_hours(city):
    time, lat, lon = (city.checkins[name].to_numpy() for name in ("time", "lat", "lon"))
    assert city.region.contains(lat, lon).all()
    assert np.mean(city.region.slots(time) == 0) < 0.08


@pytest.mark.parametrize("column", ["user_id", "place_id"])
def test_a_tenth_of_users_or_places_has_over_a_third_of_the_checkins(city, column):
    counts = city.checkins[column].value_counts(sort=True)["count"]
    assert counts.head(len(counts) // 10).sum() > len(city.checkins) / 3


def test_users_return_to_their_places(city):
    assert city.checkins.n_unique(["user_id", "place_id"]) < 0.7 * len(city.checkins)


def test_friends_are_exactly_those_who_follow_each_other(city):
    follows = {(each.user_id, each.followee_id) for each in city.context if type(each) is Follow}
    mutual = {(a, b) for a, b in follows if a < b and (b, a) in follows}
    assert sorted(city.friends.rows()) == sorted(mutual)
    assert 0 < 2 * len(mutual) < len(follows)


def test_tips_are_of_all_kinds_but_mostly_honest(city):
    counts = Counter(city.labels)
    assert min(counts[label] for label in LABELS) > 30
    assert 0.75 < counts["non_spam"] / len(city.tips) < 0.95
    assert len({tip.text for tip in city.tips}) > 0.85 * len(city.tips)


def test_contacts_in_tips_are_fictional(city):
    text = "\n".join(tip.text for tip in city.tips).lower()
    hosts = re.findall(r"(?:@|://|www\.)([a-z0-9.]*[a-z])", text)
    numbers = re.findall(r"\d{3}\)?[ -](\d{3})[ -](\d\d)\d\d", text)
    assert {host.split(".")[-2] for host in hosts} == {"example"}
    assert set(numbers) == {("555", "01")}


def test_reactions_come_after_their_tips(city):
    posted = {tip.tip_id: tip.time for tip in city.tips}
    delays = [each.time - posted[each.tip_id] for each in city.context if type(each) is Reaction]
    assert min(delays) > 0


def test_disguised_spam_takes_user_place_and_social_features_to_find():
    city = simulate_city(users=2000, checkins=0, tips=4000, disguised=True)
    spam = np.array(city.labels) != "non_spam"

    def skill(learner, features):
        authors = [tip.user_id for tip in city.tips]
        chances = cross_val_predict(
            learner, features, spam, groups=authors, cv=GroupKFold(3), method="predict_proba"
        )
        return roc_auc_score(spam, chances[:, 1])

    users = {each.user_id: each for each in city.context if type(each) is User}
    places = {each.place_id: each for each in city.context if type(each) is Place}
    follows = [each for each in city.context if type(each) is Follow]
    followees = Counter(each.user_id for each in follows)
    followers = Counter(each.followee_id for each in follows)
    pairs = [(users[tip.user_id], places[tip.place_id]) for tip in city.tips]
    groups = [
        [(user.places_registered, user.tips, user.photos) for user, _ in pairs],
        [(place.rating, place.clicks) for _, place in pairs],
        [(followees[user.user_id], followers[user.user_id]) for user, _ in pairs],
    ]
    forest = RandomForestClassifier(25, min_samples_leaf=10, random_state=0)
    words = CountVectorizer().fit_transform(tip.text for tip in city.tips)

    assert skill(MultinomialNB(), words) < 0.56
    together = skill(forest, np.hstack(groups))
    assert together > 0.93
    assert all(0.65 < skill(forest, group) < together - 0.05 for group in groups)


def test_written_files_read_back_as_the_same_city(tmp_path):
    city = simulate_city(2, 20_000, 50)
    assert city.checkins.select((pl.col("time") % 1000 > 0).any()).item()
    checkins, tips, context, friends, places = write_city(city, tmp_path / "city")
    assert read_checkins(checkins).rows.equals(city.checkins)
    assert read_labelled(tips).rows == (city.tips, city.labels)
    assert read_context(context).rows == city.context
    assert read_friends(friends).rows.equals(city.friends)
    assert [place.name for place in read_places(places).rows] == [p.name for p in city.places]


def test_existing_files_are_not_overwritten(tmp_path):
    (tmp_path / "friends.csv").write_text("mine")
    with pytest.raises(PlaceguardError, match="already exists"):
        write_city(simulate_city(5, 5, 5), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
