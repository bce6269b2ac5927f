"""Streaming a run's inputs no faster than the workers take them.

The embedded broker keeps about 5 MB a partition and drops older records without a word. So events
go in rounds, and a round is sent only when all that the round before last caused has been read.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping

from placeguard.events import Reaction
from placeguard.progress import Progress
from placeguard.stream.engine import Partition
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic
from placeguard_services.pipeline.inputs import Inputs, context_records
from placeguard_services.pipeline.results import Results
from placeguard_services.pipeline.stack import Stack
from placeguard_services.workers import Worker

_ROUND_BYTES = 1_200_000
_LABEL_BYTES = 600
"""About what a label adds to its tip on the way out."""

_Ends = dict[Worker, dict[Partition, int]]


class Feed:
    def __init__(self, stack: Stack, results: Results, progress: Progress) -> None:
        self._stack, self._results, self._progress = stack, results, progress
        self._publisher = Publisher(stack.settings)

    def run(self, inputs: Inputs) -> None:
        stack, updater, classifier = self._stack, Worker.PROFILE_UPDATER, Worker.TIP_CLASSIFIER
        reactions = [event for event in inputs.context if isinstance(event, Reaction)]
        others = [event for event in inputs.context if not isinstance(event, Reaction)]

        # The classifier takes its first look at the social graph when it starts.
        stack.start(updater, Worker.RISK_WORKER)
        self._send("Context", context_records(others), len(others), {updater: Topic.CONTEXT})
        stack.start(classifier, at="latest")

        # A check-in is passed on once for each region that holds it.
        copies = min(len(stack.settings.parsed_regions), 4)
        readers = {updater: Topic.CHECKINS, Worker.RISK_WORKER: Topic.PROFILE_UPDATES}
        stack.wait_until(lambda: stack.get(Worker.RISK_WORKER, "/readyz"))
        self._send("Check-ins", inputs.checkin_records(), len(inputs.checkins), readers, copies)

        stack.wait_until(lambda: stack.get(classifier, "/readyz"))
        readers = {updater: Topic.CONTEXT, classifier: Topic.CONTEXT}
        self._send("Reactions", context_records(reactions), len(reactions), readers)
        self._send("Tips", inputs.tip_records(), len(inputs.tips), {classifier: Topic.TIPS})

    def _send(
        self,
        stage: str,
        records: Iterable[Record],
        total: int,
        readers: Mapping[Worker, Topic],
        copies: int = 1,
    ) -> None:
        """Send the records and wait until each reader has committed the whole of its topic."""
        broker = self._stack.broker
        partitions = {worker: broker.partitions([topic]) for worker, topic in readers.items()}

        def ends() -> _Ends:
            return {worker: broker.end_offsets(p) for worker, p in partitions.items()}

        done = 0
        unread: deque[tuple[int, _Ends]] = deque()
        for records_of_round in _rounds(records, _ROUND_BYTES // copies):
            if len(unread) == 2:
                self._wait_for(stage, total, *unread.popleft())
            self._publisher.send(records_of_round)
            done += len(records_of_round)
            unread.append((done, ends()))
        # Once for each reader, since the next one's topic grows until the one before has finished.
        for _ in readers if total else ():
            self._wait_for(stage, total, done, ends())

    def _wait_for(self, stage: str, total: int, done: int, ends: _Ends) -> None:
        stack = self._stack

        def caught_up(worker: Worker) -> bool:
            committed = stack.broker.committed(stack.settings.group_id(worker), ends[worker])
            return all(committed.get(p, 0) >= end for p, end in ends[worker].items())

        stack.wait_until(lambda: all(map(caught_up, ends)))
        self._results.collect()
        self._progress(stage, done, total)


def _rounds(records: Iterable[Record], limit: int) -> Iterator[list[Record]]:
    """All go to one partition, so that the workers meet them in the order of the files."""
    batch: list[Record] = []
    size = 0
    for record in records:
        record.key, record.partition = None, 0
        batch.append(record)
        size += len(record.value or b"") + (_LABEL_BYTES if record.topic is Topic.TIPS else 0)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
