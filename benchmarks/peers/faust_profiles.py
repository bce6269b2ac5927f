"""The profile updater as an ordinary Faust agent, with a Redis pipeline for each event.

It writes our histograms, but unlike our worker it would count a repeated check-in twice.
"""

import sys
import zlib
from datetime import datetime
from zoneinfo import ZoneInfo

import faust
from redis.asyncio import Redis

from placeguard.settings import load_settings
from placeguard.topics import Topic

settings = load_settings()
zone = ZoneInfo(settings.parsed_regions[0].timezone)
redis = Redis.from_url(settings.redis.get_secret_value())
app = faust.App(
    settings.group_id("profile-updater"),
    broker=f"kafka://{settings.kafka}",
    broker_commit_interval=settings.worker.commit_seconds,
    datadir=sys.argv[1],
    topic_allow_declare=False,
    topic_disable_leader=True,
    web_enabled=False,
)


class CheckIn(faust.Record):
    user_id: str
    place_id: str
    time: str
    lat: float
    lon: float


@app.agent(app.topic(settings.topic_name(Topic.CHECKINS), key_type=bytes, value_type=CheckIn))
async def update(checkins):
    async for checkin in checkins:
        user, place = checkin.user_id, checkin.place_id
        slot = datetime.fromisoformat(checkin.time).astimezone(zone).hour // 6
        shard = (
            f"{settings.redis_prefix}:v1:{{{zlib.crc32(user.encode()) % settings.redis_shards}}}"
        )
        async with redis.pipeline(transaction=False) as pipeline:
            pipeline.hset(f"{shard}:c:{user}", checkin.time + place, f"{checkin.lat},{checkin.lon}")
            pipeline.hincrby(f"{shard}:h:{user}", f"000{slot}{place}")
            await pipeline.execute()


if __name__ == "__main__":
    faust.Worker(app, loglevel="warning", quiet=True).execute_from_commandline()
