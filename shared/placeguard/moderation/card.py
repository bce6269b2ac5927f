"""What a model says about itself: model.json for programs, MODEL_CARD.md for people."""

from msgspec import Struct

from placeguard.events import LabelName

FORMAT = 1
"""Rises whenever stored weights would be misread, as after a change to hashing or `SIGNALS`."""


class Suspicion(Struct, frozen=True):
    """A weight that was set, not learned. It can send a tip to review, but never hide it."""

    feature: str
    innocent: float
    """The value up to which the feature means nothing."""
    step: float
    """The evidence added by each unit beyond that."""
    most: float


class Card(Struct, frozen=True, kw_only=True):
    """A model's identity, origin and inputs."""

    format: int = FORMAT
    name: str
    digest: str = ""
    """SHA-256 of the weights and of the rest of this card."""
    tips: dict[LabelName, int]
    """How many of each label it learned from."""
    features: list[str]
    """The table columns that its predictor reads. Empty if it judges by text alone."""
    suspicions: list[Suspicion]
    notes: dict[str, str]
    """Further sections of MODEL_CARD.md, by heading."""

    @property
    def version(self) -> str:
        """The name that labels carry. It changes whenever the model does."""
        return f"{self.name}-{self.digest[:8]}"

    def markdown(self) -> str:
        counts = ", ".join(f"{count:,} {label}" for label, count in self.tips.items())
        table = f" and {len(self.features)} measured features" if self.features else ""
        sections = {"Inputs": f"Learned from {counts}. Reads the tip's text{table}.", **self.notes}
        if self.suspicions:
            sections["Weights that were set, not learned"] = "\n".join(
                [
                    "These add to the evidence from the text. They can send a tip to review, but"
                    " never hide it.\n",
                    "| feature | ignored up to | evidence a unit | at most |",
                    "|---|---|---|---|",
                    *(
                        f"| `{rule.feature}` | {rule.innocent:g} | {rule.step:g} | {rule.most:g} |"
                        for rule in self.suspicions
                    ),
                ]
            )
        body = "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in sections.items())
        return f"# {self.version}\n\nA Placeguard moderation model, format {self.format}.\n{body}"
