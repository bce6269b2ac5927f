"""Measure a learner by cross-validation."""

from placeguard.jobs.evaluate.job import evaluate
from placeguard.jobs.evaluate.result import Evaluation

__all__ = ["Evaluation", "evaluate"]
