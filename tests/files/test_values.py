from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.files import Layout, read_places, read_tips
from placeguard.times import to_millis, to_rfc3339


@pytest.fixture
def times(saved):
    def read(*cells, **options):
        text = "text;time\n" + "".join(f"Good;{cell}\n" for cell in cells)
        return [to_rfc3339(tip.time) for tip in read_tips(saved(text), Layout(**options)).rows]

    return read


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 18:00:00",
        "2024-01-31t18:00z",
        "2024-01-31T23:30:00+05:30",
        "2024-01-31 13:00:00.000000-05",
        "2024-01-31 13:00:00 -0500",
        "2024-01-31 18:00:00 UTC",
        "2024/1/31 18:00",
        "20240131T180000Z",
        "20240131180000",
        "31.01.2024 18:00:00",
        "1/31/24 6:00 PM",
        "31-Jan-2024 18:00",
        "January 31st, 2024 at 6:00 p.m.",
        "Wed, 31 Jan 2024 18:00:00 GMT",
        "Wed Jan 31 18:00:00 +0000 2024",
        "31 de janeiro de 2024 18h00",
        "1706724000",
        "1706724000000",
        "1.706724E9",
        "45322.75",
    ],
)
def test_one_moment_in_many_spellings(times, cell):
    assert times(cell) == ["2024-01-31T18:00:00Z"]


@given(
    st.lists(
        st.tuples(
            st.datetimes(datetime(1971, 1, 1), datetime(2025, 1, 1)),  # noqa: DTZ001
            st.sampled_from(["%F %T.%f", "%FT%T.%f-0330", "%d %b %Y %I:%M:%S.%f %p", "%FT%T.%fZ"]),
        ),
        min_size=1,
    )
)
def test_mixed_spellings_are_read_as_python_reads_them(moments):
    tips = read_tips({"text": "Good", "time": moment.strftime(form)} for moment, form in moments)
    late = [210 * 60_000 * form.endswith("-0330") for _, form in moments]
    expected = [to_millis(moment) + lag for (moment, _), lag in zip(moments, late, strict=True)]
    assert [tip.time for tip in tips.rows] == expected


@pytest.mark.parametrize(
    "cell", ["2024-02-30 10:00", "2024-01-31 25:00", "18:00", "2024-01-31 18:00 EST", "soon", "inf"]
)
def test_what_is_no_time_is_rejected(times, cell):
    assert times("2024-01-01", cell, "2024-01-02") == [f"2024-01-0{n}T00:00:00Z" for n in (1, 2)]


def test_day_and_month_in_doubt_need_the_option(times):
    with pytest.raises(PlaceguardError, match=r"line 3: day and month .* 01/02/2024.*--date-order"):
        times("01/01/2024 10:00", "01/02/2024 10:00")
    assert times("01/02/2024", date_order="dmy") == ["2024-02-01T00:00:00Z"]
    assert times("01/02/2024", date_order="mdy") == ["2024-01-02T00:00:00Z"]


def test_one_plain_date_settles_the_order_of_all(times):
    assert times("01/02/2024", "13/02/2024")[0] == "2024-02-01T00:00:00Z"
    assert times("01/02/2024", "02/13/2024")[0] == "2024-01-02T00:00:00Z"


def test_dates_in_both_orders_are_refused(times):
    with pytest.raises(PlaceguardError, match=r"line 4: other rows contradict.*--date-order"):
        times("13/02/2024", "14/02/2024", "02/13/2024")


def test_a_short_year_is_not_guessed(times):
    with pytest.raises(PlaceguardError, match="--date-order ymd"):
        times("24-01-13 10:00:00")


def test_the_zone_applies_only_to_times_that_carry_none(times):
    cells = "2024-07-01 12:00:00", "2024-01-01 12:00", "2024-07-01T12:00:00Z", "1719835200"
    hours = [time[11:13] for time in times(*cells, timezone="America/New_York")]
    assert hours == ["16", "17", "12", "12"]


@pytest.mark.parametrize(
    ("text", "clicks"),
    [
        ("id,rating,clicks\np,4.5,1234.0", 1234),
        ('id,rating,clicks\np,4.5,"1,234"', 1234),
        ("id;rating;clicks\np;4,5;1.000", 1000),
        ("id;rating;clicks\np;4,5;1\u00a0234", 1234),
        ("id,rating,clicks\np,4.500,1.000", None),
    ],
)
def test_other_numbers_show_what_a_mark_in_a_count_means(saved, text, clicks):
    if clicks is None:
        with pytest.raises(PlaceguardError, match=r"line 2: .*1\.000.*--decimal"):
            read_places(saved(text))
    [place] = read_places(saved(text), Layout(decimal=None if clicks else "point")).rows
    assert (place.rating, place.clicks) == (4.5, clicks or 1)


def test_ids_that_a_program_has_rounded_are_rejected(saved):
    loaded = read_tips(saved("id,text\n1.23457E+17,a\n12e34,b\n007,c\n"))
    assert [tip.tip_id for tip in loaded.rows] == ["12e34", "007"]
    assert "rounded" in loaded.rejected[0].detail
    floats = read_tips(pl.DataFrame({"id": [7.0, 2.0**60], "text": ["a", "b"]}))
    assert [tip.tip_id for tip in floats.rows] == ["7"]


def test_gaps_and_whole_numbers_as_pandas_and_databases_write_them(saved):
    tips = read_tips(saved("user,time,text\n12.0,,NA\nNULL,NaN,None\n\\N,n/a, ? \n")).rows
    found = [(tip.user_id, tip.time, tip.text) for tip in tips]
    assert found == [("12", None, "NA"), (None, None, "None"), (None, None, " ? ")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,date,clock\nGood,2024-01-31,18:30", "no time of day; give --column time=3"),
        ("text,date,time\nGood,2024-01-31,1830", "line 2: the time is not"),
    ],
)
def test_a_time_of_day_is_never_dropped_or_taken_for_an_epoch(saved, text, message):
    with pytest.raises(PlaceguardError, match=message):
        read_tips(saved(text))


@pytest.mark.parametrize(("offset", "warnings"), [("", 1), ("Z", 0), ("-03:00", 0)])
def test_a_column_of_zones_beside_bare_times_is_pointed_out(saved, offset, warnings):
    loaded = read_tips(saved(f"text,time,timezone\nGood,2024-01-31T18:30:00{offset},Brazil/East"))
    assert sum("--timezone" in warning for warning in loaded.warnings) == warnings
