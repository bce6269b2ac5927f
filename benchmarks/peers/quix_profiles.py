"""The profile updater on Quix Streams, with our own store and so the same Lua call.

It does less than our worker: it checks no field, and tells no risk worker what changed.
"""

from datetime import datetime

from quixstreams.sinks import BatchingSink

from benchmarks.peers.quix import application, run_into
from placeguard.events import CheckIn
from placeguard.settings import load_settings
from placeguard.store.database import Database
from placeguard.store.profiles import ProfileStore
from placeguard.topics import Topic


class ProfileSink(BatchingSink):
    def __init__(self, store):
        super().__init__()
        self._store = store

    def write(self, batch):
        self._store.apply(
            [
                CheckIn(
                    event["user_id"],
                    event["place_id"],
                    round(datetime.fromisoformat(event["time"]).timestamp() * 1000),
                    event["lat"],
                    event["lon"],
                )
                for event in (item.value for item in batch)
            ]
        )


if __name__ == "__main__":
    settings = load_settings()
    store = ProfileStore(Database.open(settings), settings.parsed_regions)
    store.begin_rebuild()
    run_into(ProfileSink(store), application(settings, "profile-updater"), settings, Topic.CHECKINS)
