import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from placeguard.events import Erasure, Tip
from placeguard.stream.engine import KafkaOutageError
from placeguard.topics import Topic
from placeguard_services.console import reading
from tests.console.samples import ABUSE, HONEST, MARKUP, TIME, abusive, campaign


def decide(client, tip_id, label, **more):
    return client.post("/api/decisions", json={"tip_id": tip_id, "label": label, **more})


def take(client, **query):
    review = client.post("/api/queue/next", params=query).json()
    return review and review["tip"]["tip_id"]


def standing(client, tip_id):
    tip = client.get(f"/api/tip?id={tip_id}").json()["tip"]
    return tip["source"], tip["label"], tip["action"]


def test_the_queue_is_by_priority_and_can_be_filtered(console):
    console.rig.send(*campaign(2), abusive(), Tip("fine", "u", "p1", TIME, HONEST))
    client = console.api("first")
    tips = client.get("/api/queue").json()["tips"]
    priorities = [tip["judgement"]["priority"] for tip in tips]
    assert (len(tips), priorities) == (3, sorted(priorities, reverse=True))
    assert take(client) == take(client) == "rude"
    assert take(client, label="local_marketing").startswith("copy-")
    assert client.get("/api/backlog").json()["labels"]["local_marketing"] == 2


def test_a_decision_reaches_kafka_and_leaves_the_queue_with_no_worker(console, topics):
    console.rig.send(abusive("published"))
    client = console.api("first")
    assert decide(client, "published", "bad_mouthing").json() == {"tip_ids": ["published"]}
    [verdict] = [
        json.loads(r.value) for r in topics.consume(Topic.VERDICTS) if r.key == b"published"
    ]
    assert (verdict["moderator"], verdict["action"]) == ("first", "hide")
    assert take(client) is None


def test_when_kafka_fails_nothing_is_stored_and_undo_is_kept(console, monkeypatch):
    def fail(_):
        raise KafkaOutageError("cannot deliver")

    console.rig.send(abusive(), *campaign(1))
    client = console.api("first")
    decide(client, "copy-0", "pollution")
    with monkeypatch.context() as patch:
        patch.setattr(console.backend, "publish", fail)
        assert decide(client, "rude", "non_spam").status_code == 503
        assert client.post("/api/decisions/undo").status_code == 503
    assert console.rig.queued() == ["rude"]
    assert client.post("/api/decisions/undo").json() == {"tip_ids": ["copy-0"]}


def test_moderators_who_work_at_once_decide_each_tip_once(console):
    console.rig.send(*campaign(20))

    def work(client):
        decided = []
        while tip_id := take(client):
            decided += decide(client, tip_id, "local_marketing").json()["tip_ids"]
        return decided

    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(work, map(console.api, ["first", "second", "everyone"])))
    assert sorted(tip for share in shares for tip in share) == sorted(
        t.tip_id for t in campaign(20)
    )


def test_copies_of_a_tip_in_hand_go_to_others_last(console):
    console.rig.send(*(abusive(f"rude-{n}") for n in range(3)), *campaign(1))
    first, second, third = map(take, map(console.api, ["first", "second", "everyone"]))
    assert second == "copy-0"
    assert first != third
    assert {first, third} < {"rude-0", "rude-1", "rude-2"}


def test_two_sign_ins_with_one_token_get_different_tips(console):
    console.rig.send(abusive(), *campaign(1))
    pages = [console.browser("first")[0].get("/queue").text for _ in range(2)]
    assert [re.search(r"/decide\?id=([\w-]+)", page)[1] for page in pages] == ["rude", "copy-0"]


def test_a_skipped_campaign_goes_to_another_moderator(console):
    console.rig.send(*campaign(3))
    first = console.api("first")
    first.post("/api/queue/skip", json={"tip_id": take(first)})
    assert take(first) is None
    assert take(console.api("second"))


def test_a_tip_that_changed_since_it_was_seen_is_not_decided(console):
    console.rig.send(abusive())
    first, second = console.api("first"), console.api("second")
    seen = first.get("/api/tip?id=rude").json()["tip"]["version"]
    console.rig.send(abusive(text=ABUSE + " Scum.", time=TIME + 1))
    assert decide(first, "rude", "non_spam", version=seen).status_code == 409
    seen = first.get("/api/tip?id=rude").json()["tip"]["version"]
    assert decide(second, "rude", "bad_mouthing", version=seen).status_code == 200
    assert "second has already" in decide(first, "rude", "non_spam", version=seen).json()["error"]


def test_a_campaign_covers_all_copies_but_those_left_out_or_queued_later(console):
    console.rig.send(*campaign(130), abusive())
    client = console.api("first")
    copies = client.get("/api/tip?id=copy-0").json()["copies"]
    assert (len(copies["tips"]), copies["more"]) == (reading.SHOWN_COPIES, True)
    console.rig.send(*campaign(1, first=130))
    scope = {"as_of": copies["as_of"], "leave_out": ["copy-7"]}
    decided = decide(client, "copy-0", "local_marketing", campaign=scope).json()["tip_ids"]
    assert len(decided) == 129
    assert set(console.rig.queued()) == {"rude", "copy-7", "copy-130"}
    assert client.post("/api/decisions/undo").json()["tip_ids"] == decided
    assert len(console.rig.queued()) == 132


