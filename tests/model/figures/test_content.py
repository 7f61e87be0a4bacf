import json
import re
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.model.figures.figure import GROUP_STYLES
from tests.model.figures.support import ASIA, GROUPS, drawn, line, words
from tests.model.test_drawing import NAMES

MIXED = Path(__file__).parents[1] / "fixtures" / "network-v2.json"
TABLE = "Wave 2\nLabel;Name;group;tier\nX-ray;xray;Late;10\nSmoking, daily;smoke;Early;9\n;asia;;\n"


@pytest.fixture
def run(tmp_path):
    """An ensemble's folder, with a label, tiers and a vote of each kind."""
    distbn.load_graph(ASIA).export(tmp_path / "network.json")
    network = json.loads((tmp_path / "network.json").read_text())
    network["variables"][0]["label"] = "Visit to Asia"
    (tmp_path / "network.json").write_text(json.dumps(network))
    settings = {"knowledge": {"tiers": [["asia", "smoke"], ["xray"]]}}
    record = {"command": "ensemble", "settings": settings, "data": {}}
    (tmp_path / "run.json").write_text(json.dumps(record))
    votes = {("asia", "tub"): "0.6,undetermined", ("bronc", "dysp"): "0.8,against the vote"}
    rows = [f"{a},{b},{votes.get((a, b), '1,directed')}" for a, b in ASIA.arcs]
    (tmp_path / "arcs.csv").write_text("\n".join(["from,to,strength,mark", *rows]))
    return distbn.load(tmp_path)


def test_labels_come_from_any_source_and_a_later_one_wins(run, tmp_path, caplog):
    (table := tmp_path / "variables.csv").write_text(TABLE)
    book = tmp_path / "book.toml"
    book.write_text('[columns.tub]\nlabel = "TB"\n[columns.id]\nlabel = "Number"')
    series = pd.Series({"bronc": "Bronchitis", "lung": np.nan})
    found = drawn(run, tmp_path, labels=["stored", table, str(book), "xray=a = b", series]).texts
    assert found == {name: name for name in ASIA.variables} | {
        "asia": "Visit to Asia",
        "smoke": "Smoking, daily",
        "tub": "TB",
        "xray": "a = b",
        "bronc": "Bronchitis",
    }
    assert "the graph lacks: 'id'" in caplog.text


def test_groups_come_from_any_source(run, tmp_path):
    (table := tmp_path / "variables.csv").write_text(TABLE)
    (bare := tmp_path / "bare.txt").write_text("xray\tLate\nsmoke\tEarly\n")
    (knowledge := tmp_path / "knowledge.toml").write_text('tiers = [["smoke"], ["xray"]]')
    for source, names in [
        (table, ["Late", "Early"]),
        (bare, ["Late", "Early"]),
        (knowledge, ["Tier 1", "Tier 2"]),
        ("stored", ["Tier 1", "Tier 2"]),
        (["A=smoke, asia", "xray"], ["A", "Group 2"]),
        ([["smoke"], ["xray"]], ["Group 1", "Group 2"]),
        ({"A": "smoke", 2: ["xray"]}, ["A", "2"]),
    ]:
        figure = drawn(run, tmp_path, groups=source)
        assert figure.legend[:3] == [*names, "Other"]
        assert len({figure.fill(name) for name in ("smoke", "xray", "lung")}) == 3
    assert drawn(run, tmp_path, tiers=table).legend[:3] == ["9", "In no tier", "10"]


def test_groups_differ_in_grey_in_shape_and_without_red_or_green_cones():
    styles = list(GROUP_STYLES.values())
    codes = [re.search(r'fillcolor="#(\w+)"', style)[1] for style in styles] + ["ffffff"]
    shades = np.array([list(bytes.fromhex(code)) for code in codes]) / 255
    linear = np.where(shades > 0.04045, ((shades + 0.055) / 1.055) ** 2.4, shades / 12.92)
    grey = np.array([0.2126, 0.7152, 0.0722])
    # Viénot, Brettel and Mollon 1999: what protanopes and deuteranopes see.
    protan = [[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]]
    deutan = [[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]]
    for vision in (np.eye(3), protan, deutan):
        lightness = 116 * np.cbrt(linear @ np.transpose(vision) @ grey) - 16
        assert np.diff(np.sort(lightness)).min() > 5
    for style, fill in zip(styles, linear @ grey + 0.05, strict=False):
        assert (1.05 / fill if "white" in style else fill / 0.05) > 4.5  # the text's contrast
    assert len({tuple(re.findall(r"(?:shape|style)=\w+", style)) for style in styles}) == 8


