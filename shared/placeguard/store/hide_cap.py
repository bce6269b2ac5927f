"""The hourly limit on automatic hiding, which all copies of the worker share."""

from placeguard.store.database import Database, Script
from placeguard.times import HOUR

_CLAIM = Script("hide_cap")


def claim_hides(database: Database, tip_ids: list[str], per_hour: int) -> list[bool]:
    """Whether each tip may be hidden. Asking again for one that may uses up nothing."""
    if not tip_ids:
        return []
    [granted] = database.run(_CLAIM, [("hides", (per_hour, HOUR, *database.pseudonyms(tip_ids)))])
    return list(map(bool, granted))
