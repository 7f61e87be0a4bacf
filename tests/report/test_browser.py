"""The page's scripts, at work in Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import distbn
from distbn.model.network import Network, model_of
from distbn.report.run import render_run
from tests.report.pages import Page, network, record

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1200,900"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
TOOLS = """
const one = (selector) => document.querySelector(selector);
const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
const box = () => one(".canvas svg").getAttribute("viewBox").split(" ").map(Number);
const fire = (target, Kind, type, details) =>
  target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, ...details }));
const find = (text) => fire(Object.assign(one("input"), { value: text }), Event, "change");
const seen = {};
"""


def visit(page, steps, folder):
    """Run `steps` after the page's own scripts, and return what they put in `seen`."""
    browser = shutil.which("chromium") or pytest.skip("no chromium")
    report = 'document.body.replaceChildren("SEEN" + JSON.stringify(seen) + "SEEN");'
    path = folder / "page.html"
    path.write_text(f'{page}<script type="module">{TOOLS}{steps}{report}</script>', "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run([*command, path.as_uri()], capture_output=True, check=True, timeout=120)
    return json.loads(html.unescape(re.search("<body>SEEN(.*)SEEN", done.stdout.decode())[1]))


def test_a_variable_is_found_among_hundreds_with_its_neighbours(tmp_path):
    link, name = distbn.load("link"), "N56_d_m"
    steps = """
        seen.whole = box();
        one("[name=in]").click();
        seen.zoomed = box();
        fire(one(".canvas"), PointerEvent, "pointerdown", { clientX: 300, clientY: 400 });
        fire(one(".canvas"), PointerEvent, "pointermove", { clientX: 340, clientY: 400 });
        fire(one(".canvas"), PointerEvent, "pointerup");
        seen.dragged = box();
        find("n56_D_m");
        seen.near = texts(".near.node text");
        seen.listed = texts("aside li button");
        seen.arcs = texts(".near.edge title");
        const canvas = one(".canvas").getBoundingClientRect();
        seen.shapes = [...document.querySelectorAll(".near.node")].map((shape) => {
          const { left, right, top, bottom, height } = shape.getBoundingClientRect();
          const across = left >= canvas.left && right <= canvas.right;
          return { inside: across && top >= canvas.top && bottom <= canvas.bottom, height };
        });
        one("aside li button").click();
        seen.next = texts(".chosen text");
        find("no such name");
        seen.status = texts("[role=status]");
        one("[name=all]").click();
        seen.again = box();
    """
    seen = visit(render_run(link, record(link), ()), steps, tmp_path)
    neighbours = link.parents(name) + [child for parent, child in link.arcs if parent == name]
    assert seen["zoomed"][2] == pytest.approx(seen["whole"][2] / 1.5)
    assert seen["dragged"][0] < seen["zoomed"][0]
    assert seen["listed"] == neighbours
    assert sorted(seen["near"]) == sorted([name, *neighbours])
    assert len(seen["arcs"]) == len(neighbours)
    assert all(shape["inside"] and shape["height"] > 18 for shape in seen["shapes"])
    assert seen["next"] == neighbours[:1]
    assert "No variable" in seen["status"][0]
    assert seen["again"] == seen["whole"]


def test_a_click_shows_a_table_and_names_run_nothing(tmp_path):
    names = ["</script><img src=x>", "<!--", "<script>document.title='run'</script>"]
    arcs = [(names[0], names[2]), (names[1], names[2])]
    small = network(names, arcs, states=("<img src=x>", "=1+1"))
    model, label = model_of(small), "<img src=x> Ever smoked?"
    variables = {**model.variables, names[2]: replace(model.variables[names[2]], label=label)}
    rows = dict.fromkeys(names, np.array(1203.5)) | {names[2]: np.array([[0, 3], [0.5, 1200]])}
    small = Network(replace(model, variables=variables, rows=rows))
    steps = """
        find("smoked");
        seen.found = texts("aside h3, aside h3 + p");
        find("");
        fire(one("#node3 text"), MouseEvent, "click");
        seen.rows = texts("aside td.rows");
        seen.heading = texts("aside h3");
        seen.labels = texts("aside tbody th");
        seen.cells = texts("aside td:not(.rows)").map(Number);
        seen.images = document.images.length;
        seen.title = document.title;
        seen.before = texts("#section-2 td.number");
        one("#section-2 th.number").click();
        seen.after = texts("#section-2 td.number");
    """
    page = render_run(small, record(small), (), dict(zip(arcs, (9.0, 1000.0), strict=True)))
    seen = visit(page, steps, tmp_path)
    table = small.probabilities(names[2])
    assert seen["heading"] == [names[2]]
    assert seen["found"] == [names[2], label]
    assert [names[2], label, "categorical"] in [row[:3] for row in Page(page).rows]
    assert seen["rows"] == ["0", "3", "0.5", "1,200"]
    assert seen["labels"] == [label for row in table.index for label in row]
    assert seen["cells"] == pytest.approx(table.to_numpy().ravel(), abs=0.00051)
    assert (seen["images"], seen["title"]) == (0, "Network learned from survey.csv")
    assert seen["before"] == seen["after"][::-1] == ["1,000.0", "9.0"]


def test_the_warning_about_blanks_is_seen_without_scrolling(tmp_path):
    names = ["<img src=x>", *(f"question {number}" for number in range(200))]
    arcs = [[names[0], name] for name in names[1:]]
    star = network(names, map(tuple, arcs))
    steps = """
        seen.arcs = texts("[role=alert] span");
        seen.bottom = one("[role=alert]").getBoundingClientRect().bottom;
        seen.images = document.images.length;
    """
    seen = visit(render_run(star, record(star) | {"blank_arcs": arcs}, ()), steps, tmp_path)
    assert seen["arcs"] == [" → ".join(arc) for arc in arcs]
    assert 0 < seen["bottom"] < 450
    assert seen["images"] == 0
