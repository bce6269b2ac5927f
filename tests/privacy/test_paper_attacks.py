import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.privacy.attacks import paper, ranking
from placeguard.privacy.attacks.frequency import Multinomial
from placeguard.privacy.attacks.ranking import standing
from placeguard.privacy.holdout import Profiles, hold_out
from placeguard.times import HOUR
from tests.privacy import attack_oracle as oracle
from tests.privacy.populations import population, profiles_and_leaks, rounds

SIZES = [1, 3, 10]
alphas = st.sampled_from(paper.ALPHAS)


def compare(case, attack, literal, tau=math.inf, tolerance=1e-9, **parameters):
    profiles, leaks = case
    known, leaked = oracle.checkins_of(profiles.traces), oracle.checkins_of(leaks)
    parts = list(
        paper.scores(profiles, leaks, [attack], SIZES, tau, paper.Parameters(**parameters))
    )
    assert [(part.attack, part.size) for part in parts] == [(attack, size) for size in SIZES]
    for part in parts:
        users = range(len(known))
        expected = [[literal(known, user, leak[: part.size]) for user in users] for leak in leaked]
        np.testing.assert_allclose(part.scores, expected, rtol=1e-7, atol=tolerance)


@given(profiles_and_leaks(), st.sampled_from([math.inf, 500, 12]))
def test_trajectory_equals_equations_4_and_5(case, tau):
    def literal(known, user, leak):
        return -oracle.distance(known[user], leak, tau)

    # A position is held to a nanometre, and the time constant stretches that too.
    compare(case, "trajectory", literal, tau, tolerance=1e-10 * math.exp(200 / tau))


@given(profiles_and_leaks(), alphas)
def test_multinomial_equals_equation_9(case, alpha):
    compare(case, "multinomial", lambda *x: math.log(oracle.multinomial(*x, alpha)), alpha=alpha)


@given(profiles_and_leaks(), alphas)
def test_temporal_equals_equation_10(case, alpha):
    compare(case, "temporal", lambda *x: math.log(oracle.temporal(*x, alpha)), temporal_alpha=alpha)


@given(profiles_and_leaks(), alphas, st.sampled_from(paper.MUS[::-1]))
def test_social_equals_equations_11_and_12(case, alpha, mu):
    def literal(known, user, leak):
        return math.log(oracle.social(known, case[0].friends.tolist(), user, leak, alpha, mu))

    compare(case, "social", literal, alpha=alpha, mu=mu)


@given(profiles_and_leaks(), alphas, st.sampled_from(paper.LOG10_ODDS_PER_CHECKIN))
def test_hybrid_equals_equation_13(case, alpha, odds):
    def literal(known, user, leak):
        ratio = 10 ** (odds * len(leak))
        w_prob, w_dist = ratio / (1 + ratio), 1 / (1 + ratio)
        return oracle.hybrid(known, user, leak, alpha, w_prob, w_dist) / w_dist

    compare(case, "hybrid", literal, temporal_alpha=alpha, log10_odds=dict.fromkeys(SIZES, odds))


def test_a_tiny_time_constant_does_not_overflow():
    both = population([0, 1, 2], [0, 1, 2], [0, 9000 * HOUR, 9000 * HOUR])
    profiles = Profiles(both, both.friends).among(np.arange(2))
    arguments = both.select(np.array([2])), ["trajectory"], [1], 0.001, paper.Parameters()
    [part] = paper.scores(profiles, *arguments)
    assert np.isfinite(part.scores).all()
    assert part.scores.argmax() == 1


def test_table_1_of_the_paper():
    alice, bob, charlie = [4, 4, 4, 4], [1, 1, 1, 4], [5, 1, 2, 0]
    traces = [np.repeat(range(4), counts) for counts in (alice, bob, charlie)]
    traces += [[3, 0, 3], [0, 0, 0], [0, 1, 2]]
    user = np.repeat(range(6), [len(trace) for trace in traces])
    both = population(user, np.concatenate(traces), np.arange(len(user)))
    scores = Multinomial(both.select(np.arange(3)), alpha=1e-9).scores(both.select(np.arange(3, 6)))
    by_hand = [
        [1 / 64, 16 / 343, 0],
        [1 / 64, 1 / 343, 125 / 512],
        [1 / 64, 1 / 343, 10 / 512],
    ]
    np.testing.assert_allclose(np.exp(scores), by_hand, atol=1e-8)
    assert scores[0].argmax() == 1  # As the paper reasons, u1 is Bob.


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5), st.data())
def test_standing_is_the_mean_over_every_way_of_breaking_ties(scores, data):
    owner = data.draw(st.integers(0, len(scores) - 1))
    orders = itertools.permutations(range(len(scores)))
    ranks = np.array([sorted(order, key=lambda u: -scores[u]).index(owner) + 1 for order in orders])
    found = standing(np.array([scores], dtype=float), np.array([owner]))
    assert found.ravel() == pytest.approx([np.mean(ranks == 1), ranks.mean()])


def test_scores_do_not_depend_on_how_leaks_are_blocked(monkeypatch):
    rng, (user, _) = np.random.default_rng(0), rounds(9, 15)
    history = population(user, *rng.integers([[12], [99 * HOUR]], size=(2, 135)), friends=[(0, 1)])
    trial = hold_out(Profiles(history, history.friends), "random", np.arange(9), rng)
    fitted = paper.Parameters(mu=0.1, log10_odds={10: 1.0})

    def scores(attack):
        parts = paper.scores(trial.profiles, trial.leaks, [attack], [10], math.inf, fitted)
        return np.concatenate([part.scores for part in parts])

    whole = {attack: scores(attack) for attack in ("trajectory", "social", "hybrid")}
    monkeypatch.setattr(ranking, "_SCORES_AT_ONCE", 1)
    for attack, expected in whole.items():
        np.testing.assert_allclose(scores(attack), expected, rtol=1e-12)


@pytest.mark.parametrize("telling", ["places", "positions"])
def test_the_search_weights_the_hybrid_towards_what_tells_users_apart(telling):
    rng, (user, step) = np.random.default_rng(0), rounds(60, 30)
    noise = rng.integers(60, size=len(user))
    place, north = (user, noise) if telling == "places" else (noise, user)
    history = population(user, place, step, lat=north / 100, lon=0 * user)
    trial = hold_out(Profiles(history, history.friends), "later", np.arange(60), rng)
    fitted = paper.search(trial, ["hybrid"], [10], math.inf, rng, lambda: None)
    [part] = paper.scores(trial.profiles, trial.leaks, ["hybrid"], [10], math.inf, fitted)
    assert (part.scores.argmax(axis=1) == trial.owners).all()
    assert (fitted.log10_odds[10] < 5) == (telling == "positions")
