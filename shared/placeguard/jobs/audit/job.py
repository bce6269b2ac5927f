"""The audit: read the inputs, then measure each region's population in every way asked for."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl
from msgspec.structs import asdict

from placeguard import files
from placeguard.errors import PlaceguardError
from placeguard.jobs.audit.findings import AuditReport, Method, RegionAudit, Spread, Target
from placeguard.jobs.audit.inputs import Inputs
from placeguard.jobs.audit.per_user import summarise, user_table
from placeguard.jobs.audit.result import Audit
from placeguard.privacy.complexity import Census, Histograms
from placeguard.privacy.defences import DEFENCES
from placeguard.privacy.exposure import check_known_visits
from placeguard.privacy.history import History, distinct_checkins
from placeguard.privacy.places import RADIUS_KM
from placeguard.privacy.protocol import LEAK_SIZES, Identifiability, check_options, identifiability
from placeguard.privacy.release import Linkage, link_release
from placeguard.privacy.report import ATTACKS, SPLITS, THREAT_MODELS, AttackName, Estimates, Split
from placeguard.privacy.summary import region_report, region_warnings
from placeguard.privacy.unicity import RESOLUTIONS, Resolution, unicity
from placeguard.privacy.what_if import WhatIf, mildest, what_ifs
from placeguard.progress import Progress, silent
from placeguard.regions import Region, parse_regions
from placeguard.settings.risk import RiskSettings

_DEFAULTS = RiskSettings()


def audit(
    checkins: files.Source,
    *,
    friends: files.Source | None = None,
    regions: Iterable[Region | str] | Region | str = (),
    attacks: Sequence[AttackName] = ATTACKS,
    splits: Sequence[Split] = SPLITS,
    leaked: Sequence[int] = LEAK_SIZES,
    runs: int = _DEFAULTS.runs,
    targets: int = _DEFAULTS.targets,
    seed: int = _DEFAULTS.seed,
    min_checkins: int = _DEFAULTS.min_checkins,
    time_constant_hours: float | None = None,
    resolutions: Sequence[Resolution] = RESOLUTIONS,
    what_if: bool = False,
    target_risk: float | None = None,
    per_user: bool = False,
    known_visits: int = 2,
    places: files.Source | None = None,
    release: files.Source | None = None,
    mapping: files.Source | None = None,
    layout: files.Layout = files.DEFAULT_LAYOUT,
    progress: Progress = silent,
) -> Audit:
    """Measure how easily the users in `checkins` could be re-identified.

    Each input is a path or a DataFrame, and each argument is explained in docs/privacy-audit.md.
    `target_risk` implies `what_if`. Rows that cannot be read are left out and counted; any other
    problem raises `PlaceguardError`.
    """
    _check(min_checkins, target_risk, release, mapping)
    check_known_visits(known_visits)
    hours = math.inf if time_constant_hours is None else time_constant_hours
    check_options(attacks, splits, leaked, runs, targets, seed, hours)
    listed = [regions] if isinstance(regions, Region | str) else regions
    areas = parse_regions(list(map(str, listed)))
    method = Method(
        regions=[str(area) for area in areas if math.isfinite(area.radius_km)],
        attacks=list(dict.fromkeys(attacks)),
        splits=list(dict.fromkeys(splits)),
        leaked=sorted(set(leaked)),
        runs=runs,
        targets=targets,
        seed=seed,
        min_checkins=min_checkins,
        time_constant_hours=hours if math.isfinite(hours) else None,
    )

    inputs = Inputs(layout)
    progress("Reading", 0, 1)
    rows = distinct_checkins(inputs.read("checkins", files.read_checkins, checkins))
    pairs = None if friends is None else inputs.read("friends", files.read_friends, friends)
    named = [] if places is None else inputs.read("places", files.read_places, places)
    released = None if release is None else inputs.read("release", files.read_release, release)
    truth = None if mapping is None else inputs.read("mapping", files.read_mapping, mapping)
    progress("Reading", 1, 1)
    place_names = {place.place_id: place.name for place in named if place.name}
    warnings = [*inputs.warnings, *_unnamed_places(rows)]

    found, tables, links = {}, [], []
    for number, area in enumerate(areas):
        history = History.from_distinct(rows, area, pairs, more_than=min_checkins - 1)
        study = _Study(history, method, progress, number, len(areas))
        region, attacked = study.measure(resolutions)
        if per_user:
            table = user_table(
                history,
                attacked,
                leaked=method.leaked[-1],
                known_visits=known_visits,
                place_names=place_names,
                progress=study.bar("Per-user risk"),
            )
            region.exposure = summarise(table, known_visits)
            tables.append(table)
        if what_if or target_risk is not None:
            region.what_if = study.defend(attacked.estimates)
            if target_risk is not None:
                region.target = Target(target_risk, mildest(region.what_if, target_risk))
        if released is not None:
            # A release may hold anyone, so the attacker's candidates include the least active.
            everyone = History.from_distinct(rows, area, pairs, more_than=0)
            linkage = study.link(everyone, released, truth)
            region.release = linkage.report
            links.append(_guesses(area, linkage))
        warnings += region_warnings(area, region, min_checkins)
        found[area.name] = region

    report = AuditReport(warnings=warnings, regions=found, inputs=inputs.accounts, method=method)
    return Audit(
        report,
        inputs.rejected,
        per_user=pl.concat(tables) if tables else None,
        links=pl.concat(links) if links else None,
    )


@dataclass(frozen=True)
class _Study:
    """The work on one region, which is `number` of `regions`."""

    history: History
    method: Method
    progress: Progress
    number: int
    regions: int

    def measure(self, resolutions: Sequence[Resolution]) -> tuple[RegionAudit, Identifiability]:
        history, method = self.history, self.method
        attacked = self._attack(history, method.leaked, self.bar("Attacks"))
        self._fill("Attacks")
        spread = {
            split: {
                attack: Spread(
                    attacked.by_activity(split, attack, method.leaked[-1]),
                    attacked.distribution(split, attack, method.leaked[-1]),
                )
                for attack in by_attack
            }
            for split, by_attack in attacked.estimates.items()
        }
        region = RegionAudit(
            **asdict(region_report(_census(history), attacked.estimates)),
            parameters=attacked.parameters,
            spread=spread,
            unicity=[unicity(history, each, method.runs, method.seed) for each in resolutions],
        )
        return region, attacked

    def defend(self, undefended: Estimates) -> list[WhatIf]:
        method, leaked = self.method, self.method.leaked[-1]
        bar = self.bar("What-ifs", len(DEFENCES))

        def attack(defended: History, defence: str) -> Estimates:
            def advance(stage: str, done: int, total: int) -> None:
                bar(f"{defence}: {stage}", done, total)

            return self._attack(defended, [leaked], advance).estimates

        options = {"leaked": leaked, "min_checkins": method.min_checkins, "seed": method.seed}
        tried = list(what_ifs(self.history, undefended, attack, **options))
        self._fill("What-ifs")
        return tried

    def link(self, everyone: History, release: pl.DataFrame, truth: pl.DataFrame | None) -> Linkage:
        method = self.method
        linkage = link_release(
            everyone,
            release,
            truth,
            attacks=method.attacks,
            splits=method.splits,
            max_targets=method.targets,
            seed=method.seed,
            time_constant_hours=method.time_constant_hours or math.inf,
            progress=self.bar("Release"),
        )
        self._fill("Release")
        return linkage

    def bar(self, name: str, stages: int = 1) -> Progress:
        """Show some stages of work, in all regions together, as one bar of a hundred steps."""
        seen: dict[str, int] = {}

        def advance(stage: str, done: int, total: int) -> None:
            share = min((seen.setdefault(stage, len(seen)) + done / max(total, 1)) / stages, 1)
            self.progress(name, int(100 * (self.number + share) / self.regions), 100)

        return advance

    def _fill(self, name: str) -> None:
        """Stages with nobody to attack report nothing."""
        self.bar(name)("", 1, 1)

    def _attack(self, history: History, sizes: list[int], bar: Progress) -> Identifiability:
        method = self.method
        return identifiability(
            history,
            attacks=method.attacks,
            splits=method.splits,
            sizes=sizes,
            runs=method.runs,
            max_targets=method.targets,
            seed=method.seed,
            time_constant_hours=method.time_constant_hours or math.inf,
            progress=bar,
        )


def _check(min_checkins: int, target_risk: float | None, release: object, mapping: object) -> None:
    if min_checkins < 1:
        raise PlaceguardError("the least number of check-ins must be 1 or more")
    if target_risk is not None and not 0 < target_risk < 1:
        raise PlaceguardError("the target risk is a share between 0 and 1, such as 0.05 for 5%")
    if mapping is not None and release is None:
        raise PlaceguardError("a mapping names the users of a release; give the release too")


def _census(history: History) -> Census:
    histograms = Histograms(min_checkins=1)
    histograms.count(history.user, history.place, history.slot.astype("int64"), 1)
    return replace(histograms.census(), excluded_users=history.excluded_users)


def _unnamed_places(checkins: pl.DataFrame) -> list[str]:
    if not (unnamed := checkins["place_id"].null_count()):
        return []
    return [
        f"{unnamed:,} check-ins have no place id, so their positions were grouped into places "
        f"with a radius of {RADIUS_KM * 1000:g} m."
    ]


def _guesses(region: Region, linkage: Linkage) -> pl.DataFrame:
    words = pl.col("split").cast(pl.String).replace(THREAT_MODELS).alias("threat_model")
    return linkage.guesses.select(pl.lit(region.name).alias("region"), pl.all(), words)
