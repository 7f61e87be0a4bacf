import re

import pytest

import distbn
from distbn.campaign.folder import writing
from tests.campaign.support import measure, plan, run
from tests.support import ROOT

PAGE = (ROOT / "docs" / "campaigns.md").read_text(encoding="utf-8")
SPECS = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)


def spec_with(words):
    (spec,) = [each for each in SPECS if words in each]
    return spec


def test_the_grid_has_the_size_that_the_page_says(tmp_path):
    assert len(plan(tmp_path, spec_with("mixed")).grid.variants) == 6 + 1 + 2


def test_the_callable_runs(tmp_path):
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1])
    assert [cell["arc_count"] for cell in measure(tmp_path, spec_with("mine.py"))[1:]] == [2, 4]


def test_the_metrics_run_and_adding_them_repeats_no_search(tmp_path):
    (code,) = re.findall(r"```python\n(# measures.py.*?)```", PAGE, re.DOTALL)
    (tmp_path / "measures.py").write_text(code)
    spec = spec_with("measures.py")
    campaign = plan(tmp_path, bare := spec.partition("metrics")[0])
    with writing(tmp_path / "out", campaign.grid) as journal:
        for cell, figures in zip(campaign.grid.cells(), measure(tmp_path, bare), strict=True):
            journal.append(campaign.grid.key(cell), {"status": "ok", "release": "1"} | figures)
    counts, results = run(tmp_path, spec)
    assert (counts.stored, counts.ran) == ({"ok": 2}, {})
    rows, truth = distbn.load("asia").sample(500), distbn.load("asia").arcs
    for cell in results.itertuples():
        arcs = list(map(tuple, cell.arcs))
        assert cell.wrong_roots == len({arc[1] for arc in arcs} ^ {arc[1] for arc in truth})
        risk = distbn.fit(arcs, rows).network.query("lung", {"smoke": "yes"})["yes"]
        assert cell.risk == pytest.approx(risk)

    stored = (journal := tmp_path / "out" / "cells.jsonl").read_text()
    assert run(tmp_path, spec)[1].equals(results)
    assert journal.read_text() == stored
