import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.campaign.folder import read_grid, writing
from distbn.campaign.journal import appending, reading
from distbn.campaign.report.runs import read_runs
from distbn.campaign.running import preview
from tests.campaign.support import ASIA, plan, run, without_sandbox

FIXTURE = Path(__file__).with_name("fixtures") / "v1"
TROUBLE = """
import ctypes, os, signal
def raises(table): raise KeyError("no such luck")
def cycle(table): return [("smoke", "lung"), ("lung", "smoke")]
def segfault(table): ctypes.string_at(0)
def kills_its_ray_worker(table): os.kill(os.getppid(), signal.SIGKILL)
"""
NESTED = """{ algorithm = "order-ga", islands = 5, generations = 2 },
    { ensemble = "hc", resamples = 3 }"""


def lines(folder):
    return (folder / "out" / "cells.jsonl").read_bytes().splitlines()


def test_failures_are_recorded_and_the_rest_go_on(tmp_path):
    (tmp_path / "trouble.py").write_text(TROUBLE)
    distbn.load("asia").sample(300).to_csv(tmp_path / "a.csv", index=False)
    spec = """data = "a.csv"
    algorithms = [
        { function = ["trouble:raises", "trouble:cycle", "trouble:segfault"] },
        { algorithm = "bnc-pso", generations = 100000000, timeout = 0.2 },
        "hc",
    ]"""
    _, results = run(tmp_path, spec)
    assert list(results["status"]) == ["error", "error", "crashed", "timeout", "ok"]
    reasons = ["KeyError: 'no such luck'", "form a cycle", "signal 11", "after 0.2 s"]
    assert all(part in reason for part, reason in zip(reasons, results["reason"], strict=False))
    assert list(results["score"].notna()) == [False] * 4 + [True]
    assert results["score"][4] == distbn.learn(tmp_path / "a.csv", algorithm="hc").score

    def to_run(text, **options):
        return preview(plan(tmp_path, text).grid, tmp_path / "out", **options).to_run

    assert to_run(spec) == to_run(spec.replace("0.2", "0.1")) == 0
    assert to_run(spec.replace("0.2", "0.3")) == 1
    assert to_run(spec, retry_failed=True) == 4


@without_sandbox()
def test_only_new_cells_are_run_and_none_is_forgotten(tmp_path):
    spec = ASIA + "seeds = 2\nalgorithms = "
    twins = '["hc", { algorithm = "hc", name = "twin" }]'
    counts, first = run(tmp_path, spec + twins)
    assert (counts.to_run, len(first)) == (2, 4)
    counts, second = run(tmp_path, spec + '["mwst", { algorithm = "hc", name = "renamed" }]')
    assert (counts.to_run, counts.stored["ok"]) == (2, 2)
    assert list(second["algorithm"]) == ["mwst", "renamed"] * 2
    assert list(second["seconds"][1::2]) == list(first["seconds"][::2])
    counts, third = run(tmp_path, spec + twins)
    assert (counts.to_run, len(lines(tmp_path))) == (0, 4)
    pd.testing.assert_frame_equal(first, third)


def test_ray_gives_the_same_results_with_nested_work_and_a_lost_worker(
    tmp_path, ray_instance, monkeypatch
):
    monkeypatch.setattr("cluster.batches.RETRIES", 0)  # each retry would start a worker
    (tmp_path / "trouble.py").write_text(TROUBLE)
    killer = '{ function = "trouble:kills_its_ray_worker", seeds = [1] }'
    _, on_ray = run(tmp_path, f"{ASIA}seeds = 3\nalgorithms = [{NESTED}, {killer}]", workers=2)
    lost = on_ray["status"] == "crashed"
    assert list(on_ray["algorithm"][lost]) == ["trouble:kills_its_ray_worker"]
    shutil.rmtree(tmp_path / "out")
    with without_sandbox():
        _, here = run(tmp_path, f"{ASIA}seeds = 3\nalgorithms = [{NESTED}]")
    same = ["key", "status", "score", "held_out_log_likelihood", "evaluations"]
    assert on_ray[~lost][same].values.tolist() == here[same].values.tolist()


