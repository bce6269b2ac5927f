"""`classify` beside the stream, and a trained model in the stream."""

import json
import random
import subprocess
import sys

import pytest
from msgspec import structs, to_builtins

import placeguard
from placeguard.events import Reaction
from placeguard.jobs import classify as job
from placeguard.simulation import simulate_city
from tests.tip_classifier.samples import ADVERT, PRAISE


def write(path, rows):
    path.write_text("".join(json.dumps(to_builtins(row)) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model of a simulated city whose spammers write as everybody does."""
    folder = tmp_path_factory.mktemp("trained")
    city = simulate_city(900, 0, 900, seed=1, spam_share=0.3, disguised=True)
    rows = [
        to_builtins(t) | {"label": label} for t, label in zip(city.tips, city.labels, strict=True)
    ]
    placeguard.train(rows, context=city.context, model=folder, learner="svm")
    return folder


def eventful(tips):
    """The tips, with repeats, edits and deletions among them."""
    rng, events = random.Random(0), []
    for tip in tips:
        events.append(tip)
        other = rng.choice(events[-30:])
        edit = structs.replace(other, time=tip.time + 1, text=rng.choice([tip.text, other.text]))
        deletion = structs.replace(other, time=tip.time, deleted=True)
        events += rng.choices([[], [other], [edit], [deletion]], [15, 2, 2, 1])[0]
    return events


@pytest.mark.parametrize(
    ("size", "uses_behaviour"), [(1, True), (13, True), (999, True), (50, False)]
)
def test_the_stream_gives_the_labels_of_classify_at_any_batch_size(
    start, trained, tmp_path, monkeypatch, size, uses_behaviour
):
    monkeypatch.setattr(job, "_BATCH", 100)
    model = trained if uses_behaviour else None
    city = simulate_city(40, 0, 240, seed=2, spam_share=0.4)
    tips = eventful(city.tips)
    files = write(tmp_path / "tips.jsonl", tips), write(tmp_path / "context.jsonl", city.context)
    expected = to_builtins(
        placeguard.classify(files[0], context=files[1], model=model, hide=True).labels
    )

    rig = start(city.context, model=model, hide=True)
    rig.send(*(event for event in city.context if isinstance(event, Reaction)))
    for at in range(0, len(tips), size):
        rig.send(*tips[at : at + size])
    assert rig.labels == expected
    assert {label["action"] for label in expected} >= {"allow", "review"}
    assert max(label["revision"] for label in expected) > 1

    latest = {label["tip_id"]: label for label in expected}
    replayed = rig.send(*tips)
    assert len(replayed) > 200
    assert replayed == [latest[label["tip_id"]] for label in replayed]


def test_a_trained_model_finds_spammers_by_behaviour_alone(start, trained):
    city = simulate_city(900, 0, 1000, seed=3, spam_share=0.3, disguised=True)

    def flagged(rig):
        """The shares of spam and of genuine tips."""
        flags = [label["action"] != "allow" for label in rig.send(*city.tips)]
        spam = [flag for flag, label in zip(flags, city.labels, strict=True) if label != "non_spam"]
        return sum(spam) / len(spam), (sum(flags) - sum(spam)) / (len(flags) - len(spam))

    options = {"model": trained, "spam_rate": 0.3, "review_precision": 0.85}
    found, false_alarms = flagged(start(city.context, **options))
    assert found > 0.7
    assert false_alarms < 0.1
    assert flagged(start(city.context, store="starter"))[0] < 0.1
    assert max(flagged(start(store="no-context", **options))) < 0.15


@pytest.mark.parametrize("group", ["user", "place", "social"])
def test_each_group_of_features_moves_the_trained_models_scores(start, trained, group):
    kinds = {"user": "User", "place": "Place", "social": "Follow"}
    city = simulate_city(100, 0, 100, seed=3, spam_share=0.3, disguised=True)
    partial = [event for event in city.context if type(event).__name__ != kinds[group]]
    whole = start(city.context, model=trained).send(*city.tips)
    without = start(partial, store="partial", model=trained).send(*city.tips)
    moved = [
        abs(a["scores"]["non_spam"] - b["scores"]["non_spam"])
        for a, b in zip(whole, without, strict=True)
    ]
    assert max(moved) > 0.1


def test_the_command_prints_labels_in_order_and_warns_of_bad_rows(tmp_path):
    tips = write(
        tmp_path / "tips.jsonl",
        [{"text": ADVERT}, {"text": PRAISE, "time": "soon"}, {"text": PRAISE}],
    )
    command = [sys.executable, "-m", "placeguard_services", "classify", tips, "--hide"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [json.loads(line)["action"] for line in done.stdout.splitlines()] == ["hide", "allow"]
    assert done.stderr.startswith("warning: ")
