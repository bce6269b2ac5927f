"""The events that a platform sends, as they are once decoded, and the limits on them."""

from enum import StrEnum
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from placeguard.times import DAY

MAX_EVENT_BYTES = 256 * 1024
MAX_NESTING = 64
MAX_TEXT_LENGTH = 20_000
MAX_ID_LENGTH = 256
MAX_TIME_AHEAD = 366 * DAY

Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)]
Time = Annotated[int, Meta(description="Milliseconds since 1970")]
Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Count = Annotated[int, Meta(ge=0, le=2**53)]

LabelName = Literal["non_spam", "local_marketing", "pollution", "bad_mouthing"]
Action = Literal["allow", "review", "hide"]
LABELS: tuple[LabelName, ...] = get_args(LabelName)
ACTIONS: tuple[Action, ...] = get_args(Action)


class Reason(StrEnum):
    """Why an event or a row was refused. The set is closed because it labels a metric."""

    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"
    TOO_LONG = "too_long"
    NULL_VALUE = "null_value"
    BINARY_FRAMING = "avro_or_protobuf"
    INVALID_UTF8 = "invalid_utf8"
    LONE_SURROGATE = "lone_surrogate"
    INVALID_JSON = "invalid_json"
    NOT_A_NUMBER = "not_a_number"
    MISSING_FIELD = "missing_field"
    INVALID_FIELD = "invalid_field"
    INVALID_TIME = "invalid_time"
    FUTURE_TIME = "future_time"
    OUT_OF_RANGE = "out_of_range"
    MISSING_POSITION = "missing_position"


class CheckIn(Struct, gc=False):
    """A visit, identified by user, time and place. Only a deletion may leave out the position."""

    user_id: Id
    place_id: Id
    time: Time
    lat: Latitude | None = None
    lon: Longitude | None = None
    deleted: bool = False


class Tip(Struct, gc=False):
    """A comment on a place. The same id with a later time is an edit. A deletion needs no text."""

    tip_id: Id
    user_id: Id | None = None
    place_id: Id | None = None
    time: Time | None = None
    text: Text | None = None
    deleted: bool = False


class User(Struct, tag="user", gc=False):
    """A user's totals on the platform."""

    user_id: Id
    time: Time
    places_registered: Count | None = None
    tips: Count | None = None
    photos: Count | None = None


class Place(Struct, tag="place", gc=False):
    """A place's name, position and totals on the platform."""

    place_id: Id
    time: Time
    name: Text | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    rating: Annotated[float, Meta(ge=0, le=100)] | None = None
    clicks: Count | None = None
    tips: Count | None = None
    thumbs_up: Count | None = None
    thumbs_down: Count | None = None


class Follow(Struct, tag="follow", gc=False):
    """A user starts to follow another."""

    user_id: Id
    followee_id: Id
    time: Time


class Unfollow(Struct, tag="unfollow", gc=False):
    """A user stops following another."""

    user_id: Id
    followee_id: Id
    time: Time


class Reaction(Struct, tag="reaction", gc=False):
    """How often readers have called a tip helpful or reported it, in total."""

    tip_id: Id
    time: Time
    helpful: Count | None = None
    abuse: Count | None = None


class Verdict(Struct, gc=False):
    """A moderator's decision on a tip. A null label withdraws it."""

    tip_id: Id
    label: LabelName | None
    moderator: Id
    time: Time
    action: Action | None = None


class Erasure(Struct, gc=False):
    """A request to remove all that a user did at or before `time`."""

    user_id: Id
    time: Time


Context = User | Place | Follow | Unfollow | Reaction
Event = CheckIn | Tip | Context | Verdict | Erasure
