import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn, Follow, Place, Tip, Verdict
from placeguard.stream.codec import Codec, encode
from placeguard.topics import Topic

GOOD = {"user_id": "u", "place_id": "p", "time": 1_700_000_000, "lat": 1.5, "lon": 2.5}
DECODED = CheckIn("u", "p", 1_700_000_000_000, 1.5, 2.5)


def checkin(**changes):
    return json.dumps({k: v for k, v in (GOOD | changes).items() if v is not ...}).encode()


def nested(depth):
    return checkin()[:-1] + b', "extra": ' + b"[" * depth + b"]" * depth + b"}"


BAD = [
    (None, "null_value"),
    (b"", "null_value"),
    (b"null", "null_value"),
    (b"{oops", "invalid_json"),
    (b"[1]", "invalid_field"),
    (b"\x00\x00\x00\x00\x07\x02u", "avro_or_protobuf"),
    (checkin().replace(b'"u"', b'"\xff"'), "invalid_utf8"),
    (checkin(user_id="\ud800"), "lone_surrogate"),
    (checkin(user_id="a\udc00b"), "lone_surrogate"),
    (checkin(lat=float("nan")), "not_a_number"),
    (checkin(lat=91), "out_of_range"),
    (checkin(lat=0, lon=0), "missing_position"),
    (checkin(lon=...), "missing_field"),
    (checkin(place_id=...), "missing_field"),
    (checkin(user_id=None), "invalid_field"),
    (checkin(user_id=""), "invalid_field"),
    (checkin(user_id=True), "invalid_field"),
    (checkin(user_id="u" * 257), "too_long"),
    (checkin(time="yesterday"), "invalid_time"),
    (checkin(time=-5), "invalid_time"),
    (checkin(time=-1e308), "invalid_time"),
    (checkin(time="2999-01-01T00:00:00Z"), "future_time"),
    (checkin(extra="x" * 300_000), "too_large"),
    (nested(64), "too_deep"),
    (nested(100_000), "too_deep"),
]


@pytest.mark.parametrize(("value", "reason"), BAD, ids=[reason for _, reason in BAD])
def test_bad_event_gets_its_reason(value, reason):
    events, [rejection] = Codec(Topic.CHECKINS).decode([checkin(), value, checkin()])
    assert (events, rejection[:2]) == ([DECODED, DECODED], (1, reason))


@pytest.mark.parametrize(
    "value",
    [
        checkin(time=1_700_000_000_000),
        checkin(time=1_700_000_000.0004),
        checkin(time="2023-11-14T22:13:20Z"),
        checkin(time="2023-11-14T22:13:20"),
        checkin(time="2023-11-14T17:13:20-05:00"),
        checkin(deleted=None, unknown={"a": "[" * 200}),
        nested(63),
    ],
)
def test_other_spellings_give_the_same_event(value):
    assert Codec(Topic.CHECKINS).decode([value]) == ([DECODED], [])


def test_integer_id_means_its_digits_and_the_equator_is_a_position():
    [event], _ = Codec(Topic.CHECKINS).decode([checkin(user_id=7, lat=0)])
    assert (event.user_id, event.lat) == ("7", 0)


@given(
    st.lists(st.sampled_from([value for value, _ in BAD[:-3]]) | st.integers(1, 99), max_size=80)
)
def test_batch_equals_its_events_one_by_one(items):
    values = [checkin(user_id=item) if isinstance(item, int) else item for item in items]
    codec = Codec(Topic.CHECKINS)
    alone = [codec.decode([value]) for value in values]
    events, rejections = codec.decode(values)
    assert events == [event for good, _ in alone for event in good]
    assert rejections == [r._replace(position=i) for i, (_, bad) in enumerate(alone) for r in bad]


@pytest.mark.parametrize(
    ("topic", "events"),
    [
        (Topic.CHECKINS, [CheckIn("u", "p", 1500, deleted=True)]),
        (Topic.TIPS, [Tip("t", text="olá 👋"), Tip("t", "u", "p", 5, deleted=True)]),
        (Topic.CONTEXT, [Follow("a", "b", 0), Place("p", 1, "Bar"), Follow("b", "a", 2)]),
        (Topic.VERDICTS, [Verdict("t", None, "m", 9)]),
    ],
)
def test_what_we_send_is_read_back_unchanged(topic, events):
    assert Codec(topic).decode([encode(event) for event in events]) == (events, [])


def test_mapped_fields_are_found_by_dotted_path_and_our_names_still_work():
    paths = {"user_id": "actor.id", "lat": "geo.coordinates.1", "lon": "geo.coordinates.0"}
    theirs = checkin(
        user_id=..., lat=..., lon=..., actor={"id": "u"}, geo={"coordinates": [2.5, 1.5]}
    )
    events, [rejection] = Codec(Topic.CHECKINS, paths).decode(
        [theirs, checkin(), checkin(user_id=..., actor=3)]
    )
    assert (events, rejection.reason) == ([DECODED, DECODED], "missing_field")


def test_mapping_an_unknown_field_is_refused():
    with pytest.raises(PlaceguardError, match="no field userid"):
        Codec(Topic.CHECKINS, {"userid": "id"})
