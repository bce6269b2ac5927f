"""Risk beside utility for each defence, and the mildest one that meets a target."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from placeguard.privacy.defences import DEFENCES, Utility
from placeguard.privacy.history import History
from placeguard.privacy.report import AttackName, Estimate, Estimates, Split, strongest


class Risk(Estimate, frozen=True):
    """The estimate of the strongest attack tried."""

    attack: AttackName


class WhatIf(msgspec.Struct, frozen=True):
    kind: str
    defence: str
    users: int
    """Those who still have enough check-ins to be in the population."""
    utility: Utility
    risk: dict[Split, Risk]
    """Empty if the defence leaves nobody to attack."""

    def meets(self, target: float) -> bool:
        """A risk that could not be measured meets no target."""
        highs = [risk.high for risk in self.risk.values() if risk.high is not None]
        return bool(highs) and max(highs) <= target


def what_ifs(
    history: History,
    undefended: Estimates,
    attack: Callable[[History, str], Estimates],
    *,
    leaked: int,
    min_checkins: int,
    seed: int,
) -> Iterator[WhatIf]:
    """The data as it is, then under each defence.

    `attack` is given the defended population and the defence's description. It must fit its
    attacks to that population, as an attacker who knows the defence would.
    """
    whole = Utility(kept=1.0, checkins=1.0, moved_km=0.0, moved_hours=0.0)
    yield WhatIf("none", "no change", len(history), whole, risks(undefended, leaked))
    for defence in DEFENCES:
        defended, utility = defence.apply(history, min_checkins, seed)
        found = risks(attack(defended, defence.description), leaked)
        yield WhatIf(defence.kind, defence.description, len(defended), utility, found)


def risks(estimates: Estimates, leaked: int) -> dict[Split, Risk]:
    """The strongest attack under each threat model in which a user was attacked."""
    return {
        split: Risk(**msgspec.structs.asdict(best[1]), attack=best[0])
        for split in estimates
        if (best := strongest(estimates, split, leaked))
    }


def mildest(tried: Sequence[WhatIf], target: float) -> WhatIf | None:
    """Of those that meet the target under every threat model, the one that keeps most utility."""
    return max(
        (each for each in tried if each.meets(target)),
        key=lambda each: each.utility.kept,
        default=None,
    )
