from placeguard_services.cli import options


def command(
    user_id: options.UserId,
    kafka: options.Kafka = None,
    redis: options.Redis = None,
    config: options.Config = None,
) -> None:
    """Erase all that a user has done until now, and keep it from coming back."""
    from placeguard import times
    from placeguard.errors import PlaceguardError
    from placeguard.events import MAX_ID_LENGTH, Erasure
    from placeguard.settings import load_settings
    from placeguard.store.database import Database
    from placeguard.store.personal_data import PersonalData
    from placeguard.store.profiles import stored_regions
    from placeguard.stream.broker import Broker
    from placeguard.stream.codec import encode
    from placeguard.stream.publisher import Publisher
    from placeguard.topics import Record, Topic

    if not 0 < len(user_id) <= MAX_ID_LENGTH:
        raise PlaceguardError(f"a user id has 1 to {MAX_ID_LENGTH} characters")
    settings = load_settings(config, kafka=kafka, redis=redis)
    database = Database.open(settings, create=False)
    topics = Broker(settings).require([Topic.ERASURES, Topic.PROFILE_UPDATES])
    data = PersonalData(
        database, stored_regions(database), topics[Topic.PROFILE_UPDATES].partitions
    )
    # An event from a clock that ran ahead is already ours, and must go with the rest.
    erasure = Erasure(user_id, max(times.now(), data.latest(user_id)))

    # The topic makes the erasure outlast a Redis that loses writes. Doing it here as well means
    # that it is confirmed however far behind the workers are.
    publisher = Publisher(settings)
    publisher.send([Record(Topic.ERASURES, user_id.encode(), encode(erasure))])
    publisher.send(data.erase(erasure))
    data.delivered()
    print(f"Erased everything of this user dated up to {times.to_rfc3339(erasure.time)}")
