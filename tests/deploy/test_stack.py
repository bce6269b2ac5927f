"""The Compose demo without containers. It is one test, so that parallel runs start it once."""

import json
import math
import re
import time
from contextlib import closing
from itertools import product
from string import Template

import httpx
import redis
from kafka import KafkaConsumer, KafkaProducer

from placeguard import times
from placeguard_services.workers import Worker
from tests.deploy.files import alerts, dashboards
from tests.deploy.stack import Stack
from tests.deployment import eventually

SPAM = "Cheap watches! Buy now at www.example.com or call +1 212 555 0188 for 50% off"


def test_the_demo_runs_and_feeds_every_panel_and_alert(kafka, tmp_path, subtests):
    with Stack(tmp_path, kafka.address) as stack:
        start(stack)
        with subtests.test("every health check passes"):
            assert all(map(stack.healthy, [*Worker, "console"]))
        with subtests.test("Redis is durable, keeps every key and wants its password"):
            check_redis(stack)
        with subtests.test("the console takes the token from .env, and no stranger"):
            check_console(stack)

        send_what_the_demo_does_not(stack)
        for dashboard in dashboards():
            for title, expression, instant in queries(stack, dashboard):
                with subtests.test(title, expression=expression):
                    assert has_numbers(stack, expression, instant)
        for rule in alerts():
            with subtests.test(rule["alert"]):
                stack.query(rule["expr"])
                selectors = re.findall(r"placeguard_\w+(?:{.*?})?", rule["expr"])
                assert [selector for selector in selectors if not stack.query(selector)] == []

        with subtests.test("alerts follow what happens"):
            check_alerts(stack)


def start(stack):
    stack.start_redis()
    stack.start_prometheus()
    assert not stack.healthy("console")
    stack.run("topics")
    stack.start_demo()
    stack.start("profile-updater", "tip-classifier", "console")
    stack.wait_until_ready("prometheus", "profile-updater", "tip-classifier", "console")
    # Started on an empty store, the risk worker would attack nobody and then rest.
    eventually(lambda: stack.query('placeguard_events_total{topic="checkins"} >= 14000'))
    stack.start("risk-worker")
    stack.wait_until_ready("risk-worker")


def check_redis(stack):
    url = stack.environment("console")["PLACEGUARD_REDIS"]
    with redis.Redis.from_url(url) as client:
        config = client.config_get("append*", "maxmemory-policy", "requirepass")
    assert (config["appendonly"], config["appendfsync"]) == ("yes", "always")
    assert config["maxmemory-policy"] == "noeviction"
    assert len(config["requirepass"]) >= 32


def check_console(stack):
    token = stack.environment("console")["PLACEGUARD_CONSOLE__TOKENS"].rpartition(":")[2]
    address = f"http://127.0.0.1:{stack.ports['console']}"
    with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
        assert client.get("/risk").status_code != 200
        page = client.get("/risk", headers={"Authorization": f"Bearer {token}"})
    assert page.status_code == 200
    assert "simulated" in page.text.lower()


def send_what_the_demo_does_not(stack):
    """A verdict, an erasure and a bad event, and wait until Prometheus has seen them."""
    now = times.now()
    with closing(KafkaProducer(bootstrap_servers=stack.kafka)) as producer:

        def send(topic, **event):
            producer.send(topic, json.dumps(event | {"time": now}).encode()).get(30)

        send("tips", tip_id="advert", user_id="seller", place_id="square", text=SPAM)
        send("checkins", user_id="nowhere")
        send("erasures", user_id="leaver")
        eventually(lambda: stack.query("sum(placeguard_queue_tips) > 0"))
        send("verdicts", tip_id=first_queued(stack), label="non_spam", moderator="admin")
    for counter in ("verdicts", "dead_letters", "erasures"):
        eventually(lambda name=counter: stack.query(f"increase(placeguard_{name}_total[5m]) > 0"))
    eventually(lambda: stack.query("placeguard_identifiability_ratio"), seconds=200)


def first_queued(stack):
    options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 60_000}
    queue = KafkaConsumer("moderation-queue", bootstrap_servers=stack.kafka, **options)
    with closing(queue):
        return next(queue).key.decode()


def queries(stack, dashboard):
    """Each query as Grafana would send it, for every choice of the dashboard's variables."""
    choices = {"__rate_interval": ["5m"], "__range": ["1h"]}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "custom":
            choices[variable["name"]] = variable["query"].split(",")
        elif variable["type"] == "query":
            metric, label = re.fullmatch(
                r"label_values\((\w+), (\w+)\)", variable["query"]
            ).groups()
            choices[variable["name"]] = stack.ask(f"label/{label}/values", **{"match[]": metric})
    assert all(choices.values())
    chosen = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    for panel in dashboard["panels"]:
        if panel["type"] not in ("row", "text"):
            assert panel["targets"]
            for target in panel["targets"]:
                for expression in {Template(target["expr"]).substitute(c) for c in chosen}:
                    yield panel["title"], expression, target.get("instant")


def has_numbers(stack, expression, instant):
    if instant:
        points = [series["value"] for series in stack.query(expression)]
    else:
        now = time.time()
        answer = stack.ask("query_range", query=expression, start=now - 60, end=now, step=5)
        points = [point for series in answer["result"] for point in series["values"]]
    return any(math.isfinite(float(value)) for _, value in points)


def check_alerts(stack):
    def raised(name):
        return [
            a["labels"] for a in stack.ask("alerts")["alerts"] if a["labels"]["alertname"] == name
        ]

    [letters] = eventually(lambda: raised("PlaceguardDeadLetters"))
    assert (letters["worker"], letters["reason"]) == ("profile-updater", "missing_field")
    assert not raised("PlaceguardWorkerDown")
    assert stack.stop("tip-classifier") == 0
    [down] = eventually(lambda: raised("PlaceguardWorkerDown"))
    assert down["worker"] == "tip-classifier"

    rules = [rule for group in stack.ask("rules")["groups"] for rule in group["rules"]]
    assert [rule["health"] for rule in rules] == ["ok"] * len(alerts())
