"""A fitted moderation model: wording, then perhaps a predictor over the table, then calibration."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from placeguard.moderation import model_folder
from placeguard.moderation.calibration import Calibration, odds
from placeguard.moderation.card import Card
from placeguard.moderation.features import FEATURES, Features
from placeguard.moderation.learning.predictor import Predictor
from placeguard.moderation.text.grams import BUCKETS
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.wording import SIGNALS, Wording

STARTER = Path(__file__).with_name("starter")
USUAL_SPAM_RATE = 0.05
COLUMN_OF = {feature.name: column for column, feature in enumerate(FEATURES)}

_PREDICTOR = "predictor."
_SHAPES = {
    "gram_weights": (BUCKETS, 3),
    "signal_weights": (len(SIGNALS), 3),
    "bias": (3,),
    "slope": (3,),
    "intercept": (3,),
}


@dataclass(frozen=True, eq=False)
class Model:
    """Scores tips. A tip's scores do not depend on the rest of its batch."""

    card: Card
    wording: Wording
    predictor: Predictor | None
    calibration: Calibration

    @property
    def name(self) -> str:
        return self.card.version

    def scores(self, features: Features, spam_rate: float = USUAL_SPAM_RATE) -> Array:
        """[tip, label]: probabilities, in the order of LABELS, where spam is this common."""
        return probabilities(self.evidence(features)[1], spam_rate)

    def evidence(self, features: Features) -> tuple[Array, Array]:
        """[tip, kind of spam]: the learned evidence, and the same with suspicions added."""
        log_odds = self.wording.log_odds(features.text)
        if self.predictor:
            table = self.predictor_table(features, log_odds)
            log_odds = against_non_spam(self.predictor.probabilities(table))
        learned = self.calibration.evidence(log_odds)
        growth = 1 + self.suspicions(features).sum(axis=1) / learned.sum(axis=1)
        return learned, learned * growth[:, None]

    def predictor_table(self, features: Features, log_odds: Array) -> Array:
        """The columns that the predictor was fitted to, which end with the wording's log-odds."""
        columns = [COLUMN_OF[name] for name in self.card.features]
        return np.hstack([features.table[:, columns], log_odds], dtype=np.float32)

    def suspicions(self, features: Features) -> Array:
        """[tip, suspicion]: the evidence from weights that were set. A missing value gives none."""
        evidence = np.zeros((len(features.table), len(self.card.suspicions)))
        for at, rule in enumerate(self.card.suspicions):
            excess = np.fmax(features.table[:, COLUMN_OF[rule.feature]] - rule.innocent, 0)
            evidence[:, at] = np.minimum(excess * rule.step, rule.most)
        return evidence

    def sealed(self) -> Self:
        """This model, with the digest of its present content on its card."""
        digest = model_folder.digest(self.card, self._arrays())
        return replace(self, card=msgspec.structs.replace(self.card, digest=digest))

    def save(self, folder: Path | str) -> None:
        """Write the folder, or replace the model in it, even while workers are reading it."""
        model_folder.write(Path(folder), self.sealed().card, self._arrays())

    @staticmethod
    def name_in(folder: Path | str) -> str:
        """The name of the model now in a folder, without reading its weights."""
        return model_folder.read_card(Path(folder)).version

    @classmethod
    def load(cls, folder: Path | str | None = None) -> Self:
        """The model in a folder, or the starter. Raises PlaceguardError unless it is sound."""
        folder = STARTER if folder is None else Path(folder)
        card = model_folder.read_card(folder)
        arrays = model_folder.read_arrays(folder, card)
        for name in (*card.features, *(rule.feature for rule in card.suspicions)):
            if name not in COLUMN_OF:
                raise model_folder.broken(folder, f"it reads an unknown feature, {name!r}")
        points = arrays["curve"].shape[:1] if "curve" in arrays else ()
        for name, shape in {**_SHAPES, "curve": (*points, 3)}.items():
            if (
                name not in arrays
                or arrays[name].shape != shape
                or not np.isfinite(arrays[name]).all()
            ):
                raise model_folder.broken(folder, f"{name} is missing or malformed")
        predictor = None
        if card.features:
            predictor = Predictor.from_arrays(
                {name.removeprefix(_PREDICTOR): array for name, array in arrays.items()}
            )
        grams = arrays["gram_weights"].astype(np.float32)
        return cls(
            card,
            Wording(grams, arrays["signal_weights"], arrays["bias"]),
            predictor,
            Calibration(arrays["slope"], arrays["intercept"], arrays["curve"]),
        )

    def _arrays(self) -> dict[str, Array]:
        predictor = self.predictor.to_arrays() if self.predictor else {}
        return {
            **vars(self.wording),
            "gram_weights": self.wording.gram_weights.astype(np.float16),
            **vars(self.calibration),
            **{_PREDICTOR + name: array for name, array in predictor.items()},
        }


def against_non_spam(shares: Array) -> Array:
    """Each kind of spam's log-odds against non-spam. Forests can say 0, which is too sure."""
    logs = np.log(shares + 1e-4)
    return logs[:, 1:] - logs[:, :1]


def probabilities(evidence: Array, spam_rate: float) -> Array:
    """[tip, label], by Bayes' rule."""
    against = np.column_stack([np.ones(len(evidence)), evidence * odds(spam_rate)])
    shares: Array = against / against.sum(axis=1, keepdims=True)
    return shares
