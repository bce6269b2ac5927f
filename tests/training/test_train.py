import numpy as np
import pytest
from prometheus_client import CollectorRegistry
from typer.testing import CliRunner

import placeguard
from placeguard import PlaceguardError
from placeguard.events import Tip, User, Verdict
from placeguard.files import DEFAULT_LAYOUT
from placeguard.jobs.examples import gather
from placeguard.moderation.model import Model
from placeguard.moderation.text import Lexicons
from placeguard.store.context import ContextStore
from placeguard.store.database import Database
from placeguard.stream.handler import Resources
from placeguard.times import HOUR, now
from placeguard.topics import Topic
from placeguard_services.cli import build_app
from placeguard_services.tip_classifier.handler import TipClassifier

TEXTS = "Good coffee", "Lovely terrace", "Try the soup", "Busy at noon", "Friendly staff"
START = now() - 1000 * HOUR


def tips(users):
    """One tip from each user. All write alike, and the odd ones are spammers."""
    return [
        {
            "tip_id": f"t{user}",
            "user_id": f"u{user}",
            "place_id": "p",
            "time": START + user * HOUR,
            "text": TEXTS[user % 5],
            "label": ("non_spam", "local_marketing")[user % 2],
        }
        for user in users
    ]


def totals(users):
    return [
        {"type": "user", "user_id": f"u{u}", "time": START, "photos": u % 7 + 50 * (u % 2)}
        for u in users
    ]


def examples_of(path, verdicts=None):
    return gather(path, None, verdicts, (), Lexicons.load(None), DEFAULT_LAYOUT)


def column(examples, name):
    return examples.table[:, examples.names.index(name)].tolist()


def test_a_trained_model_finds_new_spammers_by_their_context(write_lines, tmp_path):
    labelled, model = write_lines(tips(range(120))), tmp_path / "models" / "new"
    context = write_lines(totals(range(140)), "context.jsonl")
    arguments = ["train", labelled, "--context", context, "--model", model, "--learner", "forest"]
    result = CliRunner().invoke(build_app(), list(map(str, arguments)))
    assert f"Wrote {Model.name_in(model)}" in result.stdout
    assert "no tip is labelled pollution" in result.stderr
    assert "no tip is labelled pollution" in (model / "MODEL_CARD.md").read_text("utf-8")

    unseen = tips(range(120, 140))
    found = placeguard.classify(write_lines(unseen, "new.jsonl"), context=context, model=model)
    assert [label.label for label in found.labels] == [tip["label"] for tip in unseen]
    assert "photos" in found.labels[1].reasons[0]


def test_a_stranger_is_not_suspect_although_only_spammers_lacked_context(tmp_path):
    labelled = tips(range(200))
    everyone = [{"type": "place", "place_id": "p", "time": START, "rating": 4}]
    context = everyone + totals(range(0, 200, 2))
    placeguard.train(labelled, context=context, model=tmp_path, learner="forest")
    strangers = [tip | {"place_id": "new"} for tip in tips(range(200, 220))]
    for unknown in (strangers, list(TEXTS)):
        found = placeguard.classify(unknown, model=tmp_path).labels
        assert {label.action for label in found} == {"allow"}


def test_the_same_input_gives_the_same_model_and_without_hides_a_feature(write_lines, tmp_path):
    labelled, context = write_lines(tips(range(60))), write_lines(totals(range(60)), "c.jsonl")
    first, again, blind = (
        placeguard.train(labelled, context=context, model=tmp_path / "m", without=without)
        for without in ((), (), ["user_photos"])
    )
    assert first.model.name == again.model.name
    assert first.recall > 0.6 > 0.3 > blind.recall
    assert Model.name_in(tmp_path / "m") == blind.model.name


