from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

import distbn
from distbn import InputError
from tests.model.figures.support import ASIA, Svg, line

FOUND = [("tub", "asia"), ("smoke", "xray"), ("smoke", "lung"), ("dysp", "smoke")]


def random_arcs(rng):
    return [arc for arc in combinations(rng.permutation(list("abcdefg")), 2) if rng.random() < 0.4]


@pytest.mark.parametrize("seed", range(4))
def test_the_figure_shows_what_is_printed_and_needs_no_colour(seed, tmp_path):
    rng = np.random.default_rng(seed)
    ours, theirs = random_arcs(rng), random_arcs(rng)
    found = distbn.compare(ours, theirs, figure=tmp_path / "a.svg")
    assert found == distbn.compare(ours, theirs)
    figure, by_look = Svg(tmp_path / "a.svg"), defaultdict(set)
    for arc, drawn in figure.arcs.items():
        by_look[line(drawn)].add(arc)
    kinds = [set(ours) & set(theirs), set(found.added), set(found.missing), set(found.reversed)]
    assert [by_look[line(sample)] for sample in figure.samples] == kinds
    names = ["Shared", "Added", "Missing", "Reversed"]
    assert figure.legend == [f"{n} ({len(arcs)})" for n, arcs in zip(names, kinds, strict=True)]


def test_a_part_of_a_difference_says_how_much_it_shows(tmp_path):
    distbn.compare(FOUND, ASIA, figure=tmp_path / "a.svg", around="xray")
    figure = Svg(tmp_path / "a.svg")
    assert set(figure.nodes) == {"xray", "smoke", "either"}
    assert figure.legend[1:3] == ["Added (1 of 2)", "Missing (1 of 6)"]


def test_a_cycle_of_both_graphs_arcs_fits_in_a_tier(tmp_path):
    distbn.compare(FOUND, ASIA, figure=tmp_path / "a.svg", tiers=[ASIA.variables])
    assert len(Svg(tmp_path / "a.svg").arcs) == 10


def test_a_figure_needs_a_file_that_it_may_write(tmp_path):
    (tmp_path / "old.pdf").write_text("work")
    for options, message in [
        ({"width": "85mm"}, "--width goes with --figure"),
        ({"figure": tmp_path / "a.bif"}, "Choose from: .pdf, .svg"),
        ({"figure": tmp_path / "old.pdf"}, "already exists"),
    ]:
        with pytest.raises(InputError, match=message):
            distbn.compare(FOUND, ASIA, **options)
    assert (tmp_path / "old.pdf").read_text() == "work"
