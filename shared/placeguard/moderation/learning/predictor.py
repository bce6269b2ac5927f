"""A fitted learner over the feature table, served without scikit-learn or pickle."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from placeguard.errors import PlaceguardError
from placeguard.events import LABELS
from placeguard.moderation.learning.arrays import Floats, Indices, Table, require, require_array
from placeguard.moderation.learning.svm import Svm
from placeguard.moderation.learning.track_record import TrackRecord
from placeguard.moderation.learning.trees import Boosting, Forest

FORMAT = 1
Member = Forest | Boosting | Svm
_KINDS: dict[str, type[Member]] = {"Forest": Forest, "Boosting": Boosting, "Svm": Svm}
_Part = TypeVar("_Part", bound=Member | TrackRecord)


@dataclass(frozen=True)
class Stage:
    """One decision among some of the labels, as the mean of its members' probabilities."""

    labels: Indices
    """The positions in LABELS that it chooses among. With only one there are no members."""
    members: tuple[Member, ...]

    def baseline(self) -> Floats:
        return self._blend([member.baseline() for member in self.members], (), certain=1)

    def probabilities(self, table: Table) -> Floats:
        outputs = [member.probabilities(table) for member in self.members]
        return self._blend(outputs, table.shape[:1], certain=1)

    def contributions(self, table: Table) -> Floats:
        outputs = [member.contributions(table) for member in self.members]
        return self._blend(outputs, table.shape, certain=0)

    def _blend(self, outputs: list[Floats], shape: tuple[int, ...], certain: int) -> Floats:
        blended = np.zeros((*shape, len(LABELS)))
        blended[..., self.labels] = sum(outputs) / len(outputs) if outputs else certain
        return blended


@dataclass(frozen=True)
class Predictor:
    """Gives each tip's probabilities, in the order of LABELS, from its row of the table alone.

    A flat predictor has one stage. A hierarchical one has two: the first tells non-spam (label 0)
    from spam (label 1), and the second shares out the spam among its kinds.
    """

    features: int
    stages: tuple[Stage, ...]
    records: tuple[TrackRecord, ...] = ()

    def baseline(self) -> Floats:
        """The probabilities before any feature is seen."""
        return _descend([stage.baseline() for stage in self.stages])

    def probabilities(self, table: NDArray[np.floating[Any]]) -> Floats:
        """[tip, label]. A label that was absent from training has probability 0."""
        rows = self.extend(table)
        return _descend([stage.probabilities(rows) for stage in self.stages])

    def contributions(self, table: NDArray[np.floating[Any]]) -> Floats:
        """[tip, feature, label]: how far each feature moved a probability from the baseline.

        They add up to the whole move. This costs several times as much as `probabilities`.
        """
        shares = self._extended_contributions(self.extend(table))
        own = shares[:, : self.features].copy()
        for record, added in zip(self.records, self.record_columns(), strict=True):
            own[:, record.columns] += shares[:, added].sum(1, keepdims=True) / len(record.columns)
        return own

    def extend(self, table: NDArray[np.floating[Any]]) -> Table:
        """What the stages read: the table, then the columns of each track record."""
        if table.ndim != 2 or table.shape[1] != self.features:
            raise ValueError(f"expected {self.features} columns, got shape {table.shape}")
        rows = np.require(table, np.float32, ["C", "W"])
        return np.hstack([rows, *(record.look_up(rows) for record in self.records)])

    def record_columns(self) -> list[slice]:
        starts = (self.features + index * len(LABELS) for index in range(len(self.records)))
        return [slice(start, start + len(LABELS)) for start in starts]

    def _extended_contributions(self, rows: Table) -> Floats:
        if len(self.stages) == 1:
            return self.stages[0].contributions(rows)
        root, kinds = self.stages
        root_shares, kind_shares = root.contributions(rows), kinds.contributions(rows)
        # The change in a product is each factor's change times the other's value halfway.
        halfway_spam = root.baseline()[1] + root_shares[..., 1:2].sum(axis=1, keepdims=True) / 2
        halfway_kinds = kinds.baseline() + kind_shares.sum(axis=1, keepdims=True) / 2
        shares: Floats = root_shares[..., 1:2] * halfway_kinds + halfway_spam * kind_shares
        shares[..., 0] = root_shares[..., 0]
        return shares

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Named arrays that `numpy.savez` can store without pickle."""
        header = FORMAT, self.features, len(self.stages), len(self.records)
        arrays = {"header": np.array(header, np.int64)}
        for index, record in enumerate(self.records):
            arrays |= _write_part(record, f"record.{index}")
        for level, stage in enumerate(self.stages):
            arrays[f"{level}.labels"] = stage.labels
            arrays[f"{level}.members"] = np.array([type(m).__name__ for m in stage.members], str)
            for index, member in enumerate(stage.members):
                arrays |= _write_part(member, f"{level}.{index}")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The inverse of `to_arrays`. Raises PlaceguardError unless the arrays are sound."""
        header = _array(arrays, "header")
        require_array(header, np.int64, (4,), "header")
        version, features, levels, profiles = header.tolist()
        if version != FORMAT:
            raise PlaceguardError(
                f"the model's learner has format {version}, and this version of Placeguard reads"
                f" format {FORMAT}: train it again"
            )
        require(features > 0 and levels in (1, 2), "header is out of range")
        records = tuple(_read_part(arrays, TrackRecord, f"record.{at}") for at in range(profiles))
        for record in records:
            record.check(features)
        width = features + len(records) * len(LABELS)
        stages = tuple(_read_stage(arrays, level, width) for level in range(levels))
        if levels == 2:
            require(stages[0].labels.max() <= 1 <= stages[1].labels.min(), "stages do not fit")
        return cls(features, stages, records)


def _descend(levels: list[Floats]) -> Floats:
    """Combine the stages' probabilities into those of the labels."""
    if len(levels) == 1:
        return levels[0]
    root, kinds = levels
    combined = root[..., 1:2] * kinds
    combined[..., 0] = root[..., 0]
    return combined


def _array(arrays: Mapping[str, NDArray[Any]], name: str) -> NDArray[Any]:
    require(name in arrays, f"{name} is missing")
    return np.ascontiguousarray(arrays[name])


def _write_part(part: Member | TrackRecord, prefix: str) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{field.name}": getattr(part, field.name) for field in fields(part)}


def _read_part(arrays: Mapping[str, NDArray[Any]], kind: type[_Part], prefix: str) -> _Part:
    return kind(*(_array(arrays, f"{prefix}.{field.name}") for field in fields(kind)))


def _read_stage(arrays: Mapping[str, NDArray[Any]], level: int, features: int) -> Stage:
    labels = _array(arrays, f"{level}.labels")
    require_array(labels, np.intp, (labels.size,), "labels")
    known = set(labels.tolist()) & set(range(len(LABELS)))
    require(len(known) == len(labels) > 0, "labels are out of range")
    members = []
    for index, name in enumerate(map(str, _array(arrays, f"{level}.members"))):
        require(name in _KINDS, "a member is of an unknown kind")
        member = _read_part(arrays, _KINDS[name], f"{level}.{index}")
        member.check(features, len(labels))
        members.append(member)
    require(bool(members) == (len(labels) > 1), "members do not match labels")
    return Stage(labels, tuple(members))
