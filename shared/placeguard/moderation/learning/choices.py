"""What an operator can choose between. Commands import this, so it imports nothing heavy."""

from typing import Literal

LearnerName = Literal["forest", "svm", "best"]
Strategy = Literal["flat", "hierarchical"]
