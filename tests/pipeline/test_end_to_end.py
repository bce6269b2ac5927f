"""The three workers as processes on Apache Kafka, fed and read by kafka-python."""

import json
import random
from urllib.parse import quote

import pytest

from placeguard import files
from placeguard.local.processes import Child, free_port
from placeguard.simulation import simulate_city
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic
from placeguard_services.workers import Worker
from tests import programs
from tests.deployment import eventually, get
from tests.pipeline.reference import NYC, REFERENCE, figures
from tests.privacy.census_oracle import expected_figures

BAD = [b"{", b"\xff", b'{"user_id": "u"}', b'{"lat": NaN}', b"\x00\x00\x00\x00\x01avro"]
LEAVER = "someone-who-left"


def start_workers(deployment, region, *workers):
    options = {"regions": [str(region)], "risk": {"attack_on_request": True}}
    return [deployment.start(worker, **options) for worker in workers]


def wait_until_idle(deployment, *workers):
    for worker in workers:
        eventually(lambda w=worker: deployment.caught_up(w, *w.handler().reads))


def last_report(deployment):
    records = deployment.consume(Topic.RISK_REPORTS)
    return records and next(iter(json.loads(records[-1].value)["regions"].values()))


def everything_in_redis(database):
    """Every key, field, member and value, joined."""
    client = database.client
    readers = {
        b"string": lambda key: [client.get(key)],
        b"hash": lambda key: [b" ".join(pair) for pair in client.hgetall(key).items()],
        b"set": client.smembers,
        b"zset": lambda key: client.zrange(key, 0, -1),
        b"list": lambda key: client.lrange(key, 0, -1),
    }
    keys = client.scan_iter(f"{database.prefix}:*", count=1000)
    return b" ".join(part for key in keys for part in (key, *readers[client.type(key)](key)))


def test_gowalla_sent_twice_with_bad_rows_reaches_prometheus_once(deployment, real_data, tmp_path):
    file, workers = "gowalla-nyc.tsv.gz", (Worker.PROFILE_UPDATER, Worker.RISK_WORKER)
    rows = files.read_checkins(real_data / "checkins" / file).rows
    values = 2 * rows.write_ndjson().encode().splitlines() + BAD
    random.Random(0).shuffle(values)
    processes = start_workers(deployment, NYC, *workers)
    Publisher(deployment.settings()).send(Record(Topic.CHECKINS, None, value) for value in values)
    wait_until_idle(deployment, *workers)
    eventually(lambda: (r := last_report(deployment)) and figures(r) == REFERENCE[file])
    assert sorted(r.value for r in deployment.consume(Topic.DEAD_LETTERS)) == sorted(BAD)

    port, config = free_port(), tmp_path / "prometheus.json"
    targets = [{"targets": [f"127.0.0.1:{process.port}" for process in processes]}]
    job = {"job_name": "workers", "scrape_interval": "1s", "static_configs": targets}
    config.write_text(json.dumps({"scrape_configs": [job]}))
    flags = f"--config.file={config}", f"--storage.tsdb.path={tmp_path / 'series'}"
    command = [programs.prometheus(), *flags, f"--web.listen-address=127.0.0.1:{port}"]
    deployment.callback(Child("Prometheus", command, tmp_path / "prometheus.log").kill)

    def scraped():
        query = quote('placeguard_complexity_ratio{region="nyc",model="temporal"}')
        status, page = get(port, f"/api/v1/query?query={query}")
        return status == 200 and json.loads(page)["data"]["result"]

    [series] = eventually(scraped)
    assert float(series["value"][1]) == pytest.approx(
        REFERENCE[file].expected["temporal"], abs=1e-8
    )


def test_erased_user_stays_gone_after_a_full_replay(deployment):
    city = simulate_city(users=60, checkins=3000, tips=10)
    others = city.checkins.to_dicts()
    time, secret = others[-1]["time"], "Call 555-010-9999 now for cheap pills"
    own = [row | {"user_id": LEAVER} for row in others[:50]]
    history = {
        Topic.CHECKINS: others + own + BAD,
        Topic.TIPS: [
            {"tip_id": "tip-of-leaver", "user_id": LEAVER, "time": time, "text": secret},
            {"tip_id": "kept", "user_id": "u1", "time": time, "text": "Good coffee"},
        ],
        Topic.CONTEXT: [
            {"type": "user", "user_id": LEAVER, "time": time, "photos": 3},
            {"type": "follow", "user_id": LEAVER, "followee_id": "u1", "time": time},
            {"type": "follow", "user_id": "u2", "followee_id": LEAVER, "time": time},
            {"type": "reaction", "tip_id": "tip-of-leaver", "abuse": 9, "time": time},
        ],
        Topic.VERDICTS: [
            {"tip_id": "tip-of-leaver", "label": "pollution", "moderator": "m", "time": time + 1}
        ],
    }

    def play():
        for topic, events in history.items():
            deployment.produce(topic, events)
            wait_until_idle(deployment, *Worker)

    def wait_for_risk_of(rows):
        visits = {(row["user_id"], row["place_id"], row["time"]) for row in rows}
        expected = expected_figures(visits, city.region, 11)
        eventually(
            lambda: (r := last_report(deployment)) and figures(r, expected.expected) == expected
        )

    processes = start_workers(deployment, city.region, *Worker)
    play()
    wait_for_risk_of(others + own)
    labels = {record.key for record in deployment.consume(Topic.TIP_LABELS)}
    assert labels == {b"tip-of-leaver", b"kept"}
    held = deployment.command("export", LEAVER).stdout
    assert len(json.loads(held)["checkins"]) == 50
    assert all(part in held for part in (secret, "u2", "photos", "pollution"))
    traces = [trace.encode() for trace in (LEAVER, "tip-of-leaver", "cheap pills")]
    before = everything_in_redis(deployment.database())
    assert all(trace in before for trace in traces)

    deployment.command("erase", LEAVER)
    play()
    wait_for_risk_of(others)
    after = everything_in_redis(deployment.database())
    assert [trace for trace in traces if trace in after] == []
    assert b"Good coffee" in after
    queue = [json.loads(record.value) for record in deployment.consume(Topic.MODERATION_QUEUE)]
    assert (queue[-1]["status"], queue[-1]["text"]) == ("closed", None)

    for process in processes:
        shown = get(process.port, "/metrics")[1]
        assert process.stop() == 0
        shown += process.log.read_text()
        assert [trace for trace in traces if trace.decode() in shown] == []
