"""Repeated five-fold cross-validation, as in section 5.2 of the tip paper."""

from collections.abc import Collection, Sequence

import numpy as np

from placeguard import files
from placeguard.errors import PlaceguardError
from placeguard.events import LABELS
from placeguard.jobs.evaluate.parallel import run_all
from placeguard.jobs.evaluate.result import ClassScores, Evaluation, Flags
from placeguard.jobs.evaluate.study import study_features
from placeguard.jobs.evaluate.validation import Fold, Validation
from placeguard.jobs.examples import FOLDS, Examples, gather
from placeguard.moderation.learning import metrics
from placeguard.moderation.learning.arrays import Indices
from placeguard.moderation.learning.choices import LearnerName, Strategy
from placeguard.moderation.learning.folds import deal_folds
from placeguard.moderation.learning.learners import check_choices
from placeguard.moderation.text import Lexicons
from placeguard.progress import Progress, silent
from placeguard.settings.moderation import ModerationSettings
from placeguard.store.database import Database

MOST_REPEATS = 100
_RESAMPLES = 400


def evaluate(
    labelled: files.Source | None = None,
    *,
    context: files.Source | None = None,
    verdicts: Database | None = None,
    learner: LearnerName = "best",
    strategy: Strategy = "flat",
    without: Collection[str] = (),
    repeats: int = 1,
    study: bool = False,
    seed: int = 0,
    settings: ModerationSettings | None = None,
    layout: files.Layout = files.DEFAULT_LAYOUT,
    progress: Progress = silent,
) -> Evaluation:
    """Measure a learner on labelled tips, a feature table, or the verdicts in a database.

    `without` names features or groups of them to ignore. `study` adds each feature's importance
    and the scores of subsets of them. A large input is worked on in a process for each core.
    """
    if not 1 <= repeats <= MOST_REPEATS:
        raise PlaceguardError(f"repeats is {repeats}: give a number from 1 to {MOST_REPEATS}")
    settings = settings or ModerationSettings()
    lexicons = Lexicons.load(settings.lexicons)
    examples = gather(labelled, context, verdicts, without, lexicons, layout)
    classes, counts = examples.classes, examples.counts()
    check_choices(learner, strategy, seed, len(classes))

    validation = Validation(examples, learner, strategy, seed)
    dealt = [deal_folds(classes, examples.users, FOLDS, seed + at) for at in range(repeats)]
    calls = [(test, study and at == 0) for at, tests in enumerate(dealt) for test in tests]
    folds = run_all(validation.run, calls, len(classes), "Cross-validation", progress)

    confusion = np.sum([metrics.confusion(classes[f.test], f.predicted) for f in folds], axis=0)
    scores = np.array([of(confusion) for of in (metrics.precision, metrics.recall, metrics.f1)])
    at = {label: LABELS.index(label) for label in counts}
    return Evaluation(
        accuracy=metrics.accuracy(confusion),
        micro_f1=metrics.accuracy(confusion),
        macro_f1=metrics.macro_f1(confusion),
        macro_f1_interval=_interval(examples, folds, seed),
        baseline=max(counts.values()) / len(classes),
        classes={
            label: ClassScores(count, *scores[:, at[label]].tolist())
            for label, count in counts.items()
        },
        confusion={true: {said: int(confusion[at[true], at[said]]) for said in at} for true in at},
        flags=_flags(confusion, settings.spam_rate),
        learner=learner,
        strategy=strategy,
        tips=len(classes),
        features=[each.name for each in validation.inputs()],
        without=list(without),
        folds=len(dealt[0]),
        repeats=repeats,
        grouped_by_user=examples.by_user,
        seed=seed,
        tuned=[fold.tuned for fold in folds],
        study=study_features(validation, folds[: len(dealt[0])], progress) if study else None,
        warnings=examples.warnings,
    )


def _flags(confusion: Indices, spam_rate: float) -> Flags | None:
    genuine, spam = confusion[0], confusion[1:].sum(axis=0)
    if not (genuine.any() and spam.any()):
        return None
    recall, false_alarms = (float(row[1:].sum() / row.sum()) for row in (spam, genuine))
    flagged = spam_rate * recall + (1 - spam_rate) * false_alarms
    return Flags(recall, false_alarms, spam_rate, spam_rate * recall / flagged if flagged else None)


def _interval(examples: Examples, folds: Sequence[Fold], seed: int) -> tuple[float, float]:
    """A Poisson bootstrap. The folds' own spread would not do, since they share training tips."""
    classes, users = examples.classes, examples.users
    own = np.zeros((users.max() + 1, len(LABELS), len(LABELS)), np.intp)
    for fold in folds:
        np.add.at(own, (users[fold.test], classes[fold.test], fold.predicted), 1)
    kinds, alike = np.unique(own, axis=0, return_counts=True)
    draws = np.random.default_rng(seed).poisson(alike, (_RESAMPLES, len(alike)))
    scores = [metrics.macro_f1(each) for each in np.tensordot(draws, kinds, 1) if each.any()]
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return low, high
