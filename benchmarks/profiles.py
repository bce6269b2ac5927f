"""The profile updater beside Quix Streams, an ordinary Faust agent and a bare client."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks.measure import Comparison, Cost, Figure
from benchmarks.stage import WARM_UP_EVENTS, Stage, in_turns, local_kafka, quix_python
from placeguard.events import CheckIn
from placeguard.local.processes import Child
from placeguard.simulation import simulate_city
from placeguard.store.profiles import ProfileStore
from placeguard.stream.codec import encode
from placeguard.topics import Record, Topic

WORKER = "profile-updater"


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    city = simulate_city(users=10_000, checkins=round(400_000 * scale), tips=0, seed=7)
    checkins = [CheckIn(*row) for row in city.checkins.iter_rows()]
    many = [Record(Topic.CHECKINS, c.user_id.encode(), encode(c)) for c in checkins]
    few = many[: len(many) // 8]
    witnesses = [checkin.user_id for checkin in checkins[:200]]
    quix = quix_python()
    profiles = {}

    def cost(start: Callable[[Stage], Child], records: list[Record], stores: bool = True) -> Cost:
        with Stage(kafka, regions=[str(city.region)]) as stage:
            spent = stage.backlog_cost(start(stage), WORKER, records)
            if stores:
                found = list(map(ProfileStore(stage.database(), [city.region]).profile, witnesses))
                assert all(found), "a side stored nothing"
                assert found == profiles.setdefault(len(records), found), "the sides disagree"
            return spent

    def bare(stage: Stage) -> Child:
        return stage.start_peer(sys.executable, "bare", WORKER, "checkins", "profile-updates")

    def faust(stage: Stage) -> Child:
        return stage.start_peer(sys.executable, "faust_profiles", stage.folder)

    with local_kafka() as kafka:
        ours, on_quix, limit, ours_few, our_faust, on_faust = in_turns(
            [
                partial(cost, lambda stage: stage.start(WORKER), many),
                partial(cost, lambda stage: stage.start_peer(quix, "quix_profiles"), many),
                partial(cost, bare, many, stores=False),
                partial(cost, lambda stage: stage.start(WORKER), few),
                partial(cost, lambda stage: stage.start(WORKER, "--engine", "faust"), few),
                partial(cost, faust, few),
            ]
        )
    events, fewer = len(many) - WARM_UP_EVENTS, len(few) - WARM_UP_EVENTS
    rate = "check-ins a CPU-second"
    return [
        Comparison("profile_updater_quix", "Quix Streams", 2, ours, on_quix, {"events": events}),
        Comparison("profile_updater_faust", "Faust", 20, ours_few, on_faust, {"events": fewer}),
        Figure("profile_updater", events / ours.cpu_seconds, rate),
        Figure("profile_updater_redis", events / ours.redis_cpu_seconds, rate),
        Figure("profile_updater_on_faust_engine", fewer / our_faust.cpu_seconds, rate),
        Figure("profile_updater_bare_limit", events / limit.cpu_seconds, rate),
    ]