def test_undo_goes_back_step_by_step(console):
    console.rig.send(abusive())
    client, states = console.api("first"), []
    for label in ("pollution", "non_spam", "bad_mouthing"):
        states.append(standing(client, "rude"))
        decide(client, "rude", label)
    for state in reversed(states):
        client.post("/api/decisions/undo")
        assert standing(client, "rude") == state
    assert take(client) == "rude"
    assert client.post("/api/decisions/undo").status_code == 409


def test_undo_leaves_a_later_verdict_of_another_moderator(console):
    console.rig.send(abusive())
    first = console.api("first")
    decide(first, "rude", "non_spam")
    decide(console.api("second"), "rude", "bad_mouthing")
    assert first.post("/api/decisions/undo").status_code == 409
    assert standing(first, "rude") == ("moderator", "bad_mouthing", "hide")


def test_a_hidden_tip_can_be_found_and_restored(console):
    console.rig.send(abusive(), *campaign(1))
    client = console.api("first")
    decide(client, "rude", "bad_mouthing")
    decide(client, "copy-0", "local_marketing")
    assert [tip["tip_id"] for tip in client.get("/api/hidden?q=THIEF").json()["tips"]] == ["rude"]
    decide(client, "rude", "non_spam")
    assert [tip["tip_id"] for tip in client.get("/api/hidden").json()["tips"]] == ["copy-0"]


def test_the_log_is_searched_and_paged(console):
    console.rig.send(*campaign(5))
    for n, name in enumerate(["first", "second", "first", "first", "first"]):
        decide(console.api(name), f"copy-{n}", "pollution")
    client, found, after = console.api("second"), [], ""
    while after is not None:
        page = client.get(f"/api/decisions?moderator=first&limit=3&after={after}").json()
        found, after = found + [d["tip"]["tip_id"] for d in page["decisions"]], page["after"]
    assert found == ["copy-4", "copy-3", "copy-2", "copy-0"]


def test_the_export_is_whole_and_runs_no_formula(console, monkeypatch):
    monkeypatch.setattr(reading, "_EXPORT_PAGE", 2)
    texts = ["=1+1", "@SUM(A1)", 'café, "quoted"\nand on', "-2", "plain"]
    console.rig.send(*(Tip(f"t{n}", "u", "p", TIME, text) for n, text in enumerate(texts)))
    client = console.api("first")
    for n in range(len(texts)):
        decide(client, f"t{n}", "pollution")
    export = client.get("/api/decisions.csv").content
    assert export.startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(io.StringIO(export.decode("utf-8-sig"), newline=""))
    assert [row["text"] for row in rows] == ["plain", "'-2", texts[2], "'@SUM(A1)", "'=1+1"]


def test_odd_ids_and_markup_stay_text_on_every_page(console):
    odd = 'a/b?c=d&e#f "<b>\n%41'
    console.rig.send(Tip(odd, "<b>user", "<b>place", None, MARKUP))
    client, csrf = console.browser("first")
    pages = [client.get("/queue")]
    tip = client.get(f"/api/tip?id={quote(odd, safe='')}").json()["tip"]
    form = {"csrf": csrf, "label": "pollution", "version": tip["version"], "back": "/hidden"}
    action = re.search(r'action="(/decide[^"]+)"', pages[0].text)[1]
    pages.append(client.post(action, data=form, follow_redirects=True))
    pages += [client.get("/log", params={"q": "<img"}), client.get("/tip", params={"id": odd})]
    for page in pages:
        assert "&lt;img src=x" in page.text
        assert not re.search("<b>|<img src=x|<script>", page.text)


def test_erasure_leaves_no_id_or_text_at_a_desk(console):
    console.rig.send(abusive("rude-one"), abusive("rude-two"), abusive("rude-three"))
    client = console.api("first")
    decide(client, take(client), "pollution")
    client.post("/api/queue/skip", json={"tip_id": take(client)})
    console.rig.data.erase(Erasure("grump", TIME))
    console.rig.data.tips.delivered()
    redis, keys = console.database.client, console.rig.keys()
    redis.config_set("rdbcompression", "no")
    stored = b"".join(key + redis.dump(key) for key in keys)
    assert not re.search(b"rude-|grump|pathetic", stored)
    assert client.get("/api/decisions").json()["decisions"] == []
    assert client.post("/api/decisions/undo").status_code == 409


def test_classifying_gives_the_streams_label_and_stores_nothing(console):
    console.rig.send(*campaign(4))
    [tip], before = campaign(1, first=4), console.rig.stored()
    body = {"tip_id": tip.tip_id, "user_id": tip.user_id, "place_id": "p1", "text": tip.text}
    label = console.api("platform").post("/api/classify", json=body | {"time": tip.time}).json()
    assert console.rig.stored() == before
    assert [label] == console.rig.send(tip)


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (b"{}", 422, "text: Field required"),
        (b"{", 422, "JSON"),
        (b'{"text": "\\ud800"}', 422, "text"),
        (json.dumps({"text": "a" * 20_001}), 422, "at most 20000"),
        (json.dumps({"text": "a", "time": "soon"}), 422, "time"),
        (b" " * 300_000, 413, "Too Large"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_refused_in_one_line(console, content, status, message):
    headers = {"content-type": "application/json"}
    response = console.api("platform").post("/api/classify", content=content, headers=headers)
    assert response.status_code == status
    assert message in response.text


def test_the_openapi_document_describes_all_that_it_refers_to(console):
    response = console.api("platform").get("/api/openapi.json")
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', response.text))
    assert (
        {"Review", "RiskReport", "NewTip"}
        <= referred
        <= {*response.json()["components"]["schemas"]}
    )
