import csv
import math
import re
import shutil
import socket
import statistics
import subprocess

import pytest

from distbn import InputError
from distbn.campaign.grid import OwnMetric
from distbn.campaign.report.runs import read_runs
from distbn.campaign.report.tables import ReportTable, Spread
from distbn.campaign.report.verdict import budget_cautions
from distbn.campaign.report.writing import write_report
from tests.campaign.stored import record, store

HOSTILE = "=1+1 <script>|$\\frac{$ a_b & 5%"


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_report_with_failures_and_hostile_names(tmp_path):
    good = [-10.0, -12.0, -17.0]
    store(tmp_path, {HOSTILE: good, "_flaky": [-1.0, None, None], "broken": [None] * 3})
    page = write_report(tmp_path).read_text(encoding="utf-8")
    assert not re.search("<b>|<i>|<u>|<script>[|]", page)
    assert len(list(tmp_path.glob("plots/*.pdf"))) == len(list(tmp_path.glob("plots/*.svg"))) == 6

    first, flaky, broken = rows(tmp_path / "tables" / "score.csv")
    assert first["Algorithm"] == f"'{HOSTILE}"
    figures = [float(first[name]) for name in ("Best", "Worst", "Mean", "Deviation")]
    assert figures == pytest.approx([-10, -17, -13, statistics.stdev(good)])
    assert (flaky["Failed"], flaky["Deviation"], broken["Mean"]) == ("2", "", "")
    latex = (tmp_path / "tables" / "score.tex").read_text(encoding="utf-8")
    assert re.findall(r"\\textbf\{(.*?)\}", latex) == ["$-$13.0"]
    assert [row["Cells"] for row in rows(tmp_path / "tables" / "failures.csv")] == ["2", "3"]
    with pytest.raises(InputError, match="Choose from: score, seconds"):
        write_report(tmp_path, "f1")


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({"a": [-1.0]}, "needs results of 2"),
        ({"a": [-1.0], "b": [-1.0]}, "a and b are equal"),
        ({"a": [-1.0, -2.0, -4.0], "b": [-3.0, -3.0], "c": []}, "5 of 9"),
        ({"a": [None], "b": [None]}, "Failures"),
    ],
)
def test_small_and_unfinished_campaigns(tmp_path, no_figures, scores, words):
    store(tmp_path, scores)
    assert words in write_report(tmp_path).read_text(encoding="utf-8")


def test_names_that_the_plots_cannot_draw_are_warned_of(tmp_path, no_figures, caplog):
    store(tmp_path, {"禁忌": [-1.0], "größer β": [-2.0]}, tables=["数据"])
    write_report(tmp_path)
    assert "their font lacks, in: 禁忌, 数据-10." in caplog.text


def test_an_earlier_reports_files_go_and_the_users_stay(tmp_path):
    store(tmp_path, {"a": [None]})
    (tmp_path / "tables").mkdir()
    for name in ("friedman.tex", "mine.tex"):
        (tmp_path / "tables" / name).touch()
    write_report(tmp_path)
    assert {path.stem for path in tmp_path.glob("tables/*")} == {"overview", "failures", "mine"}


def test_names_stay_text_in_markdown_and_latex():
    table = ReportTable(["Name", "n"], [(HOSTILE, -1234.5), ("[a]\n*", None)], {"n": ",.1f"})
    assert table.markdown().splitlines()[1:] == [
        "| --- | --: |",
        r"| =1+1 &lt;script>\|\$\\frac{\$ a\_b &amp; 5% | -1,234.5 |",
        r"| \[a\]\\n\* | – |",
    ]
    assert table.latex().splitlines()[5:7] == [
        r"=1+1 \textless{}script\textgreater{}\textbar{}\$\textbackslash{}frac\{\$ a\_b \& 5\%"
        r" & $-$1,234.5 \\",
        r"{[}a]\textbackslash{}n{*} & -- \\",
    ]


def test_latex_wraps_a_long_text():
    table = ReportTable(["Algorithm", "Runs", "Reason"], [("hc", 3, "so long " * 30)])
    assert table.latex().splitlines()[1] == r"\begin{tabular}{lrp{20em}}"


def test_runs_of_exact_that_were_cut_short_are_named(tmp_path):
    ends = [record(-1.0, stopped_because=each) for each in ("evaluations", "time limit", "optimal")]
    store(tmp_path, {"tabu": ends, "exact": ends}, kind="algorithm")
    assert budget_cautions(read_runs(tmp_path)) == [
        "An exact search that its budget cut short may not be optimal: 2 of exact."
    ]


def test_ensembles_that_lost_resamples_to_their_budget_are_named(tmp_path):
    ends = [record(-1.0, stopped_because=end) for end in ("evaluations", "time limit", "resamples")]
    store(tmp_path, {"cut": ends, "whole": ends[2:]}, kind="ensemble")
    assert budget_cautions(read_runs(tmp_path)) == [
        "The budget left some ensembles fewer resamples than they ask for: 2 of cut."
    ]


