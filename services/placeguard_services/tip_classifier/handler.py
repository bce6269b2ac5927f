"""Tips, reactions and verdicts in; labels and the moderation queue out."""

import logging
from collections.abc import Sequence
from threading import Event, Thread

from msgspec import json
from redis.exceptions import RedisClusterException, RedisError

from placeguard.events import Reaction, Tip
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.moderation.classifier import Classifier, Events, Outcome
from placeguard.moderation.labels import Label
from placeguard.moderation.watched_model import WatchedModel
from placeguard.store import listings
from placeguard.store.background import RedisBackground
from placeguard.store.cases import CaseStore
from placeguard.store.graph import GraphThread
from placeguard.store.hide_cap import claim_hides
from placeguard.stream.handler import Batch, Handler, Resources
from placeguard.topics import Record, Topic
from placeguard_services.tip_classifier.metrics import TipMetrics

log = logging.getLogger(__name__)

_UPKEEP_SECONDS = 1
_encode = json.Encoder().encode


class TipClassifier(Handler):
    name = "tip-classifier"
    port = 9401
    reads = (Topic.TIPS, Topic.VERDICTS, Topic.CONTEXT)
    overhears = (Topic.CONTEXT,)
    writes = (Topic.TIP_LABELS, Topic.MODERATION_QUEUE)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._settings = settings = resources.settings.moderation
        self._database = database = resources.database
        self._metrics = TipMetrics(resources.registry)
        self._live = WatchedModel(settings.model)
        self._shadow = WatchedModel(settings.shadow_model) if settings.shadow_model else None
        self._cases, self._background = CaseStore(database), RedisBackground(database)

        # The first tip would otherwise wait for the kernels to be loaded.
        Classifier(self._live.model, settings).preview(Tip("t", "u", "p", 0, "call 555 0100 0100"))
        self._classifier = Classifier(self._live.model, settings, self._may_hide)

        self._graph = GraphThread(
            database, self._background, settings.graph_cpu_share, settings.graph_max_ties
        )
        self._graph.start()
        self._metrics.graph_users.set_function(lambda: len(self._background.social.users))
        self._metrics.graph_checked_at.set_function(lambda: self._graph.checked_at)
        self._closing = Event()
        self._upkeep = Thread(target=self._keep_up, name="upkeep", daemon=True)
        self._upkeep.start()

    def handle(self, batch: Batch) -> list[Record]:
        reactions = [event for event in batch[Topic.CONTEXT] if isinstance(event, Reaction)]
        events = Events(batch[Topic.TIPS], reactions, batch[Topic.VERDICTS])
        self._classifier.model = self._live.model
        records: list[Record] = []
        while any(events):
            outcome, events = self._apply(events)
            records += _records(Topic.TIP_LABELS, outcome.labels)
            records += _records(Topic.MODERATION_QUEUE, outcome.queue)
        return records

    def ready(self) -> bool:
        return self._graph.loaded.is_set()

    def close(self) -> None:
        self._closing.set()
        self._graph.close()
        self._upkeep.join(_UPKEEP_SECONDS)

    def _apply(self, events: Events) -> tuple[Outcome, Events]:
        """Returns what was stored, and the events whose cases somebody else changed first.

        A case is stored before its tip enters the windows, so an erasure can find every entry.
        """
        docket = self._cases.admit(events)
        self._metrics.refused.inc(len(events.tips) - len(docket.events.tips))
        if docket.events.tips:
            self._graph.wait_for_first_load()
        outcome = self._classifier.apply(docket.cases, docket.events, self._background)
        missed = self._cases.save(docket.held.values())
        again = {id_ for id_ in docket.held if tip_key(id_) in missed} if missed else set()
        if again:
            outcome = outcome.without(again)
        self._count(outcome)
        if outcome.walk:
            self._background.remember(outcome.walk, but=missed)
        return outcome, docket.events.about(again) if again else Events()

    def _count(self, outcome: Outcome) -> None:
        self._metrics.count(outcome)
        if self._shadow and outcome.features:
            rival = self._classifier.judge(outcome.features, self._shadow.model)
            self._metrics.compare(outcome.judgements, rival)

    def _may_hide(self, tip_ids: list[str]) -> list[bool]:
        granted = claim_hides(self._database, tip_ids, self._settings.hides_per_hour)
        self._metrics.capped.inc(granted.count(False))
        return granted

    def _keep_up(self) -> None:
        while not self._closing.is_set():
            for role, watched in (("live", self._live), ("shadow", self._shadow)):
                if watched:
                    watched.refresh()
                    self._metrics.show_model(role, watched.model.name, bool(watched.fault))
            try:
                self._metrics.show_queue(listings.state(self._database))
            except (RedisError, RedisClusterException) as error:
                log.debug("The queue was not measured: %s", error)
            self._closing.wait(_UPKEEP_SECONDS)


def _records(topic: Topic, labels: Sequence[Label]) -> list[Record]:
    return [Record(topic, label.tip_id.encode(), _encode(label)) for label in labels]
