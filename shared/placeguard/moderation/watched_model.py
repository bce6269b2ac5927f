"""A model that follows its folder."""

import logging
from pathlib import Path

from placeguard.errors import PlaceguardError
from placeguard.moderation.model import Model

log = logging.getLogger(__name__)


class WatchedModel:
    """A folder that is broken at the start is an error. Later, the model in hand is kept."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.model = Model.load(folder)
        self.fault = ""
        """Why the folder could not be loaded at the last look, if it could not."""

    def refresh(self) -> None:
        if self._folder is None:
            return
        try:
            if Model.name_in(self._folder) != self.model.name:
                self.model = Model.load(self._folder)
                log.info("Loaded the model %s from %s", self.model.name, self._folder)
            self.fault = ""
        except PlaceguardError as error:
            if str(error) != self.fault:
                log.error("%s; keeping %s", error, self.model.name)
            self.fault = str(error)
