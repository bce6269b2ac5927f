from placeguard.settings.stream import WorkerSettings
from placeguard.stream.engine import Partition
from placeguard.stream.flood import FloodGuard
from placeguard.topics import Topic

PARTITION = Partition(Topic.TIPS, 0)


def test_a_minority_of_bad_events_never_pauses():
    guard = FloodGuard(WorkerSettings(flood_events=10))
    assert guard.admit(PARTITION, 3000, range(0, 3000, 3)) == 3000
    assert not guard.paused


def test_a_majority_pauses_across_batches_even_with_good_events_between():
    guard = FloodGuard(WorkerSettings(flood_events=10))
    admitted = [guard.admit(PARTITION, 4, [0, 1, 2]) for _ in range(5)]
    assert admitted == [4, 4, 4, 4, 2]
    assert PARTITION in guard.paused
