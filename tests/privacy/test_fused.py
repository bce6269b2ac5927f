import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import minimize
from scipy.special import log_softmax

from placeguard.privacy.attacks.fused.attack import Fused
from placeguard.privacy.attacks.fused.evidence import MEASURES, WINDOW, Evidence
from placeguard.privacy.attacks.fused.fitting import fit_weights
from placeguard.privacy.attacks.fused.logit import fit_logit
from placeguard.privacy.attacks.fused.ranker import Ranker, Shortlists
from placeguard.privacy.attacks.fused.screening import CLUES, Screen
from placeguard.privacy.history import History
from placeguard.privacy.holdout import Profiles, hold_out, validation
from placeguard.simulation import simulate_city
from placeguard.times import HOUR
from tests.privacy.attack_oracle import checkins_of
from tests.privacy.populations import population, profiles_and_leaks

RADIUS = 6371.0088


def point(checkin):
    lat, lon = math.radians(checkin.lat), math.radians(checkin.lon)
    unit = math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
    return RADIUS * np.array(unit)


def literal_clues(profiles, friends, user, leak):
    everyone, own = [c for profile in profiles for c in profile], profiles[user]

    def habit(key, odds=3):
        crowd, mine = Counter(map(key, everyone)), Counter(map(key, own))
        shares = (
            mine[k] / (len(own) + 5) / (crowd[k] / len(everyone)) for k in map(key, leak) if mine[k]
        )
        return sum(math.log(1 + odds * share) for share in shares) / math.sqrt(len(leak))

    def tie(other):
        visits = sorted((c.place, c.time, u) for u, trace in enumerate(profiles) for c in trace)
        met = sum(
            a[0] == b[0] and b[1] - a[1] <= HOUR / 6 and {a[2], b[2]} == {user, other}
            for a, b in itertools.pairwise(visits)
        )
        return 0 if other == user else min(met, 5) ** 2 / 5 + (sorted([user, other]) in friends)

    def circle(key):
        total = 0
        for checkin in leak:
            there = [u for u, trace in enumerate(profiles) if key(checkin) in map(key, trace)]
            total += sum(tie(other) / len(there) for other in there)
        return math.log(1 + total / math.sqrt(len(leak)))

    def cell(km):
        return lambda c: tuple((point(c) + RADIUS) // km)

    def period(hours):
        return lambda c: c.time // (hours * HOUR)

    def lapse(hours):
        return math.log(1 + max(hours, 0))

    first, last = own[0].time / HOUR, own[-1].time / HOUR
    begins, ends = (end(c.time for c in leak) / HOUR for end in (min, max))
    apart = np.mean([point(c) for c in own], axis=0) - np.mean([point(c) for c in leak], axis=0)
    return {
        "place": habit(lambda c: c.place),
        "place_ever": habit(lambda c: c.place, 300),
        "place_and_slot": habit(lambda c: (c.place, c.slot), 300),
        "cell_15m": habit(cell(0.015)),
        "cell_300m": habit(cell(0.3)),
        "cell_2km": habit(cell(2)),
        "period_4h": habit(period(4)),
        "period_2d": habit(period(48)),
        "period_3w": habit(period(504)),
        "circle_was_there": circle(lambda c: (c.place, period(4)(c))),
        "circle_knows_place": circle(lambda c: c.place),
        "distance_between_centres": math.log(1 + apart @ apart),
        "activity": math.log(len(own)),
        "lifetime": lapse(last - first),
        "gap_to_last_seen": lapse(abs(begins - last)),
        "begins_after_last_seen": begins >= last,
        "silence_before_leak": lapse(begins - last),
        "ends_after_last_seen": lapse(ends - last),
        "begins_before_first_seen": lapse(first - begins),
        "ends_before_first_seen": lapse(first - ends),
    }


@given(profiles_and_leaks())
def test_screening_equals_its_definition(case):
    profiles, leaks = case
    known, friends = checkins_of(profiles.traces), profiles.friends.tolist()
    expected = [
        [literal_clues(known, friends, user, leak) for user in range(len(known))]
        for leak in checkins_of(leaks)
    ]
    for name, clue in zip(CLUES, Screen(profiles).clues(leaks), strict=True):
        literal = [[clues[name] for clues in row] for row in expected]
        exact = name.startswith(("place", "cell", "period", "activity"))
        found = np.broadcast_to(clue, np.shape(literal))
        np.testing.assert_allclose(found, literal, atol=1e-4 if exact else 0.061, err_msg=name)


def literal_measures(profile, leaked):
    def fade(apart):
        return 1 / (1 + apart) ** 2

    def km(c):
        return np.linalg.norm(point(c) - point(leaked))

    def hours(c):
        return abs(c.time - leaked.time) / HOUR

    def weights(c):
        h = hours(c)
        space = [1, c.place == leaked.place, km(c) < 0.003]
        space += [fade((km(c) / width) ** 2) for width in (0.1, 0.5, 2.5)]
        when = [1, *(fade(h / width) for width in (2, 24, 240, 1500))]
        when += [fade((math.remainder(h, cycle) / w) ** 2) for cycle, w in ((24, 2), (168, 6))]
        return np.outer(space, when).ravel()

    before = sum(c.time < leaked.time for c in profile)
    start = max(0, min(before - WINDOW // 2, len(profile) - WINDOW))
    window = profile[start : start + WINDOW]
    nearest, steps = min(map(km, window)), []
    for neighbours in (profile[:before][-1:], profile[before:][:1]):
        wait, way = (hours(*neighbours), km(*neighbours)) if neighbours else (1e5, nearest)
        steps += [wait, way, way / (wait + 1 / 60)]
    lifetime = (profile[-1].time - profile[0].time) / HOUR
    rest = [min(steps[0], steps[3]), 10 * nearest, len(profile), lifetime]
    fraction, power = np.frexp(np.array([*sum(map(weights, window)), *steps, *rest]) + 0.01)
    return (power + 2 * fraction - 2) * math.log(2)  # Straight between the powers of two.


@pytest.mark.parametrize("seed", range(3))
def test_evidence_equals_its_definition(seed):
    rng = np.random.default_rng(seed)
    user = np.repeat(range(7), [WINDOW + 60, 1, 16, 17, 3, 3, 3])
    both = population(user, *rng.integers([[70], [900 * HOUR]], size=(2, len(user))))
    profiles, leaks = both.select(np.arange(4)), both.select(np.arange(4, 7))
    candidates = np.array([rng.permutation(4) for _ in range(3)])
    known = checkins_of(profiles)
    expected = [
        [[literal_measures(known[user], checkin) for checkin in leak] for user in users]
        for leak, users in zip(checkins_of(leaks), candidates, strict=True)
    ]
    np.testing.assert_allclose(Evidence(profiles).measure(leaks, candidates), expected, atol=2e-3)


def test_the_logit_finds_the_optimum_that_scipy_finds():
    rng = np.random.default_rng(0)
    features, prior = rng.standard_normal((300, 8, 3), dtype=np.float32), np.array([0.5, 0, 0])
    truth = (features @ [2, -1, 0] + rng.gumbel(size=(300, 8))).argmax(axis=1)

    def cost(weights):
        chances = log_softmax(features @ weights, axis=1)[np.arange(300), truth]
        return np.sum((weights - prior) ** 2) / 2 - chances.sum()

    assert cost(fit_logit(features, truth, prior)) == pytest.approx(
        minimize(cost, prior).fun, abs=0.1
    )


def test_the_rankers_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    lists = Shortlists(*map(rng.standard_normal, [(5, 4, 3, MEASURES), (5, 4, 6), (5, 4)]))
    truth, ranker = rng.integers(4, size=5), Ranker([lists], rng)
    ranker.weights = [0.2 * rng.standard_normal(weight.shape) for weight in ranker.weights]

    def loss():
        logits = lists.screened + ranker.forward(lists)[-1]
        return -log_softmax(logits, axis=1)[np.arange(5), truth].mean()

    for weight, gradient in zip(ranker.weights, ranker.gradients(lists, truth), strict=True):
        step, before = 1e-8 * rng.standard_normal(weight.shape), loss()
        weight += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=1e-3)


@pytest.fixture(scope="module")
def fitted():
    city, rng = simulate_city(users=300, checkins=15_000, tips=0), np.random.default_rng(0)
    history = History.from_frame(city.checkins, city.region, city.friends)
    trial = hold_out(Profiles(history, history.friends), "later", np.arange(len(history)), rng)
    weights = fit_weights(validation(trial.profiles, "later", rng), rng, lambda: None)
    assert weights.trust > 0
    return trial, weights


def test_no_leak_bears_on_the_scores_of_another(fitted):
    trial, weights = fitted
    fused = Fused(trial.profiles)
    together = fused.scores(trial.leaks, weights)
    for chosen in ([7], [3, 3, 3, 40]):
        alone = fused.scores(trial.leaks.select(np.array(chosen)), weights)
        np.testing.assert_allclose(alone, together[chosen], atol=2e-3)


def test_the_numbering_of_users_decides_nothing(fitted):
    trial, weights = fitted
    order = np.random.default_rng(1).permutation(len(trial.profiles.traces))
    scores = Fused(trial.profiles).scores(trial.leaks, weights)
    renumbered = Fused(trial.profiles.among(order)).scores(trial.leaks, weights)
    np.testing.assert_allclose(renumbered, scores[:, order], atol=5e-3)


def test_the_ranker_makes_true_users_likelier_than_screening_does(fitted):
    trial, weights = fitted
    screened, ranked = (
        log_softmax(Fused(trial.profiles).scores(trial.leaks, w), axis=1).diagonal().mean()
        for w in (replace(weights, ranker=None), weights)
    )
    assert ranked > screened
