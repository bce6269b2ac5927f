from itertools import permutations

from placeguard.events import Reaction, Tip
from tests.tip_classifier.samples import ADVERT, NOON, brief, tip, verdict


def test_a_verdict_corrects_the_label_and_closes_the_tip(rig):
    rig.send(tip("t", ADVERT))
    [label] = rig.send(verdict("t", "non_spam"))
    assert (label["label"], "route" in label) == ("non_spam", False)
    assert brief([label]) == [(2, "moderator", "allow")]
    assert (rig.queue[-1]["status"], rig.queued()) == ("closed", [])


def test_an_allowed_tip_can_be_corrected_too(rig):
    rig.send(tip("t"))
    assert brief(rig.send(verdict("t", "pollution"))) == [(2, "moderator", "hide")]
    assert (rig.queue, rig.metric("verdicts_total", outcome="missed")) == ([], 1)


def test_a_repeat_counts_once(rig):
    rig.send(tip("t", ADVERT))
    labels = rig.send(*[verdict("t", "non_spam")] * 2) + rig.send(verdict("t", "non_spam"))
    assert brief(labels) == [(2, "moderator", "allow")] * 3
    assert len(rig.review.log().items) == rig.metric("verdicts_total", outcome="overturned") == 1


def test_the_latest_verdict_wins_in_any_order_even_ahead_of_its_tip(rig):
    for number, order in enumerate(permutations(range(4))):
        name = f"t{number}"
        events = [
            tip(name, ADVERT),
            verdict(name, "pollution", 1),
            verdict(name, None, 2),
            verdict(name, "non_spam", 3),
        ]
        labels = [label for index in order for label in rig.send(events[index])]
        assert max(labels, key=lambda label: label["revision"]) == labels[-1]
        assert (labels[-1]["label"], labels[-1]["source"]) == ("non_spam", "moderator")
    assert rig.queued() == []


def test_a_flagged_tip_whose_verdict_came_first_is_closed_at_once(rig):
    rig.send(verdict("t", "non_spam"))
    rig.send(tip("t", ADVERT))
    assert [record["status"] for record in rig.queue] == ["closed"]
    rig.send(Tip("t", deleted=True))
    assert [record["text"] for record in rig.queue] == [ADVERT, None]


def test_a_withdrawal_brings_back_the_models_label_and_reopens_the_tip(rig):
    [original] = rig.send(tip("t", ADVERT))
    rig.send(verdict("t", "non_spam"))
    assert rig.send(verdict("t", None, 2)) == [original | {"revision": 3}]
    assert rig.queued() == ["t"]
    assert [logged.verdict.label for logged in rig.review.log().items] == [None, "non_spam"]


def test_a_verdict_stands_until_the_text_changes(rig):
    rig.send(tip("t", ADVERT), verdict("t", "non_spam", 5))
    rig.send(Reaction("t", NOON, abuse=9))
    assert rig.send(tip("t", ADVERT, hour=1))[0]["source"] == "moderator"
    # The edit is dated before the verdict, and yet the moderator never saw it.
    assert rig.send(tip("t", ADVERT + " Hurry!", hour=2))[0]["action"] == "review"
    assert rig.send(verdict("t", "non_spam", 5))[0]["source"] == "model"


def test_a_verdict_that_the_console_recorded_first_is_still_announced_and_counted(rig):
    rig.send(tip("t", ADVERT))
    decided = rig.review.tip("t").verdict("local_marketing", None, "mo")
    rig.review.record([decided])
    assert rig.queued() == []
    assert brief(rig.send(decided) + rig.send(decided)) == [(2, "moderator", "hide")] * 2
    assert rig.queue[-1]["status"] == "closed"
    assert rig.metric("verdicts_total", outcome="upheld") == 1


def test_a_new_verdict_beats_one_from_a_clock_that_ran_ahead(rig):
    rig.send(tip("t", ADVERT), verdict("t", "pollution", hour=10**6))
    [label] = rig.send(rig.review.tip("t").verdict("non_spam", None, "mo"))
    assert label["label"] == "non_spam"


def test_a_tip_keeps_its_latest_hundred_verdicts_and_replays_count_none_again(rig):
    verdicts = [verdict("t", "non_spam", hour) for hour in range(120)]
    rig.send(tip("t", ADVERT), *verdicts)
    assert rig.send(*verdicts)[-1]["revision"] == 121
    assert [logged.verdict for logged in rig.review.log(limit=200).items] == verdicts[:19:-1]
    assert rig.metric("verdicts_total", outcome="overturned") == 120
