"""A simulated platform with field names of its own: 40 users' visits, and two reviews."""

import json
import os
import random
import time

from kafka import KafkaProducer

producer = KafkaProducer(bootstrap_servers=os.environ.get("PLACEGUARD_KAFKA", "127.0.0.1:9092"))
now, rng = int(time.time()), random.Random(0)


def send(topic, user, **fields):
    producer.send(topic, json.dumps({"actor": {"id": user}, **fields}).encode(), str(user).encode())


venues = [
    {"id": f"v{number}", "geo": [rng.gauss(-73.98, 0.02), rng.gauss(40.75, 0.02)]}
    for number in range(60)
]
for user in range(40):
    haunts = rng.sample(venues, 8)
    for hours_ago in rng.sample(range(2000), 30):
        send("app.visits", user, venue=rng.choice(haunts), at=now - 3600 * hours_ago)

send("app.reviews", 17, id="r1", venue=venues[4], at=now, body="Good coffee, slow service")
send("app.reviews", 23, id="r2", venue=venues[4], at=now, body="Cheap loans! Call 212-555-0147 now")
producer.close()
