"""The attacks beside the libraries that one would otherwise use."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from sklearn.naive_bayes import MultinomialNB
from threadpoolctl import threadpool_limits

from benchmarks.measure import Comparison, Figure, measure
from placeguard.files import read_checkins
from placeguard.privacy.attacks import paper
from placeguard.privacy.geometry import to_points
from placeguard.privacy.history import History
from placeguard.privacy.holdout import HELD_OUT, Profiles, Trial, hold_out
from placeguard.privacy.report import AttackName
from placeguard.privacy.traces import Floats, Integers, Traces
from placeguard.regions import EARTH_RADIUS_KM, Region
from placeguard.simulation import simulate_city

NYC = Region.parse("nyc=40.7128,-74.0060,20,America/New_York")
ALPHA = paper.Parameters().alpha


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    """One run of the protocol: learn everyone's profile, then guess the owner of each leak."""
    source, history = _history()
    users = np.arange(max(20, round(len(history) * min(scale, 1))))
    everything = Profiles(history, history.friends).among(users)
    trial = hold_out(everything, "random", users, np.random.default_rng(0))
    details = {"data": source, "users": len(users), "leaked": HELD_OUT}
    with threadpool_limits(1):
        return [
            _compare(trial, "trajectory", "a SciPy k-d tree per user", _trees, 20, 1e-9, details),
            # scikit-learn needs a column for unseen places, which adds alpha to each denominator.
            _compare(trial, "multinomial", "scikit-learn MultinomialNB", _bayes, 5, 1e-3, details),
        ]


def _history() -> tuple[str, History]:
    folder = Path(os.environ.get("REAL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if (gowalla := folder / "checkins" / "gowalla-nyc.tsv.gz").exists():
        return "Gowalla, New York", History.from_frame(read_checkins(gowalla).rows, NYC)
    city = simulate_city(users=2800, checkins=120_000, tips=0)
    return "the simulated city", History.from_frame(city.checkins, city.region)


def _compare(
    trial: Trial,
    attack: AttackName,
    peer: str,
    peer_guesses: Callable[[Trial], Integers],
    target: float,
    tie: float,
    details: dict[str, object],
) -> Comparison:
    def blocks():
        arguments = trial.profiles, trial.leaks, [attack], [HELD_OUT], np.inf, paper.Parameters()
        return (part.scores for part in paper.scores(*arguments))

    scores, guesses = np.concatenate(list(blocks())), []
    ours = measure(lambda: [block.argmax(axis=1) for block in blocks()])
    theirs = measure(lambda: guesses.append(peer_guesses(trial)))
    behind = scores.max(axis=1) - scores[np.arange(len(scores)), guesses[0]]
    if behind.max() > tie:
        raise AssertionError(f"{peer} guesses differently for {(behind > tie).sum()} leaks")
    accuracy = float(np.mean(guesses[0] == trial.owners))
    return Comparison(
        f"{attack} attack", peer, target, ours, theirs, details | {"accuracy": accuracy}
    )


def _trees(trial: Trial) -> Integers:
    """Each user's tree holds their distinct positions, and gets all the leaks in one query."""
    profiles, leaks = trial.profiles.traces, trial.leaks
    points, leaked = to_points(profiles.lat, profiles.lon).T, to_points(leaks.lat, leaks.lon).T
    distances: list[Floats] = []
    for own in np.split(points, profiles.starts[1:-1]):
        chords, _ = KDTree(np.unique(own, axis=0)).query(leaked)
        km = 2 * EARTH_RADIUS_KM * np.arcsin(chords / (2 * EARTH_RADIUS_KM))
        distances.append(np.add.reduceat(km, leaks.starts[:-1]) / leaks.lengths)
    return np.argmin(distances, axis=0)


def _bayes(trial: Trial) -> Integers:
    profiles, leaks = trial.profiles.traces, trial.leaks
    places = np.unique(profiles.place)
    column = np.full(max(profiles.place.max(), leaks.place.max()) + 1, len(places))
    column[places] = np.arange(len(places))

    def counts(traces: Traces) -> csr_array:
        cells = traces.user, column[traces.place]
        return csr_array((np.ones(len(traces.place)), cells), shape=(len(traces), len(places) + 1))

    model = MultinomialNB(alpha=ALPHA, fit_prior=False)
    return model.fit(counts(profiles), np.arange(len(profiles))).predict(counts(leaks))
