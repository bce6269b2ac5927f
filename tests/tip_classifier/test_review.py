import numpy as np
import pytest

from placeguard import times
from placeguard.errors import PlaceguardError
from placeguard.moderation.features import extract_offline
from placeguard.simulation import simulate_city
from placeguard.store import listings
from tests.deployment import eventually
from tests.tip_classifier.samples import ABUSE, ADVERT, deletion, tip, verdict


def ids(entries):
    return [entry.label.tip_id for entry in entries]


def pages(read, **options):
    page = read(**options)
    items = page.items
    while page.after:
        page = read(after=page.after, **options)
        items = items + page.items
    return items


def test_pages_give_the_whole_queue_once_by_priority(rig):
    rig.send(*simulate_city(100, 0, 600, spam_share=0.5).tips)
    entries = pages(rig.review.queue, limit=17)
    assert len(entries) > 100
    assert sorted(ids(entries)) == sorted(record["tip_id"] for record in rig.queue)
    assert np.diff([entry.judgement.priority for entry in entries]).max() <= 1e-4
    adverts = [entry for entry in entries if entry.label.label == "local_marketing"]
    assert pages(rig.review.queue, label="local_marketing", limit=9) == adverts
    assert rig.review.state().waiting["local_marketing"] == len(adverts)


def test_gauges_show_the_queue_and_its_oldest_tip(rig):
    before = times.now()
    rig.send(tip("a", ADVERT))
    after = times.now()
    rig.send(tip("b", ABUSE), tip("c"), verdict("c", "pollution"))
    eventually(lambda: rig.metric("hidden_tips") == 1)
    eventually(
        lambda: before <= round(1000 * rig.metric("queue_oldest_timestamp_seconds")) <= after
    )
    assert rig.metric("queue_tips", label="bad_mouthing") == 1


def test_two_moderators_are_not_handed_the_same_tip(rig):
    rig.send(*(tip(str(n), ADVERT, f"user{n}") for n in range(40)))
    review = rig.review
    handed = ids(review.next_for(f"m{n}") for n in range(40))
    assert handed == rig.queued()
    assert review.next_for("late") is None
    assert review.lease(handed[5], "late") == "m5"
    review.release("m0")
    assert review.holders(handed[:2]) == [None, "m1"]
    assert ids([review.next_for("m1"), review.next_for("late")]) == [handed[1], handed[0]]


def test_failing_to_take_a_tip_keeps_a_moderators_own(rig):
    rig.send(tip("a", ADVERT), tip("b", ABUSE))
    review = rig.review
    assert (review.lease("a", "one"), review.lease("b", "two")) == ("one", "two")
    assert review.lease("b", "one") == "two"
    assert review.holders(["a", "b"]) == ["one", "two"]


def test_skipping_a_tip_frees_it(rig):
    rig.send(tip("a", ADVERT), tip("b", ABUSE))
    first, second = rig.queued()
    rig.review.next_for("one")
    assert ids([rig.review.next_for("one", skip={first}), rig.review.next_for("two")]) == [
        second,
        first,
    ]


def test_a_campaign_is_the_queued_near_duplicates(rig):
    copies = [tip(f"c{n}", ADVERT.replace("0188", f"01{n:02}"), f"user{n}") for n in range(30)]
    rig.send(*copies, tip("other", ABUSE), tip("short", "fuck you"), tip("same", "FUCK you "))
    rig.send(verdict("c3", "local_marketing"), deletion("c4"))
    found = ids(pages(rig.review.campaign, tip_id="c0", limit=7))
    assert sorted(found) == sorted({copy.tip_id for copy in copies} - {"c3", "c4"})
    assert sorted(ids(rig.review.campaign("short").items)) == ["same", "short"]
    assert rig.review.campaign("unknown").items == []


def test_an_authors_recent_tips_come_newest_first_and_once(rig):
    rig.send(*(tip(f"t{n}", hour=n) for n in range(8)), tip("other", user="bo"))
    rig.send(tip("t6", "Closed now", hour=9), deletion("t7", 7))
    assert ids(rig.review.by_author("ana", 3)) == ["t6", "t5", "t4"]


def test_hidden_tips_can_be_found_and_restored(start):
    rig = start(hide=True)
    rig.send(tip("advert", ADVERT, "bo"), tip("t", "Ótimo café", hour=1), verdict("t", "pollution"))
    assert ids(rig.review.hidden().items) == ["t", "advert"]
    assert ids(rig.review.hidden("ÓTIMO ana").items) == ["t"]
    assert ids(rig.review.hidden(label="local_marketing").items) == ["advert"]
    rig.send(verdict("advert", "non_spam"))
    assert ids(rig.review.hidden().items) == ["t"]


def test_a_search_of_the_log_goes_on_where_its_budget_ended(rig, monkeypatch):
    monkeypatch.setattr(listings, "_SEARCHED_MEMBERS", 20)
    rig.send(*(tip(f"t{n}", f"dish {n % 50}x") for n in range(200)))
    rig.send(*(verdict(f"t{n}", "non_spam", n, "mo" if n % 100 else "mona") for n in range(200)))
    found = pages(rig.review.log, search="37x", limit=3)
    assert [logged.verdict.tip_id for logged in found] == ["t187", "t137", "t87", "t37"]
    assert len(pages(rig.review.log, moderator="mo")) == 198
    assert pages(rig.review.log, label="pollution") == []


def test_a_malformed_page_marker_is_refused(rig):
    with pytest.raises(PlaceguardError, match="earlier page"):
        rig.review.queue(after="nonsense")


def test_examples_have_the_features_that_their_tips_arrived_with(rig):
    tips = [tip(f"t{n}", hour=n) for n in range(5)]
    rig.send(*tips)
    rig.send(verdict("t1", "pollution"), verdict("t2", "pollution"), verdict("t3", "non_spam"))
    rig.send(verdict("t2", None, 9), deletion("t0"))
    examples = rig.review.examples()
    assert (examples.tips, examples.labels) == (tips[1::2], ["pollution", "non_spam"])
    np.testing.assert_array_equal(examples.features.table, extract_offline(tips).table[1::2])
