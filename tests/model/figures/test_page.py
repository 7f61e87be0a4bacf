import re
import struct

import numpy as np
import pytest
from matplotlib.image import imread

import distbn
from distbn.model.drawing import FONT
from distbn.model.figures.fonts import characters_without_font
from tests.model.figures.support import ASIA, GROUPS, drawn

UNASSIGNED = "\u0378\U0003fffd"

needs_fonts = pytest.mark.skipif(bool(characters_without_font("a", FONT)), reason="no fonts")


def test_each_format_has_the_size_that_was_asked_for(tmp_path):
    size = {"width": "3in", "height": "10.16cm"}
    assert drawn(ASIA, tmp_path, **size).size == [216, 288]
    ASIA.export(tmp_path / "a.pdf", **size)
    assert re.search(rb"/MediaBox \[ 0 0 216 288 \]", (tmp_path / "a.pdf").read_bytes())
    for dpi, pixels in [(None, (900, 1200)), (100, (300, 400))]:
        ASIA.export(tmp_path / "a.png", dpi=dpi, overwrite=True, **size)
        assert imread(tmp_path / "a.png").shape[1::-1] == pixels
        per_metre = struct.unpack_from(">II", (tmp_path / "a.png").read_bytes().split(b"pHYs")[1])
        assert per_metre == pytest.approx([(dpi or 300) / 0.0254] * 2, abs=1)


@pytest.mark.parametrize(
    "options",
    [{}, {"width": "40mm"}, {"height": "30mm"}, {"direction": "right", "font_size": 20}],
)
def test_nothing_is_cut_off(options, tmp_path):
    named = {f"{name}, as they were recorded at the clinic": each for name, each in GROUPS.items()}
    ASIA.export(tmp_path / "a.png", groups=named, tiers=named, **options)
    ink = (imread(tmp_path / "a.png")[..., :3] < 0.99).any(axis=-1)
    assert ink.mean() > 0.1
    assert not np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).any()


def test_text_has_its_font_and_size_or_a_warning_says_otherwise(tmp_path, caplog):
    figure = drawn(ASIA, tmp_path, width="170mm", font="Times New Roman", font_size=9)
    text = figure.nodes["tub"].find("{*}text")
    assert text.get("font-family") == "Times New Roman"
    assert float(text.get("font-size")) * figure.zoom == pytest.approx(9, abs=0.01)
    assert not caplog.text
    figure = drawn(distbn.load("alarm"), tmp_path, width="60mm", height="60mm", font_size=9)
    assert f"The text is only {11 * figure.zoom:.1f} pt" in caplog.text


def test_a_wide_graph_is_turned_to_fit_unless_its_direction_is_given(tmp_path):
    star = distbn.load_graph([("cause", f"effect_{number}") for number in range(12)])
    turned = drawn(star, tmp_path, width="85mm")
    assert turned.zoom == 1
    assert len({turned.place(name)[1] for name in star.children("cause")}) == 12
    assert drawn(star, tmp_path, width="85mm", direction="down").zoom < 0.5


@needs_fonts
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_characters_that_no_font_has_are_named(suffix, tmp_path, caplog):
    graph = distbn.load_graph([(f"größe{UNASSIGNED[0]}", "a\u200db \N{MINUS SIGN}")])
    graph.export(tmp_path / "a.svg")
    graph.export(tmp_path / f"a.{suffix}", labels={graph.variables[1]: "size"}, font="serif")
    assert not caplog.text
    graph.export(tmp_path / f"b.{suffix}", groups={UNASSIGNED[1]: graph.variables})
    assert re.findall(r"U\+(\w+)", caplog.text) == ["0378", "3FFFD"]
    assert "Export as .svg" in caplog.text


@needs_fonts
def test_a_font_that_is_not_installed_is_named(tmp_path, caplog):
    ASIA.export(tmp_path / "a.pdf", font="No Such Font")
    assert "no font 'No Such Font'" in caplog.text
