import json

import numpy as np
import pytest

from placeguard.events import LABELS
from placeguard.moderation.learning import searches


@pytest.fixture(autouse=True, scope="module")
def few_trees():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(searches, "_MOST_ROUNDS", 10)
        patch.setattr(searches, "_TRIAL_TREES", 2)
        patch.setattr(searches, "_TREES", 30)
        patch.setattr("placeguard.jobs.evaluate.study._TREES", 5)
        yield


@pytest.fixture(scope="session")
def write_table(tmp_path_factory):
    """Writes columns, with the labels at these positions of LABELS, as CSV."""

    def write(labels, **columns):
        path = tmp_path_factory.mktemp("table") / "table.csv"
        columns["label"] = [LABELS[label] for label in labels]
        rows = [columns, *zip(*columns.values(), strict=True)]
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return path

    return write


@pytest.fixture(scope="session")
def table(write_table):
    """Three labels, of which `signal_usr` tells much and the rest nothing."""
    random, labels = np.random.default_rng(0), np.repeat([0, 1, 3], [90, 40, 40])
    noise = {f"noise{number}_tip": random.normal(size=170) for number in range(11)}
    return write_table(labels, signal_usr=random.normal(4 * labels), **noise)


@pytest.fixture
def write_lines(tmp_path):
    def write(records, name="tips.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write
