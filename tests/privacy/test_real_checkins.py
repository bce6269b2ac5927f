"""The attacks on public research data, against an independent implementation's figures."""

import pytest

from placeguard.files import read_checkins, read_friends
from placeguard.privacy.history import History
from placeguard.privacy.protocol import identifiability
from placeguard.regions import Region

NYC = Region.parse("nyc=40.7128,-74.0060,20,America/New_York")
REFERENCE = {
    ("random", "trajectory"): [0.08, 0.15, 0.15],
    ("random", "multinomial"): [0.12, 0.25, 0.32],
    ("random", "temporal"): [0.10, 0.22, 0.28],
    ("later", "trajectory"): [0.07, 0.08, 0.08],
    ("later", "multinomial"): [0.11, 0.22, 0.29],
    ("later", "temporal"): [0.10, 0.19, 0.24],
}


def test_gowalla_matches_the_reference_and_fused_far_exceeds_it(real_data):
    folder = real_data / "checkins"
    friends = read_friends(folder / "gowalla-nyc-friends.tsv").rows
    history = History.from_frame(read_checkins(folder / "gowalla-nyc.tsv.gz").rows, NYC, friends)
    assert (len(history), len(history.time), len(history.place_ids)) == (2253, 116_005, 19_577)
    found = {
        (split, attack): [one.accuracy for one in by_size.values()]
        for split, by_attack in identifiability(history).estimates.items()
        for attack, by_size in by_attack.items()
    }
    for key, expected in REFERENCE.items():
        assert found[key] == pytest.approx(expected, abs=0.025), key
    assert found["random", "fused"][0] >= 0.35
    assert found["random", "fused"][2] >= 0.85
    assert found["later", "fused"][2] >= 0.40
    for (split, _), accuracies in found.items():
        assert all(a <= b for a, b in zip(accuracies, found[split, "fused"], strict=True))
