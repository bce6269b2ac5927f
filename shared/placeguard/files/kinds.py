"""Each kind of file: its fields, the usual names of their columns, and layouts with no header.

Names are written as `columns.simplify` leaves them, and the earlier of two is preferred.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Shape(NamedTuple):
    """A layout with no header: a field (or `-`) for each column."""

    fields: str
    published: bool = True
    """If not, nothing says whether latitude or longitude comes first."""


@dataclass(frozen=True)
class Kind:
    name: str
    """The file's prefix in `--column`."""
    usual_names: dict[str, str]
    required: tuple[str, ...]
    shapes: tuple[Shape, ...] = ()
    side: bool = field(default=False, kw_only=True)
    """Whether it only goes along with check-ins or tips, and so may be empty."""


_USER = (
    "userid user uid authorid memberid accountid customerid reviewerid author member username "
    "idusuario usuarioid usuario"
)
_PLACE = (
    "placeid venueid locationid locid poiid businessid spotid idlocal localid "
    "place venue poi spot location"
)
_TIME = {
    "time": "time timestamp datetime checkintime utctime utctimestamp utcdatetime timeutc "
    "timestamputc datetimeutc checkedinat createdat created postedat visitedat eventtime ts epoch "
    "unixtime timestampms timems datahora hora timeofday",
    "date": "date checkindate day data",
}
_POSITION = {
    "lat": "lat latitude placelat venuelat geometrycoordinates1",
    "lon": "lon lng long longitude placelon venuelon geometrycoordinates0",
    "x": "x coordinates0 coords0 position0 location0",
    "y": "y coordinates1 coords1 position1 location1",
    "position": "latlon latlng latlong lonlat lnglat coordinates coords position geometry geom wkt "
    "point gps location",
}
_DELETED = {"deleted": "deleted isdeleted"}
_PLACE_FACTS = {
    "name": "name placename venuename title nome",
    **_POSITION,
    "rating": "rating stars",
    "clicks": "clicks views",
    "tips": "tips tipcount tipscount",
    "thumbs_up": "thumbsup",
    "thumbs_down": "thumbsdown",
}

CHECKINS = Kind(
    "checkins",
    {"user_id": _USER, **_TIME, **_POSITION, "place_id": _PLACE, **_DELETED},
    ("user_id", "time", "lat", "lon"),
    (
        Shape("user_id time x y place_id"),  # SNAP
        Shape("user_id place_id - - x y - time"),  # Foursquare
        Shape("user_id place_id time x y", published=False),
        Shape("user_id time x y", published=False),
    ),
)
RELEASE = replace(
    CHECKINS, name="release", usual_names=CHECKINS.usual_names | {"user_id": f"pseudonym {_USER}"}
)
TIPS = Kind(
    "tips",
    {
        "text": "text tiptext reviewtext commenttext body content comment review message tip "
        "texto comentario dica",
        "tip_id": "tipid reviewid commentid id",
        "user_id": _USER,
        "place_id": _PLACE.removesuffix(" location"),
        **_TIME,
        **_DELETED,
    },
    ("text",),
)
LABELLED = Kind("tips", TIPS.usual_names | {"label": "label class2 class classe"}, ("label",))
CONTEXT = Kind(
    "context",
    {
        "type": "type eventtype kind",
        **_TIME,
        "user_id": f"{_USER} followerid follower",
        "followee_id": "followeeid followee",
        "tip_id": "tipid reviewid commentid",
        **_PLACE_FACTS,
        "place_id": _PLACE,
        "places_registered": "placesregistered",
        "photos": "photos photocount",
        "helpful": "helpful",
        "abuse": "abuse",
    },
    ("type", "time"),
    side=True,
)
PLACES = Kind(
    "places",
    {
        **_PLACE_FACTS,
        "place_id": _PLACE.replace(" place ", " id place "),
        "time": "time timestamp updatedat",
    },
    ("place_id",),
    (Shape("place_id name x y"), Shape("place_id x y", published=False)),
    side=True,
)
FRIENDS = Kind(
    "friends",
    {
        "user_id": f"userid1 user1id user1 usera {_USER} id1 source from followerid follower",
        "friend_id": "friendid friend userid2 user2id user2 userb id2 target to followeeid "
        "followee amigo",
    },
    ("user_id", "friend_id"),
    (Shape("user_id friend_id"),),
    side=True,
)
MAPPING = Kind(
    "mapping",
    {"pseudonym": "pseudonym", "user_id": _USER},
    ("pseudonym", "user_id"),
    (Shape("pseudonym user_id"),),
    side=True,
)

KINDS = CHECKINS, RELEASE, TIPS, LABELLED, CONTEXT, PLACES, FRIENDS, MAPPING
