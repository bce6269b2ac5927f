"""One fold of the cross-validation. All that is learned is learned from its training part."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from placeguard.jobs.examples import Examples, group_of, profiles_of
from placeguard.moderation.fitting import fit_wording, held_out_log_odds
from placeguard.moderation.learning import metrics
from placeguard.moderation.learning.arrays import Indices, Mask, Table
from placeguard.moderation.learning.choices import LearnerName, Strategy
from placeguard.moderation.learning.learners import Fit, tune
from placeguard.moderation.learning.strangers import add_strangers
from placeguard.moderation.model import Model

_MOST_TIPS_TO_SHUFFLE = 2000


class Input(NamedTuple):
    """Something that a learner reads, in one column or several."""

    name: str
    group: str
    columns: list[int]


class Fold(NamedTuple):
    test: Mask
    predicted: Indices
    tuned: list[dict[str, float]]
    wording: Table
    """For every tip, from texts of the training part other than its own. Empty for a table."""
    losses: dict[tuple[str, str], float]
    """Permutation importance, by name and group, if it was asked for."""


@dataclass(frozen=True)
class Validation:
    examples: Examples
    learner: LearnerName
    strategy: Strategy
    seed: int

    def inputs(self) -> list[Input]:
        """The columns of `table`."""
        names = [self.examples.names[column] for column in self.examples.known_columns()]
        inputs = [Input(name, group_of(name), [column]) for column, name in enumerate(names)]
        if self.examples.text is not None:
            inputs.append(Input("wording", "wording", [len(names) + kind for kind in range(3)]))
        return inputs

    def table(self, wording: Table) -> Table:
        return np.hstack([self.examples.table[:, self.examples.known_columns()], wording])

    def run(self, test: Mask, importance: bool) -> Fold:
        classes, inputs = self.examples.classes, self.inputs()
        wording = self._wording(test)
        table, names = self.table(wording), [each.name for each in inputs]
        rows, seen = np.flatnonzero(~test), table[~test]
        if self.examples.text is not None:
            originals, seen = add_strangers(names, seen, self.seed)
            rows = rows[originals]
        profiles = profiles_of(names)
        fit = tune(
            seen,
            classes[rows],
            self.examples.users[rows],
            self.learner,
            self.strategy,
            list(profiles.values()),
            self.seed,
        )
        extended = fit.predictor.extend(table[test])
        losses = {}
        if importance:
            columns = range(extended.shape[1])
            inputs += [
                Input(f"{subject}'s track record", "track record", list(columns[added]))
                for subject, added in zip(profiles, fit.predictor.record_columns(), strict=False)
            ]
            losses = self._losses(fit, extended, classes[test], inputs)
        tuned = [dict(stage.settings) for stage in fit.tuned]
        return Fold(test, fit.decide(extended), tuned, wording, losses)

    def _wording(self, test: Mask) -> Table:
        """As `train` makes it."""
        text, classes = self.examples.text, self.examples.classes[~test]
        if text is None:
            return np.empty((len(test), 0), np.float32)
        seen, users, starter = text.take(~test), self.examples.users[~test], Model.load()
        log_odds = np.empty((len(test), 3), np.float32)
        with threadpool_limits(1):
            log_odds[~test] = held_out_log_odds(seen, classes, users, starter, self.seed)
            log_odds[test] = fit_wording(seen, classes, starter).log_odds(text.take(test))
        return log_odds

    def _losses(
        self, fit: Fit, table: Table, truth: Indices, inputs: list[Input]
    ) -> dict[tuple[str, str], float]:
        random = np.random.default_rng(self.seed)
        rows = random.permutation(len(table))[:_MOST_TIPS_TO_SHUFFLE]
        table, truth = table[rows], truth[rows]
        intact = fit.decide(table)
        whole = metrics.macro_f1(metrics.confusion(truth, intact))
        losses = {}
        for name, group, columns in inputs:
            shuffled, predicted = table.copy(), intact.copy()
            shuffled[:, columns] = random.permutation(table[:, columns])
            # Most features are mostly zero, so a shuffle leaves most tips as they were.
            changed = (shuffled.view(np.uint32) != table.view(np.uint32)).any(axis=1)
            predicted[changed] = fit.decide(shuffled[changed])
            losses[name, group] = whole - metrics.macro_f1(metrics.confusion(truth, predicted))
        return losses