@pytest.mark.parametrize(("direction", "axis"), [("down", 1), ("right", 0)])
def test_tiers_stand_in_their_order_even_against_the_arcs(direction, axis, tmp_path):
    tiers = {"C": ["xray", "dysp"], "A": ["asia", "tub"], "B": ["smoke", "lung", "bronc", "either"]}
    figure = drawn(ASIA, tmp_path, tiers=tiers, direction=direction)
    places = [[figure.place(name)[axis] for name in names] for names in tiers.values()]
    assert all(max(one) < min(other) for one, other in pairwise(places))
    assert figure.legend[:3] == list(tiers)
    ASIA.export(tmp_path / "tiers.dot", tiers=tiers, groups=GROUPS, labels={"tub": "TB"})
    again = distbn.load_graph(tmp_path / "tiers.dot")
    assert (again.variables, again.arcs) == (ASIA.variables, ASIA.arcs)


def test_a_neighbourhood_is_the_blanket_or_within_some_steps(tmp_path):
    alarm = distbn.load("alarm")
    figure = drawn(alarm, tmp_path, around="HR")
    assert set(figure.nodes) == {"HR", *alarm.markov_blanket("HR")}
    assert set(figure.arcs) == {arc for arc in alarm.arcs if set(arc) <= set(figure.nodes)}
    assert f"The Markov blanket of HR: {len(figure.nodes)} of 37 variables" in figure.legend
    near = drawn(ASIA, tmp_path, around="asia,xray", steps=1)
    assert set(near.nodes) == {"asia", "tub", "xray", "either"}
    assert set(drawn(ASIA, tmp_path, around="asia", steps=2).nodes) == {"asia", "tub", "either"}


def test_a_part_keeps_the_directions_and_colours_of_the_whole(tmp_path):
    whole = drawn(ASIA, tmp_path, groups=GROUPS)
    part = drawn(ASIA, tmp_path, groups=GROUPS, around="xray")
    assert line(part.arcs["either", "xray"]) == (1, 1, None, False)  # alone, it could be turned
    assert part.fill("xray") == whole.fill("xray")
    assert part.legend[:2] == ["Findings", "Other"]


def test_an_ensemble_is_drawn_by_its_strengths_and_votes(run, tmp_path):
    figure = drawn(run, tmp_path, numbers="strengths")
    arcs = [figure.arcs[arc] for arc in [("smoke", "lung"), ("bronc", "dysp"), ("asia", "tub")]]
    assert [words(arc) for arc in arcs] == ["1.00", "0.80", "0.60"]
    assert [line(arc)[1] for arc in arcs] == [3, 2.5, 2]
    assert line(arcs[0])[2] is None
    assert all(line(one)[2] != line(other)[2] for one, other in combinations(arcs, 2))
    assert {"In half of them", "Turned against the vote", "Numbers: strength"} < set(figure.legend)
    plain = drawn(run, tmp_path, plain_arcs=True)
    assert (set(map(line, plain.arcs.values())), plain.legend) == ({(1, 1, None, False)}, [])
    assert drawn(run, tmp_path, no_legend=True).legend == []


def test_slopes_and_latent_variables_are_shown(tmp_path, caplog):
    mixed = distbn.load(MIXED)
    assert words(drawn(mixed, tmp_path, around="recovered").arcs["level", "recovered"]) == "0.50"
    assert not any(map(words, drawn(mixed, tmp_path, numbers="none").arcs.values()))
    figure = drawn(distbn.load_graph("dag { a <-> b }"), tmp_path)
    assert [name for name, box in figure.nodes.items() if box[1].get("stroke-dasharray")] == ["U1"]
    assert "Latent" in figure.legend
    assert not caplog.text


