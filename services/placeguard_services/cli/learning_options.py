"""Options that `train` and `evaluate` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from placeguard.moderation.learning import choices

if TYPE_CHECKING:
    from placeguard.settings import Settings
    from placeguard.store.database import Database

Labelled = Annotated[
    Path | None, Argument(metavar="LABELLED", help="A file with a label on each row.")
]
Verdicts = Annotated[
    bool, Option("--verdicts", help="Learn from moderators' verdicts, which are read from Redis.")
]
Learner = Annotated[
    choices.LearnerName, Option("--learner", help="The paper's forest or SVM, or our own.")
]
Strategy = Annotated[
    choices.Strategy, Option("--strategy", help="Hierarchical: first spam or not, then its kind.")
]
Without = Annotated[
    list[str] | None,
    Option("--without", metavar="COL,COL", help="Features, or groups of them, to leave out."),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Decides every random draw.")]


def columns(without: list[str] | None) -> list[str]:
    return [name.strip() for names in without or () for name in names.split(",") if name.strip()]


def database(verdicts: bool, settings: "Settings") -> "Database | None":
    from placeguard.store.database import Database

    return Database.open(settings, create=False) if verdicts else None
