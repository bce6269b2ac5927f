import bz2
import gzip
import hashlib
import io
import json
import lzma
import sys
import tarfile
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn, Tip
from placeguard.files import Layout, read_checkins, read_friends, read_tips
from placeguard.files.formats import stored

NAMES = "user_id", "place_id", "time", "lat", "lon"
ROWS = [
    ("007", "p1", "2024-01-31T18:00:00Z", 40.712345678912, -74.25),
    ("7", "p2", "2024-02-01T09:30:15Z", -23.5, -46.625),
]
EXPECTED = [
    ("007", "p1", 1706724000000, 40.712345678912, -74.25, False),
    ("7", "p2", 1706779815000, -23.5, -46.625, False),
]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
FRAME = pl.DataFrame(RECORDS)
DATED = FRAME.with_columns(pl.col("time").str.to_datetime(time_zone="UTC"))
CSV = FRAME.write_csv()
CELLS = [NAMES, *((u, p, datetime.fromisoformat(t[:-1]), *rest) for u, p, t, *rest in ROWS)]


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(corner=(0, 0), **sheets):
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(buffer := io.BytesIO(), options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
    return buffer.getvalue()


def archive(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name in names:
            packed.writestr(name, CSV)
    return buffer.getvalue()


def tar():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as packed:
        packed.addfile(tarfile.TarInfo("checkins.csv"))
    return buffer.getvalue()


def features():
    for record in RECORDS:
        point = {"type": "Point", "coordinates": [record["lon"], record["lat"]]}
        properties = {name: record[name] for name in NAMES[:3]}
        yield {"type": "Feature", "geometry": point, "properties": properties}


def nested():
    for user, place, time, lat, lon in ROWS:
        venue = {"id": place, "location": {"lat": lat, "lng": lon}}
        yield {"user": {"id": user, "created_at": 5}, "venue": venue, "createdAt": time}


FILES = {
    "csv": CSV,
    "bom and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "aligned with spaces": CSV.replace(",", "   "),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "quoted and padded": FRAME.write_csv(quote_style="always").replace(",", ", "),
    "title and empty rows": "Check-ins, January\n\n" + CSV.replace("\n", "\n,,,,\n  \n"),
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "two exports appended": FRAME[0].write_csv() + FRAME[1].write_csv(),
    "snap": FRAME.select("user_id", "time", "lat", "lon", "place_id").write_csv(
        separator="\t", include_header=False
    ),
    "foursquare": (
        "007\tp1\tc1\tCafé\t40.712345678912\t-74.25\t-300\tWed Jan 31 18:00:00 +0000 2024\r\n"
        "7\tp2\tc2\tBar\t-23.5\t-46.625\t-180\tThu Feb 01 09:30:15 +0000 2024\r\n"
    ).encode("latin-1"),
    "json lines": FRAME.write_ndjson(),
    "json array": json.dumps(RECORDS, indent=2),
    "json in an envelope": json.dumps({"count": 2, "data": RECORDS}),
    "indented json records": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "nested json": "\n".join(map(json.dumps, nested())),
    "geojson": json.dumps({"type": "FeatureCollection", "features": list(features())}),
    "parquet": parquet(DATED.cast({"user_id": pl.Categorical, "place_id": pl.Binary})),
    "nested parquet": parquet(pl.DataFrame(features())),
    "excel": workbook(data=CELLS),
    "excel with notes": workbook((2, 1), notes=[["Made today"]], data=[["Title"], [], *CELLS]),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(FRAME.write_ndjson().encode()),
    "zstandard": stored.zstd.compress(CSV.encode()),
    "zip": archive("checkins.csv", "__MACOSX/._checkins.csv"),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_checkins(saved, form):
    path = saved(FILES[form])
    loaded = read_checkins(path)
    assert (loaded.rows.rows(), loaded.warnings) == (EXPECTED, [])
    assert loaded.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("form", ["csv", "gzip", "parquet", "excel"])
def test_a_dash_is_standard_input(saved, monkeypatch, form):
    with saved(FILES[form]).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert read_checkins("-").rows.rows() == EXPECTED


@pytest.mark.parametrize(
    "source",
    [FRAME, DATED.lazy(), RECORDS, FRAME.to_dict(as_series=False), DATED.to_dicts()],
    ids=["frame", "lazy frame", "dicts", "columns", "datetimes"],
)
def test_python_objects_give_the_same_checkins(source):
    assert read_checkins(source).rows.rows() == EXPECTED


def test_events_keep_times_so_early_that_they_look_like_seconds():
    assert read_checkins([CheckIn("u", "p", 5, 1.0, 2.0)]).rows["time"].item() == 5
    assert read_tips([Tip("t", time=5, text="Good")]).rows == [Tip("t", time=5, text="Good")]


def test_strings_are_tips_and_pairs_are_friends():
    assert [tip.text for tip in read_tips(["Good", "Bad"]).rows] == ["Good", "Bad"]
    assert read_friends([(2, 1), ("1", "2"), (3, 3)]).rows.rows() == [("1", "2")]
    assert read_friends(pl.DataFrame({"a": [2], "b": [1]})).rows.rows() == [("1", "2")]
    assert read_tips([]).rows == []


def test_a_workbook_may_hold_dates_and_times_apart_and_ids_as_numbers(saved):
    moment = datetime(2024, 1, 31, 18, tzinfo=UTC)
    rows = [["User", "Date", "Time", "Lat", "Lon"], [7, moment.date(), moment.time(), 1.5, 2]]
    loaded = read_checkins(saved(workbook(data=rows)))
    assert loaded.rows.rows() == [("7", None, 1706724000000, 1.5, 2, False)]


def test_a_workbook_reports_its_own_row_numbers(saved):
    loaded = read_checkins(saved(workbook((3, 0), data=[*CELLS, [], ["u", "p", "soon", 1, 2]])))
    assert [row.line for row in loaded.rejected] == [8]
    assert loaded.rows.rows() == EXPECTED


def test_two_fitting_sheets_need_a_choice(saved):
    path = saved(workbook(January=CELLS[:2], February=CELLS[::2]))
    with pytest.raises(PlaceguardError, match=r"January.*February.*--sheet"):
        read_checkins(path)
    assert read_checkins(path, Layout(sheet="February")).rows.rows() == EXPECTED[1:]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(saved, encoding):
    path = saved("text\nÓtimo café\n".encode(encoding))
    with pytest.raises(PlaceguardError, match=r"line \d is not utf-8.*--encoding"):
        read_tips(path)
    assert read_tips(path, Layout(encoding=encoding)).rows[0].text == "Ótimo café"


UNREADABLE = {
    "empty": (b"", "no rows"),
    "header alone": (",".join(NAMES), "no rows"),
    "empty array": ("[]", "no rows"),
    "cut gzip": (FILES["gzip"][:-20], "cut short"),
    "cut zstandard": (FILES["zstandard"][:-20], "cut short"),
    "cut parquet": (FILES["parquet"][:-20], "cut short"),
    "cut workbook": (FILES["excel"][:-200], "cut short"),
    "cut json": (FILES["json array"][:-20], r"line \d+: .*truncated"),
    "two files": (archive("a.csv", "b.csv"), "archive of 2 files"),
    "tar": (tar(), "tar archive"),
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_an_unreadable_file_is_named_with_the_cause(saved, form):
    content, cause = UNREADABLE[form]
    with pytest.raises(PlaceguardError, match=f"export: .*{cause}"):
        read_checkins(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PlaceguardError, match=r"gone\.csv: No such file"):
        read_tips(tmp_path / "gone.csv")


def test_limits_hold_before_and_after_unpacking(saved, monkeypatch):
    monkeypatch.setattr(stored, "_ALWAYS_UNPACKED", 1000)
    with pytest.raises(PlaceguardError, match="times its size"):
        read_tips(saved(bz2.compress(b"text\n" * 100_000)))
    with pytest.raises(PlaceguardError, match="over 2,000 columns"):
        read_tips(saved("text" + ",x" * 2000))
    monkeypatch.setattr(stored, "MAX_BYTES", 10)
    with pytest.raises(PlaceguardError, match="split it"):
        read_checkins(saved(CSV))


def test_a_pandas_frame_gives_the_same_checkins():
    frame = pd.DataFrame(DATED.to_dicts())
    naive = frame.assign(time=frame["time"].dt.tz_localize(None).astype("datetime64[s]"))
    for each in (frame, naive.convert_dtypes(), frame.set_index("user_id")):
        assert read_checkins(each).rows.rows() == EXPECTED
    gaps = pd.DataFrame({"user": [1, None], "text": ["Good", "Bad"]})
    assert [tip.user_id for tip in read_tips(gaps).rows] == ["1", None]
