import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.errors import PlaceguardError
from placeguard.events import Follow, Place, Reason, User
from placeguard.files import read_checkins, read_context, read_friends, read_tips

HEADER = "user,place,time,lat,lon\n"
GOOD = "u,p,1700000000,40.5,-74.25\n"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("u,p,1700000000,0,0.0", Reason.MISSING_POSITION),
        ("u,p,1700000000,-999,-999", Reason.OUT_OF_RANGE),
        ("u,p,1700000000,NaN,1", Reason.MISSING_FIELD),
        ("u,p,1700000000,north,1", Reason.INVALID_FIELD),
        ("u,p,1700000000,40,5,-74,25", Reason.INVALID_FIELD),
        ("u,p,1700000000", Reason.MISSING_FIELD),
        (",p,1700000000,1,1", Reason.MISSING_FIELD),
        ("u,p,9999-01-01,1,1", Reason.FUTURE_TIME),
        ("u" * 257 + ",p,1700000000,1,1", Reason.TOO_LONG),
        ("Total,,,81,-148.5", Reason.INVALID_FIELD),
    ],
)
def test_a_bad_row_is_left_out_and_reported_by_line(saved, row, reason):
    loaded = read_checkins(saved(f"Title\n\n{HEADER}{GOOD}\n{GOOD}{row}\n"))
    [bad] = loaded.rejected
    assert (len(loaded.rows), bad.line, bad.reason, bad.text) == (2, 7, reason, row)
    assert f"left out 1 of 3 rows (line 7: {bad.detail})" in loaded.warnings[0]


def test_a_file_of_mostly_bad_rows_is_an_error(saved):
    with pytest.raises(PlaceguardError, match=r"2 of 3 rows are bad.*line 3: 0,0 stands for no"):
        read_checkins(saved(HEADER + GOOD + "u,p,1700000000,0,0\n" * 2))


def test_a_place_is_optional_unless_it_is_needed(saved):
    path = saved(HEADER + GOOD + GOOD.replace(",p,", ",,"))
    assert read_checkins(path).rows["place_id"].to_list() == ["p", None]
    assert [row.line for row in read_checkins(path, need_places=True).rejected] == [3]
    with pytest.raises(PlaceguardError, match="no place ids"):
        read_checkins(saved("user,time,lat,lon\nu,1,2,3"), need_places=True)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('id,text\n1,"Two\nlines"\n2,"Good, too"\n3,\n', 5),
        ('{"text": "a"}\n\n{"text": "b"}\n{"text": \n', 4),
        ('cut off"}\n{"text": "a"}\n{"text": "b"}\n', 1),
        ('[\n{"text": "a"},\n{"text":\n"a"},\n{"text": null}\n]', 5),
    ],
)
def test_line_numbers_are_those_that_an_editor_shows(saved, text, line):
    loaded = read_tips(saved(text))
    assert (len(loaded.rows), [row.line for row in loaded.rejected]) == (2, [line])


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_stay_in_their_tips(saved, separator):
    texts = ['"Best pizza', 'ask for the 12" one', '"Fresh" fish', "Plain"]
    rows = [f"{text}{separator}{number}" for number, text in enumerate(texts)]
    tips = read_tips(saved("\n".join([f"text{separator}id", *rows]))).rows
    assert [tip.text for tip in tips] == texts


def test_two_stray_quotes_in_a_tsv_swallow_no_rows(saved):
    tips = read_tips(saved('id\ttext\n1\t"Best pizza\n2\tPlain\n3\tget the 12"\n')).rows
    assert [tip.tip_id for tip in tips] == ["1", "2", "3"]


def test_a_lone_column_of_text_keeps_its_commas(saved):
    tips = read_tips(saved('Review\nGood, cheap; open late\n"Bad, ""dear"""\n')).rows
    assert [tip.text for tip in tips] == ["Good, cheap; open late", 'Bad, "dear"']


@given(st.lists(st.text(' ,;"\\\n\rxé', min_size=1), min_size=1), st.sampled_from(",;|"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator):
    writer = csv.writer(buffer := io.StringIO(), delimiter=separator)
    writer.writerows([("id", "text"), *enumerate(texts)])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(buffer.getvalue().encode())
    assert [tip.text for tip in read_tips(path).rows] == texts


def test_a_missing_id_comes_from_the_file_and_the_row(saved):
    first, again, other = (
        [tip.tip_id for tip in read_tips(saved(text)).rows]
        for text in ("text\na\na\n", "text\na\na\n", "text\na\nb\n")
    )
    assert first == again
    assert len({*first, *other}) == 4


def test_context_keeps_its_order_and_checks_each_type_by_its_own_fields(saved):
    text = (
        "type,time,user_id,followee_id,place_id,tips,lat,lon\n"
        "place,1,,,p,3,0,0\nuser,2,u,,,4,,\nfollow,3,u,v,,many,,\nfollow,4,u,,,,,\nlike,5,u,,,,,\n"
    )
    loaded = read_context(saved(text))
    assert loaded.rows == [
        Place("p", 1000, tips=3),
        User("u", 2000, tips=4),
        Follow("u", "v", 3000),
    ]
    assert [row.line for row in loaded.rejected] == [5, 6]


@pytest.mark.parametrize("read", [read_friends, read_context])
def test_an_empty_side_file_is_only_a_warning(saved, read):
    loaded = read(saved(""))
    assert len(loaded.rows) == 0
    assert loaded.warnings[0].endswith("no rows")
