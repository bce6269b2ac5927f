import pickle
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.privacy.attacker import Attacker
from placeguard.privacy.history import History
from placeguard.privacy.holdout import Profiles, hold_out
from placeguard.privacy.protocol import estimate, identifiability
from placeguard.privacy.report import ATTACKS, SPLITS
from placeguard.privacy.side_by_side import side_by_side
from placeguard.simulation import simulate_city
from placeguard.times import DAY, HOUR
from tests.privacy.populations import population, rounds


def accuracies(found):
    return {
        (split, attack, int(size)): one.accuracy
        for split, by_attack in found.estimates.items()
        for attack, by_size in by_attack.items()
        for size, one in by_size.items()
    }


@pytest.fixture(scope="module")
def city():
    city = simulate_city(users=200, checkins=9000, tips=0)
    return History.from_frame(city.checkins, city.region, city.friends)


@pytest.fixture(scope="module")
def attacked(city):
    return identifiability(city)


@given(st.lists(st.integers(2, 25), min_size=1, max_size=6), st.sampled_from(SPLITS))
def test_every_checkin_is_either_public_or_leaked(lengths, split):
    user = np.repeat(range(len(lengths)), lengths)
    history, users = population(user, user, np.arange(len(user))), np.arange(len(lengths))
    trial = hold_out(Profiles(history, history.friends), split, users, np.random.default_rng(0))
    for one in users[:, None]:
        public, leak = trial.profiles.traces.select(one).time, trial.leaks.select(one).time
        assert sorted([*public, *leak]) == history.select(one).time.tolist()
        assert len(leak) == min(10, lengths[one[0]] - 1)
        assert (np.diff(public) > 0).all()
        assert split == "random" or leak.min() > public.max()


@pytest.mark.parametrize(("split", "eligible"), [("random", 20), ("later", 10)])
def test_a_leak_of_one_is_drawn_evenly(split, eligible):
    user, step = rounds(4000, 20)
    history = population(user, step, step)
    everyone, rng = Profiles(history, history.friends), np.random.default_rng(0)
    drawn = hold_out(everyone, split, np.arange(4000), rng).leaks.first(1).time
    assert np.bincount(drawn)[-eligible:] == pytest.approx([4000 / eligible] * eligible, rel=0.25)


