"""A file of JSON Lines and a topic must accept the same events, and read them alike."""

import json

import pytest

from placeguard.events import CheckIn
from placeguard.files import read_checkins, read_context, read_tips
from placeguard.stream.codec import Codec
from placeguard.topics import Topic

ABSENT = object()
IDS = "007", 7, 10**30, " a ", "NULL", "", "é" * 256, "x" * 257, 1.5, True, {}, None, ABSENT
TIMES = (
    *("2024-01-31T18:00:00.123456+05:30", "2024-01-31 18:00:00", "1969-12-31T23:59:59Z"),
    *(0, 1.001, 45_000, 1_700_000_000.123, 10**11, 1_700_000_000_123, -1, 10**11 - 1, 1e300),
    *("2999-01-01T00:00:00Z", "soon", True, [], None, ABSENT),
)
DEGREES = 0, 90, -90.0001, 180, 180.5, 1e-300, "north", True, float("nan"), None, ABSENT
COUNTS = 0, 2**53, 2**54, -1, 1.5, "many", [], None
CHECKIN = {"user_id": "u", "place_id": "p", "time": 1_700_000_000, "lat": 40.5, "lon": -74.25}
TIP = {"tip_id": "t", "user_id": "u", "time": 1_700_000_000, "text": "Good"}
PLACE = {"type": "place", "place_id": "p", "time": 1_700_000_000, "lat": 1.5, "lon": 0}


def changed(event, **choices):
    for field, values in choices.items():
        for value in values:
            yield {name: v for name, v in (event | {field: value}).items() if v is not ABSENT}


def checkins(path):
    loaded = read_checkins(path, need_places=True)
    return [CheckIn(*row) for row in loaded.rows.rows()], loaded.rejected


def events(read):
    return lambda path: (read(path).rows, read(path).rejected)


CASES = {
    Topic.CHECKINS: (
        checkins,
        [CHECKIN],
        changed(CHECKIN, user_id=IDS, place_id=IDS, time=TIMES, lat=DEGREES, lon=DEGREES),
        changed(CHECKIN | {"lon": 0}, lat=DEGREES),
        changed(CHECKIN | {"lon": 0, "deleted": True}, lat=DEGREES, deleted=[None, "maybe"]),
    ),
    Topic.TIPS: (
        events(read_tips),
        [TIP],
        changed(TIP, user_id=IDS, time=TIMES),
        changed(TIP, text=["", " a ", "é" * 20_000, "x" * 20_001, "\ud800", 5, {}, None, ABSENT]),
        changed(TIP | {"deleted": True}, text=[ABSENT]),
    ),
    Topic.CONTEXT: (
        events(read_context),
        [PLACE],
        changed(PLACE, lat=DEGREES, clicks=COUNTS, time=TIMES, rating=[100, 101, -1]),
        changed(PLACE | {"user_id": "u"}, type=["user", "follow", "like", None, ABSENT]),
    ),
}


@pytest.mark.parametrize("topic", CASES)
def test_a_file_and_the_stream_agree(saved, topic):
    read, good, *groups = CASES[topic]
    doubtful = [event for group in groups for event in group]
    lines = [json.dumps(event).encode() for event in doubtful + good * len(doubtful)]
    decoded, rejections = Codec(topic).decode(lines)
    rows, rejected = read(saved(b"\n".join(lines)))
    assert [row.text.encode() for row in rejected] == [lines[each.position] for each in rejections]
    assert rows == decoded
    assert 0 < len(rejected) < len(doubtful)
