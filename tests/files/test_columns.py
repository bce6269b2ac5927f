import pytest

from placeguard.errors import PlaceguardError
from placeguard.events import Place
from placeguard.files import (
    Layout,
    read_checkins,
    read_friends,
    read_mapping,
    read_places,
    read_release,
    read_tips,
)

EXPECTED = [("u1", "p1", 1706724000000, 40.5, -74.25, False)]
TIME = "2024-01-31T18:00:00Z"


def columns(*pairs):
    return Layout(columns=pairs)


@pytest.mark.parametrize(
    "text",
    [
        f"Longitude (deg),LATITUDE ,Check-in Time,Venue ID,userId\n-74.25,40.5,{TIME},p1,u1",
        "user,location,date,time,lat,lng\nu1,p1,2024-01-31,18:00,40.5,-74.25",
        "user,place,date,time,lat,lng\nu1,p1,45322,6:00 PM,40.5,-74.25",
        f"user,place,date,time,lat,lng\nu1,p1,1999-01-01,{TIME},40.5,-74.25",
        f"id,username,user_id,place,place_id,time,lat,lon\n1,ann,u1,Pier,p1,{TIME},40.5,-74.25",
        f'user,place,time,latlng\nu1,p1,{TIME},"40.5, -74.25"',
        f"user,place,time,geom\nu1,p1,{TIME},POINT(-74.25 40.5)",
        f"usuário;id_local;data_hora;latitude;longitude\nu1;p1;{TIME};40,5;\u221274,25",
    ],
)
def test_columns_are_found_by_their_usual_names(saved, text):
    assert read_checkins(saved(text)).rows.rows() == EXPECTED


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (f"who,user,place,time,lat,lon\nu1,no,p1,{TIME},40.5,-74.25", ["user_id=Who"]),
        (f"who,place,time,lat,lon\nu1,p1,{TIME},40.5,-74.25", ["checkins.user_id=1", "text=x"]),
        (f"-74.25,40.5,{TIME},p1,u1", ["lon=1", "lat=2", "time=3", "place_id=4", "user_id=5"]),
        (
            f"a,b,c,d,e\n-74.25,40.5,{TIME},p1,u1",
            ["lon=1", "lat=2", "time=3", "place_id=4", "user_id=5"],
        ),
        (
            f'{{"by": {{"key": "u1"}}, "place": "p1", "time": "{TIME}", "at": [-74.25, 40.5]}}',
            ["user_id=by.key", "lon=at.0", "lat=at.1"],
        ),
    ],
)
def test_columns_may_be_named_or_numbered(saved, text, pairs):
    loaded = read_checkins(saved(text), columns(*pairs))
    assert (loaded.rows.rows(), loaded.warnings) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("text", "pairs", "message"),
    [
        ("who,time,lat,lon\nu,1,2,3", [], "no column for user_id among 'who'.*--column user_id="),
        ("user,time,time,lat,lon\nu,1,1,2,3", [], "columns 2 and 3 could both be time"),
        ("user,time,lat,lon\nu,1,2,3", ["place_id=shop"], "no column 'shop' for place_id"),
        ("user,time,lat,lon\nu,1,2,3", ["usr=user"], "the fields are .*user_id"),
        ("user,time,lat,lon\nu,1,2,3", ["visits.user_id=user"], "the files are checkins"),
    ],
)
def test_a_column_that_is_in_doubt_stops_the_reading(saved, text, pairs, message):
    with pytest.raises(PlaceguardError, match=message):
        read_checkins(saved(text), columns(*pairs))


def test_a_mistyped_name_warns_of_the_column_read_instead(saved):
    [warning] = read_tips(saved("text\nGood"), columns("text=bdy")).warnings
    assert warning.endswith("there is no column 'bdy' for text, so 'text' was read")


