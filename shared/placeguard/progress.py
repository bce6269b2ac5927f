"""How long jobs say where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all. It may block or raise."""


def silent(stage: str, done: int, total: int) -> None:
    """Report progress to nobody."""
