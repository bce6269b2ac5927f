import numpy as np
import pytest

from placeguard.events import Reaction, Tip
from placeguard.moderation.features import FEATURES
from placeguard.times import HOUR
from tests.tip_classifier.samples import ABUSE, ADVERT, NOON, PRAISE, brief, deletion, tip, verdict


def test_every_tip_gets_a_label_and_only_spam_is_queued(rig):
    praise, advert, abuse = rig.send(tip("a"), tip("b", ADVERT, "bo"), tip("c", ABUSE, "cy"))
    assert praise["time"] == "2023-11-14T22:13:20Z"
    assert (praise["label"], praise["action"], "route" in praise) == ("non_spam", "allow", False)
    assert (advert["label"], advert["action"], advert["route"]) == (
        "local_marketing",
        "review",
        "sales",
    )
    assert (abuse["label"], abuse["action"]) == ("bad_mouthing", "review")
    assert 1 <= len(advert["reasons"]) <= 3
    assert [(r["text"], r["status"]) for r in rig.queue] == [(ADVERT, "open"), (ABUSE, "open")]
    assert rig.metric("tips_total", label="local_marketing", action="review") == 1


def test_a_replay_repeats_the_records_and_changes_nothing(rig):
    events = [tip(str(n), ADVERT if n % 2 else PRAISE, f"user{n % 3}", n) for n in range(60)]
    first, stored = rig.send(*events), rig.stored()
    counted = rig.metric("tips_total", label="local_marketing", action="review")
    assert rig.send(*events[::-1]) == first[::-1]
    assert rig.stored() == stored
    assert len(rig.queued()) == len(set(rig.queued())) == len(rig.queue) // 2
    assert rig.metric("tips_total", label="local_marketing", action="review") == counted >= 30


def test_an_edit_is_judged_again_and_an_older_version_changes_nothing(rig):
    rig.send(tip("t"))
    assert brief(rig.send(tip("t", ADVERT, hour=1), tip("t"))) == [(2, "model", "review")] * 2
    assert brief(rig.send(tip("t", hour=2))) == [(3, "model", "allow")]
    assert (rig.queue[-1]["status"], rig.queued()) == ("closed", [])


def test_a_new_text_under_the_old_time_is_an_edit_that_replays_cannot_undo(rig):
    rig.send(tip("t"), tip("t", ADVERT))
    assert brief(rig.send(tip("t"), tip("t", ADVERT))) == [(2, "model", "review")] * 2


def test_a_deleted_tip_leaves_the_queue_and_its_authors_history(rig):
    rig.send(tip("t", ADVERT))
    assert rig.send(deletion("t"), tip("t", ADVERT)) == []
    assert {key: rig.queue[-1][key] for key in ("revision", "status", "text")} == {
        "revision": 2,
        "status": "closed",
        "text": None,
    }
    assert rig.queued() == []
    assert "windows" not in rig.stored()
    assert b"loans" not in repr(rig.stored()).encode()
    assert brief(rig.send(tip("t", ADVERT, hour=1))) == [(3, "model", "review")]


def test_a_deletion_that_overtakes_its_tip_still_wins(rig):
    assert rig.send(deletion("t")) + rig.send(tip("t", ADVERT), verdict("t", "pollution")) == []
    assert rig.queued() == rig.review.log().items == []


def test_a_tip_with_only_text_is_judged_once(rig):
    assert (
        brief(rig.send(Tip("t", text=ADVERT)) + rig.send(Tip("t", text=ADVERT)))
        == [(1, "model", "review")] * 2
    )


def test_abuse_reports_send_an_allowed_tip_to_review(rig):
    rig.send(tip("t"))
    assert rig.send(Reaction("t", NOON + 1, helpful=4, abuse=2)) == []
    reported = Reaction("t", NOON + 3, abuse=3)
    [label] = rig.send(reported)
    assert (brief([label]), label["reasons"]) == (
        [(2, "model", "review")],
        ["was reported by readers"],
    )
    assert rig.send(Reaction("t", NOON + 2, abuse=0), reported) == [label]
    assert brief(rig.send(Reaction("t", NOON + 4, abuse=0))) == [(3, "model", "allow")]


def test_reports_that_overtake_their_tip_count_but_are_not_recorded_for_training(rig):
    rig.send(Reaction("t", NOON + HOUR, abuse=5))
    assert brief(rig.send(tip("t"))) == [(1, "model", "review")]
    rig.send(verdict("t", "pollution"))
    [row] = rig.review.examples().features.table
    assert np.isnan(row[[feature.name for feature in FEATURES].index("abuse_reports")])


def test_copies_across_accounts_go_to_review(start):
    labels = start(review_at_copies=2).send(*(tip(name, user=name) for name in "abc"))
    assert [labels[0]["action"], labels[2]["action"]] == ["allow", "review"]
    assert labels[2]["reasons"][0] == "other accounts posted much the same text"


def test_workers_share_the_hourly_cap_and_the_rest_go_to_review(start):
    one, other = (start(hide=True, hides_per_hour=3) for _ in range(2))
    tips = [tip(str(n), ADVERT, f"user{n}") for n in range(5)]
    labels = one.send(*tips[:2]) + other.send(*tips[2:])
    assert [label["action"] for label in labels] == ["hide"] * 3 + ["review"] * 2
    assert one.send(*tips) == labels
    assert other.metric("hides_capped_total") == 2
    assert one.send(tip("0", ADVERT + "!", "user0", hour=1))[0]["action"] == "hide"


def test_the_cap_frees_up_as_hides_age(start):
    rig = start(hide=True, hides_per_hour=1)
    rig.send(tip("a", ADVERT))
    key = rig.database.key("hides", "tips")
    rig.database.client.zincrby(key, -HOUR, rig.database.pseudonym("a"))
    assert rig.send(tip("b", ADVERT))[0]["action"] == "hide"


def test_a_share_of_allowed_tips_is_queued_to_measure_misses(start):
    rig = start(sample_share=0.2)
    labels = rig.send(*(tip(str(n), "Great coffee", f"user{n}") for n in range(500)))
    assert {label["action"] for label in labels} == {"allow"}
    assert len(rig.queued()) == pytest.approx(100, abs=30)
    assert all(record["sampled"] for record in rig.queue)
    first, second, *rest = rig.queued()
    rig.send(verdict(first, "pollution"), verdict(second, "non_spam"))
    assert rig.queued() == rest
    assert [rig.metric("sampled_verdicts_total", outcome=o) for o in ("missed", "upheld")] == [1, 1]
