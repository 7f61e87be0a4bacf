import json
import math
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn import InputError
from distbn.campaign.folder import read_grid, writing
from distbn.campaign.grid import Dataset, Grid, Variant
from distbn.campaign.journal import temporary
from distbn.campaign.shards import dealt
from tests.campaign.processes import eventually
from tests.campaign.support import ASIA, command, without_sandbox, write_spec
from tests.support import ROOT

MINE = """
import pathlib, time
def learn(table, seed):
    if seed > 2 and (gate := pathlib.Path("stall")).exists():
        gate.write_text("reached")
        time.sleep(600)
    return [("smoke", "lung"), ("lung", "xray")][: seed % 3]
def size(arcs): return len(arcs)
"""
SPEC = ASIA + 'seeds = 3\nalgorithms = ["hc", "mwst"]\n'
WITH_METRIC = 'metrics = "mine.py:size"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    write_spec(tmp_path, SPEC)
    with without_sandbox():
        yield


def run(out, shard=None, options=""):
    options += f" --shard {shard}" if shard else " --workers 1 --no-report"
    return command(f"run spec.toml --out {out} {options}")


def merge(arguments):
    return command(f"merge {arguments} --no-report")


def results(folder):
    """Without the clocks."""
    frame = pd.read_parquet(f"{folder}/results.parquet")
    return frame.drop(columns=["seconds", "cpu_seconds", "trace"])


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def grid_of(tables, seeds):
    datasets = [Dataset(network=str(n), rows=1, key=str(n)) for n in range(tables)]
    shared = {"settings": {}, "datasets": list(range(tables))}
    variants = [
        Variant(name=str(n), key=str(n), seeds=list(range(count)), **shared)
        for n, count in enumerate(seeds)
    ]
    return Grid(title="", score="bic", spec="", datasets=datasets, variants=variants)


@given(st.integers(1, 4), st.lists(st.integers(1, 7), min_size=1, max_size=6), st.integers(1, 9))
def test_shards_differ_by_one_cell_in_all_on_a_table_and_of_an_algorithm(tables, seeds, total):
    grid = grid_of(tables, seeds)
    cells = list(dealt(grid, total))
    assert [cell for cell, _ in cells] == list(grid.cells())
    for kind in (lambda c: 0, lambda c: c.dataset, lambda c: (c.dataset, c.variant)):
        counts = Counter((kind(cell), number) for cell, number in cells)
        for each in {each for each, _ in counts}:
            sizes = [counts[each, number] for number in range(1, total + 1)]
            assert max(sizes) - min(sizes) <= 1


def test_with_one_seed_no_shard_is_left_with_one_algorithm():
    pairs = {(cell.variant, number) for cell, number in dealt(grid_of(3, [1, 1, 1]), 3)}
    assert pairs == set(product(range(3), [1, 2, 3]))


def test_three_shards_one_killed_and_rerun_merge_into_the_results_of_one_run():
    entries = 'algorithms = ["hc", { function = "mine.py:learn" }]\n'
    write_spec(Path(), ASIA + "seeds = 6\n" + entries + WITH_METRIC)
    (gate := Path("stall")).touch()
    arguments = ["campaign", "run", "spec.toml", "--out", "study", "--shard", "2/3"]
    with subprocess.Popen([Path(sys.executable).with_name("distbn"), *arguments]) as task:
        try:
            eventually(lambda: gate.read_text() or task.poll() is not None, 600)
            gate.unlink()
            assert run("study", "1/3")["ran"] == run("study", "3/3")["ran"] == 4
            with pytest.raises(InputError, match="Another process"):
                run("study", "2/3")
        finally:
            task.kill()
    with pytest.raises(InputError, match=r"(?s)learn on asia-200, seed 4.*unfinished: 2\n"):
        merge("study --out study")

    counts = run("study", "2/3")
    assert (counts["stored"], counts["ran"]) == (3, 1)
    assert merge("study --out study")["stored"] == run("whole")["ran"] == 12
    pd.testing.assert_frame_equal(results("study"), results("whole"))
    assert list(results("study")["size"][1::2]) == [0, 1, 2] * 2
    assert read_grid("study") == read_grid("whole")
    assert run("study")["ran"] == 0


def test_a_merge_names_what_is_missing_and_is_safe_to_repeat(caplog):
    run("a", "1/6"), run("b", "4/6")
    with pytest.raises(
        InputError, match=r"(?s)missing: 4\n.*Shards of 6 that are missing: 2-3,5-6"
    ):
        merge("a b --out all")
    assert not Path("all").exists()
    assert merge("a b --out all --partial")["missing"] == 4
    assert "hc on asia-200, seed 1" in caplog.text
    assert len(results("all")) == 2

    for number in (2, 3, 5, 6):
        run("c", f"{number}/6")
    assert merge("c --out all")["missing"] == 0
    merged, sources = files("all"), files("c")
    for again in ("c --out all", "c b a a --out all", "all a/shards/1-of-6 --out all"):
        merge(again)
        assert (files("all"), files("c")) == (merged, sources)