def test_a_journal_cut_anywhere_keeps_its_whole_lines(tmp_path):
    path = tmp_path / "cells.jsonl"
    with appending(path) as journal:
        journal.append("a", {"reason": "größe\n"})
        journal.append("b", {})
    whole = path.read_bytes()
    for cut in range(len(whole) + 1):
        path.write_bytes(whole[:cut])
        with appending(path) as journal:
            journal.append("c", {})
        keys = [json.loads(line)["key"] for line in path.read_bytes().splitlines()]
        assert keys == [*"ab"[: whole[:cut].count(b"\n")], "c"]


def test_a_damaged_line_costs_one_cell_and_the_last_line_of_a_cell_wins(tmp_path):
    first, last = (b'{"version":1,"key":"a","value":%d}\r\n' % value for value in (1, 2))
    (path := tmp_path / "cells.jsonl").write_bytes(first + b'\0\xff{"key":"b"\n[]\n' + last)
    with appending(path) as journal:
        assert (journal.get("a")["value"], journal.get("b"), journal.damaged) == (2, None, [2, 3])


def test_a_folder_has_one_writer_and_any_number_of_readers(tmp_path):
    grid = plan(tmp_path, ASIA + 'algorithms = "hc"').grid
    with writing(tmp_path / "out", grid) as journal:
        journal.append("a", {})
        with pytest.raises(InputError, match="Another process"):
            run(tmp_path, ASIA + 'algorithms = "tabu"')
        assert read_grid(tmp_path / "out") == grid
        with reading(tmp_path / "out" / "cells.jsonl") as seen:
            assert seen.get("a")


def test_another_programs_results_are_not_written_over(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.parquet").write_text("mine")
    with pytest.raises(InputError, match="holds no campaign"):
        run(tmp_path, ASIA + 'algorithms = "hc"')
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


@without_sandbox()
def test_a_command_that_writes_a_file_it_names_is_pointed_out(tmp_path, caplog):
    run(tmp_path, ASIA + 'algorithms = { name = "mine", command = ["touch", "log.txt"] }')
    assert "the command of mine names has changed" in caplog.text


def test_a_campaigns_folder_is_not_given_to_a_run(tmp_path):
    with writing(tmp_path / "out", plan(tmp_path, ASIA + 'algorithms = "hc"').grid):
        pass
    with pytest.raises(InputError, match="holds a campaign"):
        distbn.learn(distbn.load("asia").sample(20), out=tmp_path / "out")


def test_a_full_disk_says_that_the_cells_are_kept(tmp_path):
    grid = plan(tmp_path, ASIA + 'algorithms = "hc"').grid
    with pytest.raises(OSError, match=r"No space left.*intact"), writing(tmp_path / "out", grid):
        Path("/dev/full").write_text("a cell")


def test_a_folder_of_version_1_is_read_and_its_cells_stand(tmp_path):
    shutil.copytree(FIXTURE, tmp_path / "out")
    assert list(read_runs(tmp_path / "out").frame["status"]) == ["ok", "timeout"]
    counts, results = run(tmp_path, read_grid(FIXTURE).spec)
    assert (counts.to_run, counts.cells) == (0, 2)
    assert results["score"][0] == json.loads(lines(tmp_path)[0])["score"]


@pytest.mark.parametrize(
    ("was", "now", "message"),
    [
        ('"version":1', '"version":2', "later distbn"),
        ('"datasets":[0]', '"datasets":[7]', "damaged"),
    ],
)
def test_a_later_version_or_an_edited_grid_is_refused(tmp_path, was, now, message):
    text = (FIXTURE / "campaign.json").read_text().replace(was, now)
    (tmp_path / "campaign.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_grid(tmp_path)
