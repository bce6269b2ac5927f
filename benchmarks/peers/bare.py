"""The least that any worker must do: consume, decode, perhaps produce, confirm and commit."""

import sys

import msgspec

from placeguard.settings import load_settings
from placeguard.stream.clients import make_consumer
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic

if __name__ == "__main__":
    settings = load_settings()
    worker, source, target = sys.argv[1], Topic(sys.argv[2]), Topic(sys.argv[3])
    consumer, publisher = make_consumer(settings, settings.group_id(worker)), Publisher(settings)
    consumer.subscribe([settings.topic_name(source)])
    decode, encode = msgspec.json.Decoder().decode, msgspec.json.Encoder().encode
    while True:
        if messages := consumer.consume(settings.worker.batch_size, 0.05):
            publisher.send([Record(target, m.key(), encode(decode(m.value()))) for m in messages])
            consumer.commit(asynchronous=False)
