"""Gathers the labelled tips that `train` and `evaluate` learn from, and says what is amiss."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from placeguard import files
from placeguard.errors import PlaceguardError
from placeguard.events import LABELS, Context, LabelName, Tip
from placeguard.moderation.features import FEATURES, Features, extract_offline
from placeguard.moderation.learning.arrays import Indices, Table
from placeguard.moderation.learning.leaks import find_leaks
from placeguard.moderation.text import TEXT_COLUMNS, Lexicons, TextFeatures, read_texts
from placeguard.store.database import Database
from placeguard.store.review import ReviewStore

FOLDS = 5
_FEW_TIPS = 30
_MOST_LEAKS_NAMED = 5
_GROUPS = {feature.name: feature.group for feature in FEATURES}
_APONTADOR_SUFFIXES = {"tip": "content", "usr": "user", "plc": "place", "gph": "social"}
_PROFILES = {"author": ("user", "social"), "place": ("place",)}


@dataclass(frozen=True)
class Examples:
    """A row for each labelled tip."""

    names: list[str]
    table: Table
    """A column that was left out is all NaN."""
    text: TextFeatures | None
    """None for a feature table."""
    classes: Indices
    users: Indices
    """Tips with the same number stay on one side of every split."""
    by_user: bool
    warnings: list[str]

    def counts(self) -> dict[LabelName, int]:
        """Of the labels that occur."""
        found = np.bincount(self.classes, minlength=len(LABELS)).tolist()
        return {label: count for label, count in zip(LABELS, found, strict=True) if count}

    def known_columns(self) -> list[int]:
        known: list[int] = np.flatnonzero(~np.isnan(self.table).all(axis=0)).tolist()
        return known


def group_of(name: str) -> str:
    """The paper's group of a column.

    >>> group_of("followers"), group_of("qTips_plc"), group_of("age")
    ('social', 'place', 'other')
    """
    return _GROUPS.get(name) or _APONTADOR_SUFFIXES.get(name.rpartition("_")[2], "other")


def profiles_of(names: Sequence[str]) -> dict[str, list[int]]:
    """The columns that describe the author, and those that describe the place."""
    found = {
        subject: [column for column, name in enumerate(names) if group_of(name) in groups]
        for subject, groups in _PROFILES.items()
    }
    return {subject: columns for subject, columns in found.items() if columns}


def gather(
    labelled: files.Source | None,
    context: files.Source | None,
    verdicts: Database | None,
    without: Collection[str],
    lexicons: Lexicons,
    layout: files.Layout,
) -> Examples:
    """Read a file, the verdicts or both. Raises PlaceguardError if there is too little to learn."""
    if labelled is None and verdicts is None:
        raise PlaceguardError("nothing to learn from: name a labelled file, or give --verdicts")
    loaded = None if labelled is None else files.read_labelled(labelled, layout)
    rows = loaded.rows if loaded else files.LabelledTips([], [])
    warnings = list(loaded.warnings) if loaded else []
    text = None
    if isinstance(rows, files.FeatureTable):
        if context is not None or verdicts:
            raise PlaceguardError("a feature table has no tips to join to --context or --verdicts")
        names, labels = rows.names, rows.labels
        table = rows.values.clip(-3e38, 3e38).astype(np.float32)
        user_ids: Sequence[str | None] = rows.users or [None] * len(labels)
        keys = [user or f"row {row}" for row, user in enumerate(user_ids)]
    else:
        known = files.Loaded([]) if context is None else files.read_context(context, layout)
        warnings += known.warnings
        tips, labels, features = _extract(rows, known.rows, lexicons)
        if verdicts:
            decided = ReviewStore(verdicts).examples(lexicons)
            tips, labels = tips + decided.tips, labels + decided.labels
            behaviour = np.vstack([features.table, decided.features.table])[:, len(TEXT_COLUMNS) :]
            texts = read_texts([tip.text or "" for tip in tips], lexicons)
            features = Features.join(texts, behaviour)
        # The last word on a tip stands, and a verdict comes after the file.
        last = {tip.tip_id: row for row, tip in enumerate(tips)}
        kept = sorted(row for row in last.values() if not tips[row].deleted)
        features, labels = features.take(kept), [labels[row] for row in kept]
        names, table, text = list(_GROUPS), features.table, features.text
        user_ids = [tips[row].user_id for row in kept]
        # With no user to go by, copies of one text at least must not be tested on each other.
        keys = [tips[row].user_id or f"text {tips[row].text}" for row in kept]

    table[:, _columns(names, without)] = np.nan
    number = {key: index for index, key in enumerate(dict.fromkeys(keys))}
    users = np.array([number[key] for key in keys], np.intp)
    classes = np.array([LABELS.index(label) for label in labels], np.intp)
    by_user = any(user_ids) and len(number) >= FOLDS
    examples = Examples(names, table, text, classes, users, by_user, warnings)
    _require_enough(examples, loaded.rejected if loaded else [])
    if any(user_ids) and not by_user:
        warnings.append(
            f"with fewer than {FOLDS} users, a user's tips are on both sides of each split:"
            " expect worse results on new users"
        )
    warnings += [*_scarcity(examples), *_leaks(examples)]
    return examples


def _extract(
    rows: files.LabelledTips, context: Sequence[Context], lexicons: Lexicons
) -> tuple[list[Tip], list[LabelName], Features]:
    """In order of time, since an export is often sorted by label or newest first."""
    order = sorted(range(len(rows.tips)), key=lambda row: rows.tips[row].time or 0)
    tips = [rows.tips[row] for row in order]
    return tips, [rows.labels[row] for row in order], extract_offline(tips, context, lexicons)


def _columns(names: list[str], wanted: Collection[str]) -> list[int]:
    choices = {*names, *map(group_of, names)}
    for name in sorted(set(wanted) - choices):
        close = get_close_matches(name, choices, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
        raise PlaceguardError(f"there is no feature or group {name!r} to leave out: {hint}")
    return [at for at, name in enumerate(names) if name in wanted or group_of(name) in wanted]


def _require_enough(examples: Examples, rejected: list[files.BadRow]) -> None:
    counts = examples.counts()
    found = ", ".join(f"{count:,} {label}" for label, count in counts.items()) or "none"
    if rejected:
        found += (
            f"; {len(rejected):,} left out, as on line {rejected[0].line}: {rejected[0].detail}"
        )
    if len(counts) == 1:
        raise PlaceguardError(
            f"all tips have one label ({found}): add tips of another, so that there is"
            " something to tell apart"
        )
    if sum(count >= FOLDS for count in counts.values()) < 2:
        raise PlaceguardError(
            f"too few labelled tips ({found}): at least two labels need {FOLDS} tips each"
        )
    if not examples.known_columns():
        raise PlaceguardError("no feature is left to learn from")


def _scarcity(examples: Examples) -> list[str]:
    notes = []
    for label, count in examples.counts().items():
        if count < _FEW_TIPS:
            notes.append(f"{label} has only {count} of the tips: too few to learn or measure well")
        elif examples.by_user:
            authors = len(np.unique(examples.users[examples.classes == LABELS.index(label)]))
            if authors < FOLDS:
                notes.append(f"{label} comes from only {authors} of the users: too few to measure")
    return notes


def _leaks(examples: Examples) -> list[str]:
    found = find_leaks(examples.table, examples.classes)
    leaks = {examples.names[leak.column]: leak for leak in found}
    # New tips do have what is measured from their text, so leaving that out is seldom the cure.
    measured = [] if examples.text is None else [column.name for column in TEXT_COLUMNS]
    of_text = [name for name in measured if leaks.pop(name, None)]
    notes = [
        f"{name} all but gives the label away: it is"
        f" {'missing' if np.isnan(leak.value) else format(leak.value, 'g')} in {leak.tips:,}"
        f" {leak.label} tips and {leak.others:,} others. If new tips will not look like that,"
        f" use --without {name}"
        for name, leak in list(leaks.items())[:_MOST_LEAKS_NAMED]
    ]
    if rest := list(leaks)[_MOST_LEAKS_NAMED:]:
        notes.append(f"these give the label away too: {','.join(rest)}")
    if of_text:
        notes.append(
            f"the text all but gives the label away, by {', '.join(of_text)}: check that these tips"
            " are as they were posted, and as varied as new ones will be"
        )
    return notes
