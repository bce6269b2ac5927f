"""The table with a row for each user, and its summary."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from placeguard.jobs.audit.findings import Exposure
from placeguard.privacy.exposure import exposure
from placeguard.privacy.history import History
from placeguard.privacy.protocol import Identifiability
from placeguard.privacy.report import Split, strongest
from placeguard.progress import Progress

_CROWDS = (1, 2, 5, 10)
_ACCURACY_COLUMNS: dict[Split, str] = {
    "random": "identified_if_leak_overlaps_history",
    "later": "identified_if_leak_comes_later",
}


def user_table(
    history: History,
    attacked: Identifiability,
    *,
    leaked: int,
    known_visits: int,
    place_names: Mapping[str, str],
    progress: Progress,
) -> pl.DataFrame:
    """Each user's worst case, and how often the strongest attack found them if they were tried."""
    table = exposure(history, known_visits, progress)
    if place_names:
        named = pl.element().replace(dict(place_names))
        table = table.with_columns(exposing_place_names=pl.col("exposing_places").list.eval(named))
    for split in attacked.estimates:
        accuracy = np.full(len(history), np.nan)
        if best := strongest(attacked.estimates, split, leaked):
            accuracy[attacked.targets] = attacked.user_accuracy[split, best[0], leaked]
        table = table.with_columns(pl.Series(_ACCURACY_COLUMNS[split], accuracy, nan_to_null=True))
    return table.select(pl.lit(history.region.name).alias("region"), pl.all()).sort(
        "risk", "unshared_places", descending=True, maintain_order=True
    )


def summarise(table: pl.DataFrame, known_visits: int) -> Exposure | None:
    if table.is_empty():
        return None
    matching = table["matching_users"].to_numpy()
    shares = {crowd: float(np.mean(matching <= crowd)) for crowd in _CROWDS}
    return Exposure(known_visits, float(np.mean(1 / matching)), shares)
