"""Classifying one tip as the stream would, without storing or publishing it."""

import threading

from placeguard.events import Tip
from placeguard.moderation.classifier import Classifier
from placeguard.moderation.labels import Label
from placeguard.moderation.watched_model import WatchedModel
from placeguard.settings.moderation import ModerationSettings
from placeguard.store.background import RedisBackground
from placeguard.store.database import Database
from placeguard.store.graph import GraphThread


class SpotClassifier:
    """The social graph is loaded for the first tip with an author: most consoles never get one."""

    def __init__(self, settings: ModerationSettings, database: Database) -> None:
        self._watched = WatchedModel(settings.model)
        self._classifier = Classifier(self._watched.model, settings)
        self._background = RedisBackground(database)
        self._graph = GraphThread(
            database, self._background, settings.graph_cpu_share, settings.graph_max_ties
        )
        self._busy = threading.Lock()

    def classify(self, tip: Tip) -> Label:
        with self._busy:
            if tip.user_id and not self._graph.ident:
                self._graph.start()
                self._graph.wait_for_first_load()
            self._watched.refresh()
            self._classifier.model = self._watched.model
            return self._classifier.preview(tip, self._background)

    def close(self) -> None:
        if self._graph.is_alive():
            self._graph.close()
