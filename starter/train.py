"""Trains the starter model, writes it into the package and prints its measured rates.

python -m starter.train TIPS    # a folder with train/ and check/, as in docs/starter-model.md
"""

import argparse
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from placeguard.moderation.card import Suspicion
from placeguard.moderation.features import Features
from placeguard.moderation.fitting import Sample, fit_model
from placeguard.moderation.model import STARTER, Model
from placeguard.moderation.text import read_texts
from starter.data import Row, corpus, public
from starter.measure import rates, table

# What each set's rows of one label weigh in all, in model-labelled tips. By their numbers alone
# tweets would outweigh tips ten to one, and the model would learn to tell tweets from messages.
TRAINING = {
    ("davidson", "bad_mouthing"): 600,
    ("davidson", "non_spam"): 100,
    ("sms", "local_marketing"): 300,
    ("sms", "non_spam"): 300,
    ("surge", "bad_mouthing"): 600,
    ("surge", "non_spam"): 60,
    ("told-br", "bad_mouthing"): 800,
    ("told-br", "non_spam"): 500,
}
# The mixture of genuine tips, and that of spam, for which scores are calibrated. English has
# the most false alarms, so it weighs most: the thresholds then hold in each language.
TUNING = {
    ("genuine-en", "non_spam"): 90,
    ("genuine-pt", "non_spam"): 8,
    ("complaints-en", "non_spam"): 2,
    ("adverts-en", "local_marketing"): 30,
    ("sms", "local_marketing"): 5,
    ("gibberish", "pollution"): 25,
    ("davidson", "bad_mouthing"): 5,
    ("surge", "bad_mouthing"): 20,
    ("told-br", "bad_mouthing"): 15,
}
# No public text comes with behaviour to learn these from.
SUSPICIONS = [
    Suspicion("copying_accounts_in_day", innocent=2, step=10, most=40),
    # Guides and magazines put one formula on many places.
    Suspicion("own_copies", innocent=10, step=1, most=30),
    Suspicion("tips_in_hour", innocent=15, step=2, most=30),
]
_TWITTER = re.compile(r"\brt\b|@user:?|https?://t\.co/\S*|&#?\w+;", re.IGNORECASE)


def sample(rows: list[Row], totals: dict[tuple[str, str], int]) -> Sample:
    """The rows, weighted so that each set in `totals` has its total. Any other row weighs 1."""
    sizes = Counter(row[:2] for row in rows)
    weights = np.array([totals.get(row[:2], sizes[row[:2]]) / sizes[row[:2]] for row in rows])
    features = Features.join(read_texts([row.text for row in rows]))
    return Sample(features, [row.label for row in rows], weights)


def train(folder: Path) -> Model:
    # Handles and shortened links mark a tweet, whatever it says.
    borrowed = [row._replace(text=_TWITTER.sub(" ", row.text)) for row in public(folder, "train")]
    training = sample(corpus() + borrowed, TRAINING)
    tuning = sample([row for row in public(folder, "tune") if row[:2] in TUNING], TUNING)
    model = fit_model(
        training.features, training.labels, name="starter", weights=training.weights, tuning=tuning
    )
    _, *sections = re.split(
        r"^## (.*)\n", Path(__file__).with_name("card.md").read_text(), flags=re.M
    )
    notes = dict(zip(sections[::2], map(str.strip, sections[1::2]), strict=True))
    notes["Measured rates"] += "\n\n" + table(rates(model, public(folder, "report")))
    card = msgspec.structs.replace(model.card, suspicions=SUSPICIONS, notes=notes)
    return replace(model, card=card).sealed()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the starter model.")
    parser.add_argument("tips", type=Path, help="the folder that holds train/ and check/")
    with threadpool_limits(1):  # The order of a sum, and so the weights, depend on the threads.
        starter = train(parser.parse_args().tips)
    starter.save(STARTER)
    print(starter.name, starter.card.notes["Measured rates"], sep="\n")
