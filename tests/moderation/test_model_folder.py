import json
from dataclasses import replace

import numpy as np
import pytest

from placeguard.errors import PlaceguardError
from placeguard.moderation.features import Features
from placeguard.moderation.fitting import fit_model
from placeguard.moderation.model import Model
from placeguard.moderation.text import read_texts
from starter.data import corpus


@pytest.fixture(scope="module")
def tips():
    rows = corpus()[::30]
    return Features.join(read_texts([row.text for row in rows])), [row.label for row in rows]


@pytest.fixture(scope="module")
def model(tips):
    return fit_model(*tips, base=Model.load(), notes={"Use": "For tests."})


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path)
    return tmp_path


def weights(folder):
    [path] = folder.glob("*.npz")
    return path


def edit_card(folder, **changes):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | changes))


def test_a_saved_model_scores_exactly_as_it_did(model, folder, tips):
    loaded = Model.load(folder)
    assert loaded.name == model.name == Model.name_in(folder)
    assert np.array_equal(loaded.scores(tips[0]), model.scores(tips[0]))
    card = (folder / "MODEL_CARD.md").read_text()
    assert card.startswith(f"# {model.name}\n")
    assert "## Use\n\nFor tests." in card


def test_a_changed_model_has_a_new_name_and_leaves_no_old_weights(model, folder):
    old = weights(folder)
    replace(model, wording=replace(model.wording, bias=model.wording.bias + 1)).save(folder)
    assert Model.load(folder).name != model.name
    assert weights(folder) != old
    assert len(list(folder.iterdir())) == 3


def test_a_pickle_among_the_weights_is_refused_and_not_run(folder):
    class Marker:
        def __reduce__(self):
            return (folder / "unpickled").touch, ()

    np.savez(weights(folder), bias=np.array([Marker()]))
    with pytest.raises(PlaceguardError, match="cannot be read"):
        Model.load(folder)
    assert not (folder / "unpickled").exists()


FAULTS = {
    "no card": (lambda f: (f / "model.json").unlink(), r"cannot read .*model\.json"),
    "card not JSON": (lambda f: (f / "model.json").write_text("{"), r"broken \(model\.json"),
    "another format": (lambda f: edit_card(f, format=99), "has format 99.*train it again"),
    "edited card": (lambda f: edit_card(f, name="other"), "do not match their digest"),
    "no weights": (lambda f: weights(f).unlink(), "cannot be read"),
    "empty weights": (lambda f: weights(f).write_bytes(b""), "cannot be read"),
    "half copied": (
        lambda f: weights(f).write_bytes(weights(f).read_bytes()[:5000]),
        "cannot be read",
    ),
    "other weights": (lambda f: np.savez(weights(f), bias=np.zeros(3)), "do not match"),
}


@pytest.mark.parametrize(("spoil", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_broken_folder_is_refused_with_its_cause(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(PlaceguardError, match=cause):
        Model.load(folder)


@pytest.mark.parametrize("bias", [np.zeros(2), np.full(3, np.nan)])
def test_malformed_weights_are_refused_though_their_digest_is_right(model, tmp_path, bias):
    replace(model, wording=replace(model.wording, bias=bias)).save(tmp_path)
    with pytest.raises(PlaceguardError, match="bias is missing or malformed"):
        Model.load(tmp_path)


def test_a_folder_that_cannot_be_made_is_named(model, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PlaceguardError, match=r"cannot write the model to .*file"):
        model.save(tmp_path / "file" / "model")


def test_too_few_labels_are_refused(tips):
    with pytest.raises(PlaceguardError, match="at least 3 spam"):
        fit_model(tips[0], ["non_spam"] * len(tips[0]))
