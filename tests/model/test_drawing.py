from itertools import pairwise
from xml.etree import ElementTree

import pytest

from distbn.graph.dag import Dag
from distbn.model.drawing import LEGENDS, REVERSIBLE, Stroke, inline_svg
from distbn.model.load import load
from distbn.model.network import model_of
from distbn.model.wrapping import wrapped

NAMES = [
    *("<script>", "</svg><b>", "=1+1", 'a"b\\', "a\\nb", "\\N", "&amp;", "a & b", "&#60;"),
    *("%5", "node", "-->", "größe", "{a|b}"),
]


def shapes(svg, kind):
    return ElementTree.fromstring(svg).findall(f".//{{*}}g[@class='{kind}']")


def texts(svg):
    return [" ".join(t.text for t in node.findall("{*}text")) for node in shapes(svg, "node")]


def lines(svg):
    return {edge.findtext("{*}title"): edge.find("{*}path").attrib for edge in shapes(svg, "edge")}


def test_names_stay_text():
    svg = inline_svg(Dag([*NAMES, "alone"], pairwise(NAMES)))
    assert sorted(texts(svg)) == sorted([*NAMES, "alone"])
    assert len(shapes(svg, "edge")) == len(NAMES) - 1
    assert "<script" not in svg


def test_long_names_wrap_and_control_characters_show():
    question = "How often in the last twelve months did you see a doctor?"
    svg = inline_svg(Dag([question, "bell\a"]))
    assert texts(svg) == [question, "bell\\x07"]
    assert len(shapes(svg, "node")[0].findall("{*}text")) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do you smoke every day?", ["Do you smoke", "every day?"]),
        ("您现在每天吸\uff0c还是偶尔吸烟", ["您现在每天", "吸\uff0c还是偶尔", "吸烟"]),
        ("systolic_blood_pressure", ["systolic_blood_pressure"]),
        (
            "times.seen.by.a.doctor_in_the_last_twelve_months",
            ["times.seen.", "by.a.doctor_", "in_the_last_", "twelve_", "months"],
        ),
        ("x" * 50 + "\r\n\nend", ["x" * 50, "", "end"]),
    ],
)
def test_lines_break_where_the_script_allows(text, expected):
    assert wrapped(text, 12).split("\n") == expected


def test_only_reversible_arcs_are_dashed():
    dag = Dag("abcde", [("a", "c"), ("b", "c"), ("d", "e")])
    svg = inline_svg(dag)
    assert [arc for arc, line in lines(svg).items() if "stroke-dasharray" in line] == ["d->e"]
    assert LEGENDS[REVERSIBLE] in "".join(ElementTree.fromstring(svg).itertext())
    assert "ashed" not in (known := inline_svg(dag, fixed=[("d", "e")]))
    assert "stroke-dasharray" not in known


def test_stronger_arcs_are_wider():
    strengths = {("a", "c"): Stroke(1.0), ("b", "c"): Stroke(0.4)}
    found = lines(inline_svg(Dag("abc", strengths), strengths))
    assert float(found["a->c"]["stroke-width"]) > float(found["b->c"]["stroke-width"])


def test_a_large_network_is_drawn_whole_and_compact(capfd):
    dag = model_of(load("link")).dag
    svg = inline_svg(dag)
    assert sorted(texts(svg)) == list(dag.nodes)
    *_, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
    assert 1 / 3 < width / height < 3
    assert not capfd.readouterr().err


@pytest.mark.parametrize(("variables", "fan"), [(60, 59), (1600, 3)])
def test_a_star_and_a_huge_tree_stay_compact(variables, fan):
    names = [f"v{number:04}" for number in range(variables)]
    svg = inline_svg(Dag(names, [(names[(n - 1) // fan], names[n]) for n in range(1, variables)]))
    assert (sorted(texts(svg)), len(lines(svg))) == (names, variables - 1)
    places = {tuple(map(node.find("{*}text").get, "xy")) for node in shapes(svg, "node")}
    assert len(places) == variables
    *_, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
    assert 1 / 3 < width / height < 3


@pytest.mark.parametrize("name", ["asia", "andes"])
def test_a_notebook_always_gets_the_same_picture(name):
    svg = load(name)._repr_svg_()
    assert svg.startswith("<svg")
    assert svg == load(name)._repr_svg_()


def test_a_caption_takes_the_place_of_a_name():
    svg = inline_svg(Dag("ab", [("a", "b")]), captions={"a": "Age <b>", "b": ""})
    assert (texts(svg), list(lines(svg))) == (["Age <b>", "b"], ["a->b"])


def test_numbers_stay_with_their_arcs_beside_an_unjoined_variable():
    arcs = [("a", "b"), ("b", "c"), ("c", "d")]
    svg = inline_svg(Dag("abcdz", arcs), labels=dict.fromkeys(arcs, "0.5"))
    boxes, numbers = (
        [float(each.find("{*}text").get("y")) for each in shapes(svg, kind)]
        for kind in ("node", "edge")
    )
    assert all(boxes[place] < y < boxes[place + 1] for place, y in enumerate(numbers))
