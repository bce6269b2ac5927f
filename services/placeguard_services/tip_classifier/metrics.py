"""The tip classifier's own metrics."""

import collections
from collections.abc import Sequence
from functools import partial
from itertools import product

from prometheus_client import CollectorRegistry, Counter, Gauge

from placeguard import times
from placeguard.events import ACTIONS, LABELS, Verdict
from placeguard.moderation.classifier import Outcome
from placeguard.moderation.policy import Judgement
from placeguard.store.listings import QueueState

_OUTCOMES = ("upheld", "missed", "relabelled", "overturned", "withdrawn")


class TipMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        counter, gauge = partial(Counter, registry=registry), partial(Gauge, registry=registry)
        tips = counter("placeguard_tips", "New and edited tips, as judged.", ["label", "action"])
        self._tips = {pair: tips.labels(*pair) for pair in product(LABELS, ACTIONS)}
        self.refused = counter("placeguard_tips_refused", "Tips that were erased or had expired.")
        self.capped = counter("placeguard_hides_capped", "Tips sent to review by the hourly cap.")

        verdicts = counter("placeguard_verdicts", "Verdicts, by how the model fared.", ["outcome"])
        self._verdicts = {outcome: verdicts.labels(outcome) for outcome in _OUTCOMES}
        sampled = counter(
            "placeguard_sampled_verdicts", "Verdicts on allowed tips queued at random.", ["outcome"]
        )
        self._sampled = {outcome: sampled.labels(outcome) for outcome in _OUTCOMES[:2]}
        shadow = counter(
            "placeguard_shadow_tips",
            "Tips, by whether the shadow model gave the same label and flagged the same.",
            ["outcome"],
        )
        self._agree, self._disagree = shadow.labels("agree"), shadow.labels("disagree")

        self._names: dict[str, str] = {}
        self._model = gauge("placeguard_model_info", "The models in use.", ["role", "model"])
        self._model_broken = gauge(
            "placeguard_model_broken", "1 while a model's folder cannot be loaded.", ["role"]
        )
        self.graph_users = gauge("placeguard_graph_users", "Users with social features.")
        self.graph_checked_at = gauge(
            "placeguard_graph_checked_timestamp_seconds",
            "The social features hold every follow stored before this time.",
        )

        self._waiting = gauge("placeguard_queue_tips", "Tips that wait for review.", ["label"])
        self._hidden = gauge("placeguard_hidden_tips", "Tips that are hidden.")
        self._oldest = gauge(
            "placeguard_queue_oldest_timestamp_seconds",
            "When the tip that has waited longest was queued; the present if none waits.",
        )
        self._oldest.set_to_current_time()

    def count(self, outcome: Outcome) -> None:
        pairs = collections.Counter([(j.label, j.action) for j in outcome.judgements])
        for pair, count in pairs.items():
            self._tips[pair].inc(count)
        for post, verdict in outcome.decided:
            assert post.judgement
            fared = _fared(post.judgement, verdict)
            self._verdicts[fared].inc()
            if post.sampled and fared in self._sampled:
                self._sampled[fared].inc()

    def compare(self, live: Sequence[Judgement], shadow: Sequence[Judgement]) -> None:
        """Review and hide count as one, since the hourly cap applies to the live model alone."""
        differing = sum(
            one.label != other.label or (one.action == "allow") != (other.action == "allow")
            for one, other in zip(live, shadow, strict=True)
        )
        self._disagree.inc(differing)
        self._agree.inc(len(live) - differing)

    def show_model(self, role: str, name: str, broken: bool) -> None:
        self._model.labels(role, name).set(1)
        if (old := self._names.get(role, name)) != name:
            self._model.remove(role, old)
        self._names[role] = name
        self._model_broken.labels(role).set(broken)

    def show_queue(self, state: QueueState) -> None:
        for label, count in state.waiting.items():
            self._waiting.labels(label).set(count)
        self._hidden.set(state.hidden)
        self._oldest.set((state.oldest or times.now()) / 1000)


def _fared(judgement: Judgement, verdict: Verdict) -> str:
    if verdict.label is None:
        return "withdrawn"
    if verdict.label == judgement.label:
        return "upheld"
    if judgement.label == "non_spam":
        return "missed"
    return "overturned" if verdict.label == "non_spam" else "relabelled"
