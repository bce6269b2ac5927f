import csv
import io

import pytest

from placeguard.reports.spreadsheet import write_csv


def written(header, *rows):
    stream = io.StringIO(newline="")
    write_csv(stream, header, rows)
    return stream.getvalue()


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "\r=1", "\uff1d1"])
def test_a_formula_becomes_text_in_headers_and_cells(formula):
    rows = csv.reader(io.StringIO(written([formula], [formula]), newline=""))
    assert list(rows) == [["'" + formula]] * 2


def test_numbers_stay_numbers_and_other_text_is_only_quoted():
    assert written(["a"], [-1.5, 2, None, 'x;="y"']) == '"a"\r\n-1.5,2,"","x;=""y"""\r\n'
