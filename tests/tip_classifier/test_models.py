from dataclasses import replace

import pytest

from placeguard.errors import PlaceguardError
from placeguard.moderation.model import Model
from placeguard_services.tip_classifier import handler
from tests.deployment import eventually
from tests.tip_classifier.samples import ADVERT, tip


@pytest.fixture(autouse=True)
def _look_often(monkeypatch):
    monkeypatch.setattr(handler, "_UPKEEP_SECONDS", 0.02)


@pytest.fixture(scope="module")
def lenient():
    """A model that suspects nothing."""
    starter = Model.load()
    return replace(
        starter, wording=replace(starter.wording, bias=starter.wording.bias - 60)
    ).sealed()


def test_a_new_model_is_used_without_a_restart_and_replays_keep_their_labels(
    start, lenient, tmp_path
):
    Model.load().save(tmp_path)
    rig = start(model=tmp_path)
    [before] = rig.send(tip("a", ADVERT))
    lenient.save(tmp_path)
    eventually(lambda: rig.metric("model_info", role="live", model=lenient.name))
    replayed, new = rig.send(tip("a", ADVERT), tip("b", ADVERT + " Soon!", "bo", 100))
    assert (replayed, before["action"]) == (before, "review")
    assert (new["model"], new["action"]) == (lenient.name, "allow")
    assert rig.metric("model_info", role="live", model=before["model"]) is None


def test_the_old_model_stays_while_the_new_one_is_broken(start, lenient, tmp_path):
    starter = Model.load()
    starter.save(tmp_path / "live")
    lenient.save(tmp_path / "new")
    rig = start(model=tmp_path / "live")
    (tmp_path / "new" / "model.json").replace(tmp_path / "live" / "model.json")
    eventually(lambda: rig.metric("model_broken", role="live"))
    assert rig.send(tip("a"))[0]["model"] == starter.name
    lenient.save(tmp_path / "live")
    eventually(lambda: rig.metric("model_broken", role="live") == 0)
    assert rig.send(tip("b"))[0]["model"] == lenient.name


def test_a_broken_folder_stops_the_start(start, tmp_path):
    with pytest.raises(PlaceguardError, match=r"model\.json"):
        start(model=tmp_path)


def test_a_shadow_model_only_counts_where_it_differs(start, lenient, tmp_path):
    lenient.save(tmp_path)
    rig = start(shadow_model=tmp_path)
    tips = [tip("a", ADVERT), tip("b", user="bo"), tip("c", "Good", "cy")]
    assert rig.send(*tips) == rig.send(*tips) == start(store="alone").send(*tips)
    assert [rig.metric("shadow_tips_total", outcome=o) for o in ("agree", "disagree")] == [2, 1]
