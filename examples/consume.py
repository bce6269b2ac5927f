"""Print each label, and stop once there is a risk report with the attacks' results."""

import json
import os

from kafka import KafkaConsumer

consumer = KafkaConsumer(
    "tip-labels",
    "risk-reports",
    bootstrap_servers=os.environ.get("PLACEGUARD_KAFKA", "127.0.0.1:9092"),
    auto_offset_reset="earliest",
)
revisions, risks = {}, {}


def read_label(label):
    # Records may repeat, and the highest revision of a tip wins.
    if label["revision"] > revisions.get(label["tip_id"], 0):
        revisions[label["tip_id"]] = label["revision"]
        print(label["tip_id"], label["label"], label["action"], *label["reasons"], sep=" | ")


def read_report(report):
    for name, region in report["regions"].items():
        attacks = region["identifiability"].get("later")
        if attacks and attacks["fused"]["10"]["trials"]:
            risks[name] = attacks["fused"]["10"]["accuracy"]


while (batches := consumer.poll(1000)) or not (revisions and risks):
    for partition, records in batches.items():
        for record in records:
            read = read_label if partition.topic == "tip-labels" else read_report
            read(json.loads(record.value))

for name, accuracy in risks.items():
    print(f"In {name}, ten check-ins leaked later would identify {accuracy:.0%} of users")