def test_verdicts_come_with_the_features_that_their_tips_arrived_with(
    make_settings, redis_server, write_lines, tmp_path
):
    settings = make_settings(redis_shards=2)
    database, labelled = Database.open(settings), tips(range(20))
    worker = TipClassifier(Resources(settings, database, CollectorRegistry(), {}))
    ContextStore(database).apply([User(f"u{user}", START, photos=user) for user in range(20)])
    posted = [Tip(*list(tip.values())[:5]) for tip in labelled]
    verdicts = [Verdict(tip["tip_id"], tip["label"], "moderator", now()) for tip in labelled[:18]]
    worker.handle({Topic.TIPS: posted, Topic.CONTEXT: [], Topic.VERDICTS: verdicts})
    worker.close()
    ContextStore(database).apply([User(f"u{user}", now(), photos=999) for user in range(20)])

    assert column(examples_of(None, database), "user_photos") == list(range(18))
    overruled = write_lines([tip | {"label": "pollution"} for tip in labelled[16:]])
    counts = examples_of(overruled, database).counts()
    assert counts == {"non_spam": 9, "local_marketing": 9, "pollution": 2}

    arguments = ["train", "--verdicts", "--learner", "svm", "--model", str(tmp_path / "m")]
    environment = {
        "PLACEGUARD_REDIS": redis_server.url,
        "PLACEGUARD_REDIS_PREFIX": settings.redis_prefix,
        "PLACEGUARD_REDIS_SHARDS": "2",
        "PLACEGUARD_ERASURE_KEY": "a key that only tests use",
    }
    result = CliRunner().invoke(build_app(), arguments, env=environment)
    assert "from 9 non_spam, 9 local_marketing" in result.stdout, result.exception


def test_history_follows_time_and_not_the_order_of_the_file(write_lines):
    ordered = [tip | {"user_id": f"u{row % 6}"} for row, tip in enumerate(tips(range(24)))]
    expected = examples_of(write_lines(ordered))
    found = examples_of(write_lines(sorted(ordered, key=lambda tip: (tip["label"], -tip["time"]))))
    np.testing.assert_array_equal(found.table, expected.table)
    assert column(found, "earlier_tips")[-1] == 3


def test_spam_whose_text_was_replaced_gets_one_warning():
    rows = [t if t["label"] == "non_spam" else t | {"text": "REMOVED"} for t in tips(range(120))]
    (warning,) = examples_of(rows).warnings
    assert warning.startswith("the text all but gives the label away, by words,")


def test_a_repeated_tip_counts_once_with_its_last_label(write_lines):
    rows = tips(range(20))
    examples = examples_of(write_lines([*rows, rows[1], rows[0] | {"label": "pollution"}]))
    assert examples.counts() == {"non_spam": 9, "local_marketing": 10, "pollution": 1}


def test_an_unknown_label_is_reported_with_the_known_ones(write_lines):
    rows = tips(range(20))
    examples = examples_of(write_lines([*rows[1:], rows[0] | {"label": "rubbish"}]))
    assert sum(examples.counts().values()) == 19
    assert any("bad_mouthing" in warning for warning in examples.warnings)
    with pytest.raises(PlaceguardError, match="bad_mouthing"):
        examples_of(write_lines([tip | {"label": "rubbish"} for tip in rows]))
    with pytest.raises(PlaceguardError, match=r"one label.*10 left out.*bad_mouthing"):
        examples_of(write_lines(rows[::2] + [tip | {"label": "spam"} for tip in rows[1::2]]))


def test_what_cannot_be_trained_is_refused_and_writes_nothing(table, write_lines, tmp_path):
    model = tmp_path / "model"
    only_spam = [tip | {"label": "pollution"} for tip in tips(range(0, 20, 2))]
    for labelled, folder, message in [
        (None, model, "nothing to learn from"),
        (table, model, "a feature table has no text"),
        (write_lines(tips(range(4)), "few.jsonl"), model, "too few labelled tips"),
        (write_lines(only_spam + tips(range(1, 20, 2))), model, "non_spam"),
        (write_lines(tips(range(20)), "good.jsonl"), table / "model", "cannot write the model"),
    ]:
        with pytest.raises(PlaceguardError, match=message):
            placeguard.train(labelled, model=folder)
    assert not model.exists()