def test_a_message_quotes_no_data(saved):
    with pytest.raises(PlaceguardError) as error:
        read_checkins(saved("ann,40.5,-74.25\nbob,40.6,-74.26"))
    assert "ann" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        f"user,place,time,x,y\nu1,p1,{TIME},-74.25,40.5",
        f'user,place,time,coordinates\nu1,p1,{TIME},"[-74.25, 40.5]"',
        f'{{"user": "u1", "place": "p1", "time": "{TIME}", "location": [-74.25, 40.5]}}',
        f"u1,p1,{TIME},-74.25,40.5",
    ],
)
def test_an_unnamed_pair_needs_its_order(saved, text):
    with pytest.raises(PlaceguardError, match=r"cannot be told apart.*--position-order"):
        read_checkins(saved(text))
    assert read_checkins(saved(text), Layout(position_order="lon-lat")).rows.rows() == EXPECTED


def test_a_longitude_past_ninety_settles_the_order(saved):
    rows = read_checkins(saved("user,time,x,y\nu,1,139.7,35.6")).rows
    assert rows.select("lat", "lon").row(0) == (35.6, 139.7)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("user,time,lat,lon\nu,1,139.7,35.6", "--column lat=4 --column lon=3"),
        (f"u\t{TIME}\t139.7\t35.6\tp", "--position-order lon-lat"),
    ],
)
def test_swapped_positions_are_refused_with_the_remedy(saved, text, remedy):
    with pytest.raises(PlaceguardError, match=f"swapped.*{remedy}"):
        read_checkins(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "1\t2\n2\t1\n3\t02\n",
        "# Undirected graph, with a note\n# FromNodeId\tToNodeId\n1 2\n3 02\n",
        "left,right\n1,2\n3,02\n",
        "since,Friend ID,user\n2020,1,2\n2021,3,02\n",
        "user1,user2\n1,2\n3,02\n",
        "user,buddy\n1,2\n3,02\n",
    ],
)
def test_friends_come_with_any_header_or_none(saved, text):
    loaded = read_friends(saved(text), columns("user_id=3"))
    assert (loaded.rows.rows(), loaded.warnings) == ([("1", "2"), ("02", "3")], [])


def test_a_first_friendship_between_names_is_not_taken_for_a_header(saved):
    assert len(read_friends(saved("ann,bob\ncy,dee\n")).rows) == 2


def test_checkins_are_not_taken_for_friends(saved):
    with pytest.raises(PlaceguardError, match=r"--column friends\."):
        read_friends(saved(f"1\t{TIME}\t40.5\t-74.25\t9\n"))


def test_places_need_no_header_and_lose_a_false_position(saved):
    assert read_places(saved('1\t"Tony\'s" Bar\t40.5\t-74.25\n2\tPier\t0\t0\n')).rows == [
        Place("1", 0, '"Tony\'s" Bar', 40.5, -74.25),
        Place("2", 0, "Pier"),
    ]


def test_a_release_goes_by_pseudonym(saved):
    path = saved(f"user_id,pseudonym,place,time,lat,lon\nann,u1,p1,{TIME},40.5,-74.25")
    assert read_release(path).rows.rows() == EXPECTED
    assert read_mapping(path).rows.rows() == [("u1", "ann")]


@pytest.mark.parametrize("wrong", [{"separator": "::"}, {"timezone": "Mars"}, {"decimal": "dot"}])
def test_a_wrong_option_is_named(wrong):
    with pytest.raises(PlaceguardError, match=f"--{next(iter(wrong))}"):
        Layout(**wrong)


def test_a_row_of_data_is_not_taken_for_the_header(saved):
    with pytest.raises(PlaceguardError, match="no column for text among 'id', 'kind', 'opinion'"):
        read_tips(saved("id,kind,opinion\nt1,review,Good\nt2,review,Bad\n"))
    places = read_places(saved("a\tSpot\t40.5\t-74.25\nb\tVenue\t40.5\t-74.25\n")).rows
    assert [place.name for place in places] == ["Spot", "Venue"]


def test_plain_lines_are_whole_tips(saved):
    texts = ["Great pizza", "Call 555 0100, now", "Open 24h, daily"]
    tips = read_tips(saved("\n".join(texts)), columns("text=1")).rows
    assert [tip.text for tip in tips] == texts
