"""A small neural network that corrects the first stage's order of a shortlist.

One layer reads each leaked check-in's evidence, the results are pooled over the leak, and a second
layer reads them beside the first stage's clues. Pooling lets one network serve any size of leak.
It is written out because scikit-learn has neither pooling nor a loss over lists of candidates.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from placeguard.privacy.traces import Integers, Singles

_WIDTH, _POOLED_WIDTH = 32, 16
_STEPS = 250
_LEAKS_PER_STEP = 60
_RATE, _DECAY = 0.01, 0.2


@dataclass(frozen=True)
class Shortlists:
    """The best few candidates for leaks of one size. Axes run: leak, candidate, check-in."""

    evidence: Singles
    clues: Singles
    screened: Singles
    """The first stage's scores, less the leak's best."""

    @staticmethod
    def joined(parts: Sequence["Shortlists"]) -> "Shortlists":
        fields = zip(*((part.evidence, part.clues, part.screened) for part in parts), strict=True)
        return Shortlists(*map(np.concatenate, fields))

    def __getitem__(self, leaks: Integers | NDArray[np.bool_]) -> "Shortlists":
        return Shortlists(self.evidence[leaks], self.clues[leaks], self.screened[leaks])


Lesson = tuple[Shortlists, Integers]
"""Shortlists, and the position of the true user in each."""


class Scale:
    """Standardises columns, and holds them within the range that the network learned from."""

    def __init__(self, samples: Sequence[Singles]) -> None:
        rows = np.concatenate([sample.reshape(-1, sample.shape[-1]) for sample in samples])
        self.low, self.high = rows.min(axis=0), rows.max(axis=0)
        self.mean, self.gain = rows.mean(axis=0), 1 / (rows.std(axis=0) + 0.05)

    def __call__(self, values: Singles) -> Singles:
        scaled: Singles = np.maximum(values, self.low)
        np.minimum(scaled, self.high, out=scaled)
        scaled -= self.mean
        scaled *= self.gain
        return scaled


class Ranker:
    def __init__(self, examples: Sequence[Shortlists], rng: np.random.Generator) -> None:
        """An untrained network, which corrects nothing."""
        self.scale_evidence = Scale([lists.evidence[:, :, 0] for lists in examples])
        self.scale_clues = Scale([lists.clues for lists in examples])
        measures, clues = examples[0].evidence.shape[-1], examples[0].clues.shape[-1]
        layers = ((measures, _WIDTH), (_WIDTH, _POOLED_WIDTH), (clues, _POOLED_WIDTH))
        self.weights = [
            *(rng.standard_normal(shape, dtype=np.float32) / shape[0] ** 0.5 for shape in layers),
            *(np.zeros(width, np.float32) for width in (_WIDTH, _POOLED_WIDTH) * 2 + (1,)),
        ]

    def corrections(self, lists: Shortlists) -> Singles:
        """What to add to each candidate's screened score."""
        return self.forward(self.scaled(lists))[-1]

    def train(
        self, lessons: Sequence[Lesson], rng: np.random.Generator, pause: Callable[[], None]
    ) -> None:
        """Raise the true users' log probability, by AdamW on every size of leak at each step."""
        scaled = [(self.scaled(lists), truth) for lists, truth in lessons]
        speeds, sizes = ([np.zeros_like(weight) for weight in self.weights] for _ in range(2))
        steps = min(_STEPS, max(len(truth) for _, truth in lessons) // 10)
        for step in range(1, steps + 1):
            pause()
            gradients = []
            for lists, truth in scaled:
                batch = math.ceil(_LEAKS_PER_STEP / lists.evidence.shape[2] ** 0.5)
                leaks = rng.integers(len(truth), size=batch)
                gradients.append(self.gradients(lists[leaks], truth[leaks]))
            rate = _RATE * min(1, 2 * (steps + 1 - step) / steps)
            for weight, speed, size, *parts in zip(
                self.weights, speeds, sizes, *gradients, strict=True
            ):
                gradient = sum(parts)
                speed += 0.1 * (gradient - speed)
                size += 0.01 * (gradient**2 - size)
                direction = speed / (1 - 0.9**step) / (np.sqrt(size / (1 - 0.99**step)) + 1e-6)
                weight -= rate * (direction + _DECAY * weight)

    def scaled(self, lists: Shortlists) -> Shortlists:
        evidence, clues = self.scale_evidence(lists.evidence), self.scale_clues(lists.clues)
        return replace(lists, evidence=evidence, clues=clues)

    def forward(self, lists: Shortlists) -> tuple[Singles, Singles, Singles, Singles]:
        """Each layer's output, ending with the corrections."""
        read, mix, mix_clues, read_bias, mix_bias, from_pooled, from_mixed, from_screen = (
            self.weights
        )
        leaks, candidates, size, measures = lists.evidence.shape
        each = lists.evidence.reshape(-1, measures) @ read
        each += read_bias
        each.clip(0, np.inf, out=each)
        pooled = np.einsum("csw->cw", each.reshape(-1, size, _WIDTH)) * size**-0.5
        clues = lists.clues.reshape(len(pooled), -1)
        mixed = np.maximum(pooled @ mix + clues @ mix_clues + mix_bias, 0)
        learned = (pooled @ from_pooled + mixed @ from_mixed).reshape(leaks, candidates)
        return each, pooled, mixed, learned + from_screen * lists.screened

    def gradients(self, lists: Shortlists, truth: Integers) -> list[Singles]:
        """Of the true users' mean negative log probability, in the order of `weights`."""
        _, mix, _, _, _, from_pooled, from_mixed, _ = self.weights
        each, pooled, mixed, corrections = self.forward(lists)
        size, measures = lists.evidence.shape[2:]
        logits = lists.screened + corrections
        # The floor keeps denormal numbers, which are many times slower, out of the products.
        error = softmax(np.maximum(logits - logits.max(axis=1, keepdims=True), -30), axis=1)
        error[np.arange(len(truth)), truth] -= 1
        error = error.ravel() / len(truth)
        at_mixed = error[:, None] * from_mixed * (mixed > 0)
        at_pooled = (at_mixed @ mix.T + error[:, None] * from_pooled) * size**-0.5
        at_each = (at_pooled[:, None] * (each.reshape(-1, size, _WIDTH) > 0)).reshape(-1, _WIDTH)
        return [
            lists.evidence.reshape(-1, measures).T @ at_each,
            pooled.T @ at_mixed,
            lists.clues.reshape(len(error), -1).T @ at_mixed,
            np.einsum("cw->w", at_each),
            at_mixed.sum(axis=0),
            error @ pooled,
            error @ mixed,
            error @ lists.screened.reshape(-1, 1),
        ]