def test_a_shard_that_stopped_before_its_metrics_is_unfinished():
    write_spec(Path(), SPEC + WITH_METRIC)
    run("study", "1/1")
    journal = Path("study/shards/1-of-1/cells.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match=r"lack their metrics: \d\n.*unfinished: 1"):
        merge("study --out study")
    assert run("study", "1/1")["ran"] == merge("study --out study")["missing"] == 0


@pytest.mark.parametrize(
    ("spec", "difference"),
    [
        (SPEC.replace("200", "201"), "the table asia-201"),
        (SPEC + "max_parents = 1", "the algorithm hc"),
        (SPEC.replace("seeds = 3", "seeds = 2"), "the algorithm hc"),
        (SPEC + WITH_METRIC, "the metric size"),
    ],
)
def test_folders_of_different_specs_are_refused(spec, difference):
    run("a", "1/6"), merge("a --out all --partial")
    write_spec(Path(), spec)
    run("b", "2/6"), run("a", "3/6")
    before = files(".")
    for arguments in ("a/shards/1-of-6 b --out new", "b --out all", "a --out a"):
        with pytest.raises(InputError, match=f"different specs.*{difference}"):
            merge(f"{arguments} --partial")
    assert files(".") == before


def test_a_longer_timeout_or_a_comment_makes_no_other_spec():
    run("study", "1/2")
    write_spec(Path(), SPEC + "timeout = 500 # for the second")
    run("study", "2/2")
    assert merge("study --out study")["stored"] == 6


def test_a_merged_campaign_grows_by_shards_that_repeat_no_cell():
    run("study", "1/2"), run("study", "2/2"), merge("study --out study")
    write_spec(Path(), SPEC.replace("seeds = 3", "seeds = 4"))
    left = [run("study", shard, "--dry-run")["to_run"] for shard in ("1/2", "2/2")]
    assert [run("study", shard)["ran"] for shard in ("1/2", "2/2")] == left
    assert sum(left) == 2
    assert merge("study --out study")["stored"] == 8


def test_a_whole_run_finishes_what_its_shards_began_and_outdates_them():
    run("study", "1/2")
    with pytest.raises(InputError, match="only shards"):
        command("report study")
    write_spec(Path(), SPEC.replace("seeds = 3", "seeds = 4"))
    assert run("study", options="--dry-run")["to_run"] == run("study")["ran"] == 5
    with pytest.raises(InputError, match="different specs"):
        merge("study --out study")


def test_a_shard_may_be_empty_but_not_out_of_range():
    assert run("study", "9/9")["cells"] == 0
    for shard in ("0/3", "4/3", "3", "1/0", "a/b", "/3"):
        with pytest.raises(InputError, match="I from 1 to N"):
            run("study", shard)
    with pytest.raises(InputError, match="typo holds no campaign"):
        merge("study typo --out study")


def test_a_success_beats_a_failure_and_a_longer_try_a_shorter():
    lines = [{"reason": "", "timeout": limit} for limit in (1, 5, None)] + [{"status": "ok"}]
    for pair in product(lines, repeat=2):
        with temporary() as ours, temporary() as theirs:
            ours.append("a", pair[0]), theirs.append("a", pair[1])
            ours.take(theirs, ["a"])
            assert ours.get("a") == {"version": 1, "key": "a", **max(pair, key=lines.index)}


def test_a_folder_of_the_first_release_is_merged_whole():
    shutil.copytree(ROOT / "tests/released/0.1.0/campaign", "old")
    merge("old --out new")
    stored = pd.read_parquet("old/results.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("new/results.parquet")[stored.columns], stored)


def test_an_edited_line_is_named_and_its_cell_runs_again(caplog):
    run("study", "1/1")
    journal = Path("study/shards/1-of-1/cells.jsonl")
    *others, last = journal.read_text().splitlines(keepends=True)
    whole = json.loads(last)
    edits = [{"score": "high"}, {"score": math.nan}, {"status": "fine"}, {"status": "timeout"}]
    edits += [{"trace": []}, {"trace": [{}]}, {"arcs": [["a"]]}, {"f1": []}, {"sid": 2**63}]
    lines = [whole | each for each in edits]
    lines += ({k: v for k, v in whole.items() if k != lost} for lost in ("status", "seconds"))
    for line in lines:
        caplog.clear()
        journal.write_text("".join([*others, json.dumps(line), "\n"]))
        with pytest.raises(InputError, match=r"missing: 1\n"):
            merge("study --out study")
        assert f"damaged lines of {journal}: 6." in caplog.text
    assert run("study", "1/1")["ran"] == 1
    assert merge("study --out study")["stored"] == 6


def test_a_merge_keeps_cells_that_the_spec_no_longer_names():
    run("a")
    with writing("a", read_grid("a")) as journal:
        journal.append("earlier", {"value": 1})
    merge("a --out b")
    assert json.loads(Path("b/cells.jsonl").read_text().splitlines()[-1])["key"] == "earlier"


def test_without_the_calls_that_windows_lacks_only_a_run_is_refused(monkeypatch):
    run("study", "1/1")
    for name in ("fork", "killpg"):
        monkeypatch.delattr(f"os.{name}")
    with pytest.raises(InputError, match=r"Windows.*WSL"):
        run("other")
    assert not Path("other").exists()
    assert run("other", options="--dry-run")["to_run"] == merge("study --out b")["stored"] == 6
