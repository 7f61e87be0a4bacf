import csv
import re
import statistics

import pytest

from distbn import InputError
from distbn.campaign.folder import writing
from distbn.campaign.grid import Dataset, Grid, Variant
from distbn.campaign.report.tables import ReportTable
from distbn.campaign.report.writing import write_report

HOSTILE = "=1+1 <script>|$\\frac{$ a_b & 5%"


def store(folder, scores):
    """A campaign on one table. `scores` has a list for each algorithm; None is a failure."""
    seeds = list(range(max(map(len, scores.values()))))
    variants = [
        Variant(name=name, key=name, settings={}, datasets=[0], seeds=seeds) for name in scores
    ]
    dataset = Dataset(network="net", rows=10, key="net", fresh=True)
    grid = Grid(title="<b>", score="bic", datasets=[dataset], variants=variants, spec="<i>")
    with writing(folder, grid) as journal:
        for cell in grid.cells():
            for score in scores[variants[cell.variant].name][cell.seed :][:1]:
                journal.append(grid.key(cell), {"release": "1"} | record(score))


def record(score):
    if score is None:
        return {"status": "error", "reason": "<u>bad</u>"}
    points = [{"evaluations": 10**n, "seconds": n / 10, "score": score - 2 + n} for n in (1, 2)]
    return {"status": "ok", "score": score, "seconds": 0.3, "evaluations": 200, "trace": points}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_report_with_failures_and_hostile_names(tmp_path):
    good = [-10.0, -12.0, -17.0]
    store(tmp_path, {HOSTILE: good, "_flaky": [-1.0, None, None], "broken": [None] * 3})
    page = write_report(tmp_path).read_text(encoding="utf-8")
    assert not re.search("<b>|<i>|<u>|<script>[|]", page)
    assert page.count("data:image/svg+xml") == len(list(tmp_path.glob("plots/*.pdf"))) == 4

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
        ({"a": [-1.0]}, "Tests compare from 2"),
        ({"a": [-1.0], "b": [-1.0]}, "needs two runs or more"),
        ({"a": [-1.0, -2.0, -4.0], "b": [-3.0, -3.0], "c": []}, "5 of 9"),
        ({"a": [None], "b": [None]}, "Failures"),
    ],
)
def test_small_and_unfinished_campaigns(tmp_path, scores, words):
    store(tmp_path, scores)
    assert words in write_report(tmp_path).read_text(encoding="utf-8")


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
