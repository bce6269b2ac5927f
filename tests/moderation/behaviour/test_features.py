import math
from collections import Counter

import numpy as np
import pytest

from placeguard.events import Reaction, Tip
from placeguard.moderation.behaviour import centrality
from placeguard.moderation.behaviour.columns import BEHAVIOUR_COLUMNS
from placeguard.moderation.behaviour.social import SocialSnapshot
from placeguard.moderation.features import FEATURES, extract_offline
from tests.moderation.behaviour import oracle
from tests.moderation.behaviour.worlds import random_world


def measured(tips, context=()):
    table = extract_offline(tips, context).table[:, -len(BEHAVIOUR_COLUMNS) :]
    return [
        {f.name: v for f, v in zip(BEHAVIOUR_COLUMNS, row, strict=True) if not math.isnan(v)}
        for row in table.tolist()
    ]


def test_the_papers_sixty_features_are_all_there():
    groups = Counter(feature.group for feature in FEATURES if feature.in_paper)
    assert groups == {"content": 32, "user": 11, "place": 5, "social": 12}


@pytest.mark.parametrize("seed", range(4))
def test_every_feature_matches_its_literal_definition(seed):
    tips, context = random_world(seed)
    rows = measured(tips, context)
    for row, expected in zip(rows, oracle.behaviour(tips, context), strict=True):
        assert row == pytest.approx(expected, rel=1e-5, abs=1e-6)
    never_known = {feature.name for feature in BEHAVIOUR_COLUMNS}.difference(*rows)
    assert never_known == {"helpful_clicks", "abuse_reports"}


def test_a_strangers_first_tip_has_no_context_rather_than_zeros():
    first, bare = measured([Tip("a", "ana", "cafe", 5, "Good"), Tip("b", text="Good")])
    assert first == {"earlier_tips": 0, "tips_at_place": 0, "tips_in_hour": 0, "tips_in_day": 0}
    assert bare == {}


def test_a_tip_with_no_time_takes_no_part_in_bursts():
    tips = [Tip("a", "ana", time=5, text="x"), Tip("b", "ana", text="y")]
    _, undated, dated = measured([*tips, Tip("c", "ana", time=2005, text="z")])
    assert {"tips_in_hour", "seconds_since_tip"}.isdisjoint(undated)
    assert (dated["earlier_tips"], dated["tips_in_hour"], dated["seconds_since_tip"]) == (2, 1, 2)


def test_an_edit_is_not_compared_with_its_earlier_self():
    text = "warm soup and bread in a quiet garden"
    _, edit = measured([Tip("a", "ana", time=1, text=text), Tip("a", "ana", time=2, text=text)])
    assert (edit["earlier_tips"], edit["own_copies"]) == (0, 0)


def test_training_sees_only_the_reactions_that_a_tip_arrived_with():
    context = [Reaction("a", 5, helpful=2), Reaction("a", 6, helpful=9, abuse=9)]
    assert measured([Tip("a", time=5, text="Good")], context) == [{"helpful_clicks": 2}]


def test_sampled_betweenness_is_close_to_the_exact(monkeypatch):
    rng = np.random.default_rng(0)
    follows = (600 * rng.random((4000, 2)) ** 2).astype(np.uint64)
    exact = SocialSnapshot.of(follows).table[:, -1]
    monkeypatch.setattr(centrality, "EDGE_VISITS", 400_000)
    sampled = SocialSnapshot.of(follows).table[:, -1]
    assert 0.9 < np.corrcoef(exact, sampled)[0, 1] < 1 - 1e-6
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.1)