def test_users_text_stays_text(tmp_path):
    texts = [*NAMES, "&key1", "\\G\\l", '"] evil [URL="x']
    graph = distbn.load_graph(list(pairwise(texts)))
    options = {
        "labels": dict(zip(texts, reversed(texts), strict=True)),
        "groups": {text: [text] for text in texts[-8:]},
        "tiers": {text: [text] for text in texts},
    }
    figure = drawn(graph, tmp_path, **options)
    assert sorted(figure.texts.values()) == sorted(texts)
    assert figure.legend[: len(texts) + 8] == texts + texts[-8:]
    tags = {each.tag.partition("}")[2] for each in figure.root.iter()}
    assert tags <= {"svg", "g", "title", "text", "path", "polygon", "polyline", "ellipse"}
    graph.export(tmp_path / "figure.dot", **options)
    assert distbn.load_graph(tmp_path / "figure.dot").arcs == graph.arcs


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.svg", {"label": {}}, "Unknown option 'label'. Did you mean 'labels'"),
        ("a.svg", {"labels": {"smok": "S"}}, "in --labels: 'smok'. Did you mean 'smoke'"),
        ("a.svg", {"labels": "Smoking"}, "--labels takes `stored`, a codebook"),
        ("a.svg", {"labels": 3}, "takes a dict of names and texts"),
        ("a.svg", {"labels": "stored"}, "No variable has a stored label"),
        ("a.svg", {"labels": "absent.csv"}, "Cannot read absent.csv. No such file"),
        ("a.svg", {"tiers": "stored"}, "No tiers are stored"),
        ("a.svg", {"tiers": ["A=tub", "B=tub"]}, "'tub' is in both 'A' and 'B'"),
        ("a.svg", {"groups": {"tub": "Disease"}}, "in --groups: 'Disease'"),
        ("a.svg", {"around": "lungs"}, "in --around: 'lungs'. Did you mean 'lung'"),
        ("a.svg", {"steps": 2}, "--steps goes with --around"),
        ("a.svg", {"width": 85}, "--width takes a length with its unit"),
        ("a.svg", {"height": "0mm"}, "--height must be from"),
        ("a.svg", {"font": 'a" onload="b'}, "--font takes the name of a family"),
        ("a.svg", {"font_size": 0}, "--font-size should be greater"),
        ("a.svg", {"numbers": "strengths"}, "This graph has no strengths"),
        ("a.svg", {"numbers": "slopes"}, "needs a network with measurements"),
        ("a.pdf", {"dpi": 300}, "--dpi is for a .png file"),
        ("a.png", {"width": "60in"}, "limit is 12,000. Pass --dpi 200"),
        ("a.dot", {"width": "85mm"}, "--width is for a .pdf"),
        ("a.csv", {"around": "lung"}, "--around is for a picture"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(name, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        ASIA.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "needs the columns `variable`"),
        (b"variable,a,b\ntub,1,2", "and `label`"),
        (b"variable,label\nage,Age", "no label to any variable of the graph. It names 'age'"),
        (b"variable,label\nlung,L\nasia,A\ntub,TB, open", "row of 'tub' has too many cells"),
        (b'variable,label\ntub,"TB\nlung,L', "not valid CSV"),
        (b"tub,Tuberkul\xf6s", "not UTF-8"),
    ],
)
def test_a_bad_table_of_labels_is_refused(content, message, tmp_path):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        drawn(ASIA, tmp_path, labels=tmp_path / "labels.csv")


def test_what_a_large_graph_cannot_show_is_refused(tmp_path):
    chain = distbn.load_graph(list(pairwise(range(600))))
    for options, message in [
        ({"groups": [[name] for name in range(9)]}, "9 groups"),
        ({"tiers": [[0], [1]]}, "--tiers draws up to 500"),
        ({"direction": "right"}, "needs a layout in layers"),
    ]:
        with pytest.raises(InputError, match=message):
            drawn(chain, tmp_path, **options)
