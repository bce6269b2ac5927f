"""A tip classifier on Quix Streams: character TF-IDF and the paper's forest, in batches.

It computes none of our features. To have the same Redis traffic it sends, as the tips come, the
very commands that our worker sent for them, which is the cheapest way to have it.
"""

import pickle
import sys
from collections import deque
from pathlib import Path

import orjson
from quixstreams.sinks import BatchingSink
from redis import Redis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from benchmarks.peers.quix import application, run_into
from placeguard.settings import load_settings
from placeguard.topics import Topic


class LabelSink(BatchingSink):
    def __init__(self, settings, producer, texts, labels, traffic):
        super().__init__()
        self._settings, self._producer = settings, producer
        self._redis = Redis.from_url(settings.redis.get_secret_value())
        self._traffic, self._seen = deque(traffic), 0
        self._model = make_pipeline(
            TfidfVectorizer(analyzer="char", ngram_range=(2, 4)),
            RandomForestClassifier(275, random_state=0),
        ).fit(texts, labels)

    def write(self, batch):
        tips = [item.value for item in batch]
        self._seen += len(tips)
        while self._traffic and self._traffic[0][0] <= self._seen:
            pipeline = self._redis.pipeline(transaction=False)
            for command in self._traffic.popleft()[1]:
                pipeline.execute_command(*command)
            pipeline.execute(raise_on_error=False)

        classes, name = self._model.classes_.tolist(), self._settings.topic_name
        labels, queue = name(Topic.TIP_LABELS), name(Topic.MODERATION_QUEUE)
        rows = self._model.predict_proba([tip["text"] for tip in tips]).tolist()
        for tip, row in zip(tips, rows, strict=True):
            text, label = tip.pop("text"), classes[row.index(max(row))]
            tip |= {"label": label, "scores": dict(zip(classes, row, strict=True))}
            self._producer.produce(labels, orjson.dumps(tip), tip["tip_id"])
            if label != "non_spam":
                self._producer.produce(queue, orjson.dumps(tip | {"text": text}), tip["tip_id"])
        self._producer.flush()


if __name__ == "__main__":
    settings = load_settings()
    app = application(settings, "tip-classifier")
    sink = LabelSink(settings, app.get_producer(), *pickle.loads(Path(sys.argv[1]).read_bytes()))
    run_into(sink, app, settings, Topic.TIPS)