def test_a_run_over_its_budget_is_flagged_and_never_wins(tmp_path, no_figures, caplog):
    scores = {
        "greedy": [record(-10.0 - seed, evaluations=203) for seed in range(8)],
        "fair": [record(-20.0 - seed, evaluations=202) for seed in range(8)],
        "silent": [record(-30.0 - seed, evaluations=None, trace=None) for seed in range(8)],
    }
    store(tmp_path, scores, spec="max_evaluations = 200")
    page, tables = write_report(tmp_path).read_text(encoding="utf-8"), tmp_path / "tables"
    assert "Score: fair leads." in page
    assert "8 of greedy" in page and "8 of greedy" in caplog.text
    assert "silent counted no evaluations" in page
    assert (tables / "score-mean.tex").read_text().splitlines()[5:8] == [
        r"greedy & $-$13.5 $\pm$ 2.4$^\dagger$ \\",
        r"fair & \textbf{$-$23.5 $\pm$ 2.4}{*} \\",
        r"silent & $-$33.5 $\pm$ 2.4 \\",
    ]
    assert r"| fair | **-23.5 \[-25.2, -21.8\]**\* |" in (tables / "score-median.md").read_text()
    assert rows(tables / "score-median.csv")[0]["fair lower quartile"] == "-25.25"
    assert [row["Over budget"] for row in rows(tables / "score.csv")] == ["8", "0", "0"]
    assert [row["Reached"] for row in rows(tables / "time-to-target.csv")] == ["0", "8", "0"]
    assert [row["Better"] for row in rows(tables / "signed-rank.csv")] == ["fair", "silent", "fair"]
    assert rows(tables / "signed-rank.csv")[2]["Mean difference"] == "10.0"

    first = rows(tables / "friedman.csv")[0]
    assert (first["Algorithm"], float(first["Chi-square"])) == ("fair", 16)
    assert float(first["p"]) == pytest.approx(math.exp(-8))
    assert r"$\chi$$^2$(2) = 16.00, p = 0.000335" in (tables / "friedman.tex").read_text()


def test_a_mean_over_other_samples_is_not_the_best(tmp_path, no_figures):
    store(tmp_path, {"all": [-1.0, -90.0], "some": [-2.0]})
    write_report(tmp_path)
    lines = (tmp_path / "tables" / "score-mean.md").read_text(encoding="utf-8").splitlines()
    assert lines[2:4] == ["| all | **-45.5 ± 62.9** |", "| some | -2.0‡ |"]


def test_nor_is_one_that_lacks_some_values(tmp_path, no_figures):
    store(tmp_path, {"all": [record(-1.0, f1=0.5)] * 2, "some": [record(-1.0, f1=0.9), -1.0]})
    assert "left out of the comparison, for F1 (1)." in write_report(tmp_path).read_text()
    assert re.findall(r"\*\*(.*?)\*\*", (tmp_path / "tables" / "f1.md").read_text()) == ["0.500"]


def test_a_trace_of_another_score_is_not_drawn(tmp_path, no_figures):
    in_base_10 = [{"evaluations": 1, "score": -43.4}]
    store(tmp_path, {"a": [record(-100.0, trace=in_base_10)], "b": [-90.0]})
    assert "of another score, and is left out: a." in write_report(tmp_path).read_text()
    assert [row["Reached"] for row in rows(tmp_path / "tables/time-to-target.csv")] == ["0", "1"]
    write_report(tmp_path, within=10)
    assert [row["Reached"] for row in rows(tmp_path / "tables/time-to-target.csv")] == ["1", "1"]


def test_ones_own_metrics_are_ranked_if_they_say_what_is_better(tmp_path, no_figures):
    metrics = [
        OwnMetric(name="table", key="1", better="higher"),
        OwnMetric(name="trace_2", key="2"),
    ]
    scores = {name: [record(-1.0, arcs=[["x", "y"]] * len(name))] * 6 for name in ("a", "bb")}
    store(tmp_path, scores, metrics=metrics)
    assert "table: bb leads." in write_report(tmp_path, "table").read_text(encoding="utf-8")
    assert "**" in (tmp_path / "tables" / "table.md").read_text()
    assert "**" not in (tmp_path / "tables" / "trace_2.md").read_text()
    with pytest.raises(InputError, match="give it `better"):
        write_report(tmp_path, "trace_2")


def test_the_page_tells_nothing_of_the_machine(tmp_path, no_figures):
    reason = f"No file '/home/ann/x.csv' on {socket.gethostname()} (10.1.2.3)"
    scores = {"/home/ann/a/m.py:f": [-1.0], "/home/ann/b/m.py:f": [record(None, reason=reason)]}
    spec = 'data = ["/home/ann/my data/x.csv", "C:\\\\ann\\\\y.csv"]'
    store(tmp_path, scores, spec=f"{spec}  # made on {socket.gethostname()}")
    page = write_report(tmp_path).read_text(encoding="utf-8")
    assert re.findall(rf"\bann\b|my data|10\.1\.2|{re.escape(str(tmp_path))}", page) == []
    assert "x.csv&#39; on [host]" in page
    assert "made on [host]" in page
    assert [row["Algorithm"] for row in rows(tmp_path / "tables/score.csv")] == [
        "m.py:f",
        "m.py:f′",
    ]


def test_a_wide_grid_goes_on_below():
    names = [f"algorithm number {n}" for n in range(5)]
    row = ["t", *(Spread(-1e-7 * n, " ± {}", [1.0]) for n in range(5))]
    latex = ReportTable(["Table", *names], [row], dict.fromkeys(names, ".2g"), is_grid=True).latex()
    assert re.findall(r"tabular\}\{(\w+)|(Table) &", latex) == [("lrrr", ""), *[("", "Table")] * 2]
    assert r"t & $-$3$\times 10^{-7}$ $\pm$ 1 & $-$4$\times 10^{-7}$ $\pm$ 1 \\" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
def test_latex_takes_every_table(tmp_path, no_figures):
    scores = {HOSTILE: [-1.0, None], "[a]": [-2.0, -3.0], "*": [record(-4.0, evaluations=999)]}
    store(tmp_path, scores, spec="max_evaluations = 200", tables=["t_1", "t^2"])
    write_report(tmp_path)
    inputs = "".join(rf"\input{{tables/{path.name}}}\par" for path in tmp_path.glob("tables/*.tex"))
    packages = r"\documentclass{article}\usepackage{booktabs,longtable}"
    (tmp_path / "all.tex").write_text(rf"{packages}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
