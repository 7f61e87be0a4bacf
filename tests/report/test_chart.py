import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.report.axis import Axis
from distbn.report.chart import MOST_POINTS, Point, Series, chart, histogram
from tests.report.pages import Page


def corners(path):
    return [tuple(map(float, pair)) for pair in re.findall(r"[ML]([\d.]+) ([\d.]+)", path["d"])]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_an_axis_holds_its_values_and_has_distinct_ticks(values):
    axis = Axis.around(values)
    ticks = axis.ticks(most=7)
    assert all(0 <= axis.share(value) <= 1 for value in values)
    assert 1 <= len({label for _, label in ticks}) == len(ticks) <= 8
    for value, label in ticks:
        assert float(label.replace(",", "").replace("−", "-")) == pytest.approx(value)


def test_counts_get_whole_ticks():
    assert [label for _, label in Axis.around([0, 1, 2]).ticks(most=8)] == ["0", "1", "2"]


def test_points_lie_to_scale_with_more_at_the_top():
    page = Page(chart([Series("", [(0, 0), (1, 1), (4, 2)])], "x", "y"))
    (x0, y0), (x1, y1), (x2, y2) = corners(page.find("path", "line")[0])
    assert (x2 - x0) / (x1 - x0) == pytest.approx(4, abs=0.01)
    assert y0 - y1 == pytest.approx(y1 - y2, abs=0.2)
    assert y0 > y1


def test_a_long_series_is_thinned_and_keeps_its_ends():
    long, ends = ([(n, n) for n in steps] for steps in (range(10_001), (0, 10_000)))
    thinned, straight = Page(chart([Series("", long), Series("", ends)], "x", "y")).find(
        "path", "line"
    )
    assert len(corners(thinned)) == MOST_POINTS
    assert corners(thinned)[:: MOST_POINTS - 1] == corners(straight)


def test_a_lone_point_shows_and_an_impossible_one_does_not():
    points = [Point(1, 2, "<b>note"), (2, math.nan), (3, -math.inf)]
    page = Page(chart([Series("<b>name", points)], "<b>x", "<b>y", "<b>caption"))
    assert len(page.find("path", "marker")) == 2  # with the legend's
    assert not page.find("b")
    assert "<b>note" in page.texts
    assert chart([Series("none", [(0, math.nan)])], "x", "y") == ""


@pytest.mark.parametrize("values", [[1, 2, 2, 3, 9], [-5e4] * 3])
def test_a_histogram_has_a_line_for_each_mark(values):
    page = Page(histogram(values, {"Chosen": 4}, "Score", "Members"))
    (x0, y0), (x1, y1) = corners(page.find("path", "dashed")[0])
    assert x0 == x1
    assert y0 > y1
    assert "Chosen" in page.texts
