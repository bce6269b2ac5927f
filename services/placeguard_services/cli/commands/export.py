import sys

from placeguard_services.cli import options


def command(
    user_id: options.UserId,
    kafka: options.UnusedKafka = None,
    redis: options.Redis = None,
    config: options.Config = None,
) -> None:
    """Print all that is held about a user, as JSON."""
    from msgspec import json

    from placeguard.settings import load_settings
    from placeguard.store.database import Database
    from placeguard.store.personal_data import PersonalData
    from placeguard.store.profiles import stored_regions

    database = Database.open(load_settings(config, redis=redis), create=False)
    held = PersonalData(database, stored_regions(database)).export(user_id)
    sys.stdout.buffer.write(json.format(json.encode(held)) + b"\n")
