"""`classify` on text alone, from a JSON Lines file to encoded labels, beside scikit-learn."""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.measure import Comparison, Figure, measure
from placeguard.jobs.classify import classify
from starter.data import corpus

TIPS = 40_000
BATCH = 2000
SPAM_RATE = 0.05


def write_tips(path: Path, count: int) -> None:
    """Two model-labelled tips make each text, which is then as long as a real one, and distinct."""
    chance, rows = random.Random(0), corpus()
    spam = [row.text for row in rows if row.label != "non_spam"]
    genuine = [row.text for row in rows if row.label == "non_spam"]
    with path.open("w") as file:
        for number in range(count):
            text = ". ".join(chance.sample(spam if chance.random() < SPAM_RATE else genuine, 2))
            print(json.dumps({"tip_id": f"t{number}", "text": text}), file=file)


def fit_peer() -> Pipeline:
    rows = corpus()
    return make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 4), dtype=np.float32),
        SGDClassifier(loss="log_loss", alpha=1e-5, random_state=0),
    ).fit([row.text for row in rows], [row.label for row in rows])


def theirs(peer: Pipeline, path: Path) -> bytes:
    labels, names = [], peer.classes_.tolist()
    with path.open("rb") as file:
        while tips := [msgspec.json.decode(line) for line in islice(file, BATCH)]:
            shares = peer.predict_proba([tip["text"] for tip in tips]).tolist()
            for tip, row in zip(tips, shares, strict=True):
                scores = dict(zip(names, row, strict=True))
                label = max(scores, key=scores.get)
                labels.append({"tip_id": tip["tip_id"], "label": label, "scores": scores})
    return msgspec.json.Encoder().encode_lines(labels)


def ours(path: Path) -> bytes:
    return msgspec.json.Encoder().encode_lines(classify(path).labels)


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    count, peer = max(int(TIPS * scale), 1), fit_peer()
    with tempfile.TemporaryDirectory() as folder:
        many, one = Path(folder, "many.jsonl"), Path(folder, "one.jsonl")
        write_tips(many, count)
        write_tips(one, 1)
        answers = [
            [json.loads(line)["label"] for line in output.splitlines()]
            for output in (ours(many), theirs(peer, many))
        ]
        comparison = Comparison(
            "classify_text_only",
            "scikit-learn character TF-IDF (2 to 4) with a linear model",
            target=2,
            ours=measure(lambda: ours(many)),
            theirs=measure(lambda: theirs(peer, many)),
            details={
                "tips": count,
                "input": "pairs of model-labelled tips, which both models learned from",
                "same_label": float(np.mean(np.equal(*answers))),
            },
        )

        command = [sys.executable, "-m", "placeguard_services", "classify", one]
        uncached = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}
        first = measure(
            lambda: subprocess.run(command, check=True, capture_output=True, env=uncached), 1
        )
    return [
        comparison,
        Figure("classify_one_tip_first_compile", first.wall_seconds, "s"),
    ]
