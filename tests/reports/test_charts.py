import math
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.reports.axis import Scale
from placeguard.reports.charts import Axis, Bar, Series, bar_chart, line_chart, scatter_chart

HOSTILE = '<script>"&</script>'
PLAIN = Axis("x")


def marks(chart, kind):
    return [e for e in ElementTree.fromstring(chart).find("svg").iter() if e.get("class") == kind]


@given(st.lists(st.integers(-(10**9), 10**9).map(lambda n: n / 1000), max_size=6), st.booleans())
def test_values_land_in_order_between_the_ends(values, log):
    axis = Axis("x", log=log)
    scale = Scale(axis, values, 10, 110)
    places = [scale(value) for value in sorted(filter(axis.shows, [*values, *scale.ticks]))]
    assert places == sorted(places)
    assert 10 <= places[0] <= places[-1] <= 110
    assert len(scale.ticks) <= 9


def test_bars_are_as_long_as_their_values():
    chart = bar_chart("t", [Bar("a", 1), Bar("b", 3), Bar("c", None), Bar("d", -1)], PLAIN)
    paths = [bar.get("d") for bar in marks(chart, "bar")]
    lengths = [float(d.split("H")[1].split("v")[0]) - float(d[1:].split()[0]) for d in paths]
    assert [length / lengths[0] for length in lengths] == pytest.approx([1, 3, 0, -1], abs=0.01)
    assert "c: n/a" in chart


@pytest.mark.parametrize("draw", [line_chart, scatter_chart])
def test_points_that_cannot_be_shown_are_left_out(draw):
    series = Series("s", [1, 2, 3, None, 5, 6], [1, math.nan, 0, 4, math.inf, 10])
    chart = draw("t", [series], PLAIN, Axis("y", log=True))
    assert [mark.findtext("title") for mark in marks(chart, "mark")] == ["s: 1 at 1", "s: 10 at 6"]


def test_an_interval_is_a_band_on_a_line_and_whiskers_on_a_scatter():
    series = [Series("s", [1, 2], [5, 6], low=[4, 5], high=[6, 7])]
    assert len(marks(line_chart("t", series, PLAIN, PLAIN), "band")) == 1
    assert len(marks(scatter_chart("t", series, PLAIN, PLAIN), "whisker")) == 2


def test_a_chart_of_nothing_has_axes_and_no_marks():
    for chart in (bar_chart("t", [], PLAIN), line_chart("t", [Series("s", [], [])], PLAIN, PLAIN)):
        assert marks(chart, "grid")
        assert not marks(chart, "mark") + marks(chart, "bar")


def test_names_stay_text():
    axis, series = Axis(HOSTILE), [Series(HOSTILE, [1], [1])] * 2
    bars = [Bar(HOSTILE, 1, group=HOSTILE), Bar("b", 2)]
    for chart in (bar_chart(HOSTILE, bars, axis), line_chart(HOSTILE, series, axis, axis)):
        figure = ElementTree.fromstring(chart)
        assert figure.findtext("figcaption") == figure.find("svg").get("aria-label") == HOSTILE
        assert figure.find(".//script") is None