@pytest.mark.parametrize("split", SPLITS)
def test_held_out_checkins_reach_no_profile_and_no_parameter(city, split, monkeypatch):
    def watch(history):
        """All that the attacker holds when it first meets a leak, and the leaks."""
        seen = []

        def scores(attacker, profiles, leaks, advance):
            seen.extend([attacker, pickle.dumps((attacker, profiles)), leaks])
            return ()

        monkeypatch.setattr(Attacker, "scores", scores)
        identifiability(history, splits=[split])
        return seen

    def moved(rows):
        changes = {"place": 0, "time": 2**41, "hour": 5, "lat": -33.0, "lon": 151.0}
        columns = {name: getattr(city, name).copy() for name in changes}
        for name, value in changes.items():
            columns[name][rows] = value
        return replace(city, **columns)

    attacker, knowledge, leaks = watch(city)
    held = np.isin(city.time * 1000 + city.user, leaks.time * 1000 + leaks.user)
    assert held.sum() == 10 * len(city)
    assert attacker.weights.ranker
    _, same_knowledge, other_leaks = watch(moved(held))
    assert (other_leaks.lat == -33).all()
    assert same_knowledge == knowledge
    other_public = replace(city, place=np.where(held, city.place, city.place // 5))
    assert watch(other_public)[0].summary() != attacker.summary()


def test_shuffled_ids_leave_every_attack_at_chance():
    # Ids are shuffled among each day's check-ins. Everyone is then equally active, and their
    # histories end together, so that the moment at which a later leak begins says nothing either.
    rng, users = np.random.default_rng(0), 300
    day, user = rounds(30, users)
    place = (user * 3 + rng.integers(3, size=len(user))) % 500
    time = day * DAY + user * 60_000 % (16 * HOUR)
    shuffled = rng.permuted(user.reshape(30, users), axis=1).ravel()
    intact = identifiability(population(user, place, time), splits=["later"], sizes=[10])
    assert min(accuracies(intact).values()) > 0.9
    found = identifiability(population(shuffled, place, time), splits=["later"])
    assert max(accuracies(found).values()) <= 5 / users
    found = identifiability(population(rng.permutation(user), place, time), splits=["random"])
    assert max(accuracies(found).values()) <= 5 / users
    for by_size in found.estimates["random"].values():
        assert by_size["10"].score == pytest.approx(1, abs=0.12)


def test_nobody_gives_nulls_and_no_trials():
    found = identifiability(population([], [], []))
    assert set(accuracies(found).values()) == {None}
    assert found.estimates["later"]["fused"]["10"].trials == 0
    assert found.by_activity("later", "fused", 10) == found.distribution("later", "fused", 10) == {}


@pytest.mark.parametrize("checkins", [2, 11, 40])
def test_a_lone_user_is_always_found(checkins):
    user, step = rounds(1, checkins)
    assert set(accuracies(identifiability(population(user, step % 3, step * HOUR))).values()) == {1}


@pytest.mark.parametrize("users", [2, 20, 80])
def test_identical_users_are_found_no_better_than_by_chance(users):
    user, step = rounds(users, 30)
    found = accuracies(identifiability(population(user, 0 * step, step * DAY)))
    for (split, attack, _), accuracy in found.items():
        if (split, attack) == ("random", "fused"):  # Holding out at random leaves profiles unequal.
            assert accuracy <= 2 / users
            assert accuracy < 1
        else:
            assert accuracy == pytest.approx(1 / users)


@pytest.mark.parametrize("users", [2, 80])
def test_disjoint_users_are_always_found(users):
    user, step = rounds(users, 40)
    found = identifiability(population(user, user * 7, step * 7 * HOUR))
    assert set(accuracies(found).values()) == {1}
    assert found.estimates["later"]["social"]["5"].score == pytest.approx(2 / users)


def test_fused_beats_every_paper_attack_in_the_simulated_city(attacked):
    found = accuracies(attacked)
    for split in SPLITS:
        assert found[split, "fused", 10] > 0.1 + max(found[split, a, 10] for a in ATTACKS[:-1])


def test_fused_keeps_up_with_trajectory_where_only_precise_positions_differ():
    rng, (user, _) = np.random.default_rng(0), rounds(150, 30)
    place, time = rng.integers([[3], [9000 * HOUR]], size=(2, len(user)))
    lat, lon = rng.normal(0, 2e-4, (2, 150))[:, user] + rng.normal(0, 2e-5, (2, len(user)))
    history = population(user, place, time, lat + place / 100, lon)
    found = accuracies(identifiability(history, splits=["random"], sizes=[10]))
    assert found["random", "fused", 10] > found["random", "trajectory", 10] - 0.03 > 0.5


def test_a_figure_depends_on_the_seed_and_not_on_what_else_is_asked(city, attacked):
    asked = {"attacks": ["fused", "hybrid"], "splits": ["later"], "sizes": [5]}
    assert accuracies(identifiability(city, **asked)).items() <= accuracies(attacked).items()
    reseeded = identifiability(city, attacks=["multinomial"], seed=1)
    assert not accuracies(reseeded).items() <= accuracies(attacked).items()


def test_sampled_targets_face_the_whole_population():
    user, step = rounds(50, 12)
    found = identifiability(population(user, 0 * step, step), splits=["later"], max_targets=5)
    assert list(accuracies(found).values()) == pytest.approx([1 / 50] * 18)
    assert found.estimates["later"]["fused"]["1"].trials == len(found.targets) == 5


def test_more_runs_add_no_trials_but_grade_each_user(city):
    found = identifiability(city, attacks=["multinomial"], splits=["random"], sizes=[5], runs=4)
    key, overall = ("random", "multinomial", 5), found.estimates["random"]["multinomial"]["5"]
    assert overall.trials == len(city)
    assert {0, 0.25, 0.5, 0.75, 1} <= set(found.user_accuracy[key])
    bands = found.by_activity(*key)
    assert bands[16].trials == np.sum((city.lengths >= 16) & (city.lengths < 32))
    hits = sum(band.accuracy * band.trials for band in bands.values())
    assert hits == pytest.approx(overall.accuracy * len(city))
    shares = found.distribution(*key)
    assert (shares[0], shares[1]) == (np.mean(found.user_accuracy[key] == 0), 1)


def test_the_interval_covers_the_true_accuracy_19_times_in_20():
    found = map(estimate, (np.random.default_rng(0).random((1000, 200)) < 0.3).astype(float))
    assert np.mean([one.low <= 0.3 <= one.high for one in found]) == pytest.approx(0.95, abs=0.02)


def test_threads_change_no_figure(city):
    options = {"attacks": ["hybrid", "fused"], "sizes": [3], "max_targets": 50}
    one, two = (identifiability(city, **options, threads=threads) for threads in (1, 2))
    assert one.parameters == two.parameters
    np.testing.assert_equal(one.user_accuracy, two.user_accuracy)


def test_an_error_in_one_trial_ends_the_others():
    started = threading.Event()

    def fail(_):
        started.wait()
        raise KeyError

    def endless(advance):
        started.set()
        while True:
            advance(0, 1)

    with pytest.raises(KeyError):
        list(side_by_side([fail, endless], 2, lambda *_: None))


def test_progress_rises_to_its_total(city):
    calls = []
    identifiability(city, attacks=["temporal"], threads=2, progress=lambda *x: calls.append(x))
    _, done, totals = zip(*calls, strict=True)
    assert list(done) == sorted(done)
    assert set(totals) == {done[-1]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attacks": ["psychic"]}, "unknown attack 'psychic'; choose from trajectory"),
        ({"splits": []}, "no split"),
        ({"sizes": [11]}, "from 1 to 10"),
        ({"runs": 0}, "at least 1"),
        ({"seed": -1}, "seed"),
        ({"time_constant_hours": float("nan")}, "time constant"),
    ],
)
def test_a_bad_option_is_named(city, options, message):
    with pytest.raises(PlaceguardError, match=message):
        identifiability(city, **options)
