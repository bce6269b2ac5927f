"""The commands that use an operator's servers, and what they say when something is wrong."""

import json
import socket
import subprocess
import sys

import pytest

from placeguard.local.processes import free_port
from placeguard.topics import Topic
from tests.deployment import eventually


def refusal(deployment, *arguments, **options):
    result = deployment.command(*arguments, check=False, **options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr


def test_mistyped_topic_is_named_and_not_created(deployment):
    topics = deployment.options["topics"] | {"checkins": "chekcins"}
    assert "no topic chekcins" in refusal(deployment, "worker", "profile-updater", topics=topics)
    assert "chekcins" in deployment.command("topics", topics=topics).stdout.split(" created")[0]


def test_busy_port_gets_one_line(deployment):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f":{port}" in refusal(deployment, "worker", "profile-updater", "--port", port)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["send", "--tips", "absent.csv"], "absent.csv"),
        (["topics", "--kafka", f"127.0.0.1:{free_port()}"], "Connection refused"),
        (["export", "u", "--redis", f"redis://127.0.0.1:{free_port()}"], "Connection refused"),
        (["worker", "risk-worker", "--engine", "flink"], "worker.engine"),
        (["erase", "u"], "holds no Placeguard data"),
    ],
    ids=["file", "kafka", "redis", "setting", "store"],
)
def test_mistake_gets_one_line_that_names_it(deployment, arguments, cause):
    assert cause in refusal(deployment, *arguments)


def test_dead_letters_are_listed_and_replayed_once_their_field_is_mapped(deployment):
    visit = {"who": {"id": 7}, "place_id": "p", "time": 1_700_000_000, "lat": 1, "lon": 2}
    deployment.produce(Topic.CHECKINS, [visit, b"{"], partition=0)
    unmapped = deployment.start("profile-updater")
    eventually(lambda: deployment.committed("profile-updater", Topic.CHECKINS) == 2)
    assert unmapped.stop() == 0
    listed = deployment.command("dead-letters", "list").stdout.splitlines()
    reasons = sorted((letter["offset"], letter["reason"]) for letter in map(json.loads, listed))
    assert reasons == [(0, "missing_field"), (1, "invalid_json")]

    fields = {"checkins": {"user_id": "who.id"}}
    deployment.start("profile-updater", fields=fields)
    assert "Replayed 1 " in deployment.command("dead-letters", "replay", fields=fields).stdout
    eventually(lambda: deployment.committed("profile-updater", Topic.CHECKINS) == 3)
    assert len(json.loads(deployment.command("export", "7").stdout)["checkins"]) == 1


def test_help_imports_no_heavy_library():
    script = "import sys; from placeguard_services import cli; cli.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "polars", "pydantic", "redis", "confluent_kafka"} & set(loaded)
