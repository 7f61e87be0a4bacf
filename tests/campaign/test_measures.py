"""What is recorded of a cell beyond its score: budget, trace, distances, and one's own metrics."""

import pandas as pd
import pytest

from distbn import InputError
from distbn.campaign.adjustment import adjustment_distances
from distbn.campaign.budget import budgets_of
from distbn.campaign.grid import Cell
from distbn.campaign.own_metrics import MetricRunner, Task
from distbn.campaign.trace import reported_trace
from distbn.graph.dag import Dag
from tests.campaign.support import ASIA, plan
from tests.campaign.test_cells import command, function


def test_every_entry_is_held_to_its_own_budget_or_the_specs(tmp_path):
    entries = (
        '["hc", { algorithm = "hc", max_evaluations = 2000 }, { ensemble = "hc" }, "pgmpy-hc"]'
    )
    budgets = budgets_of(
        plan(tmp_path, f"{ASIA}max_evaluations = 1000\nalgorithms = {entries}").grid
    )

    def over(**record):
        return [each.exceeded_by(record) for each in budgets]

    assert over(evaluations=1010) == [False, False, False, None]
    assert over(evaluations=1011) == [True, False, True, None]
    assert over(seconds=99) == [None] * 4
    budgets = budgets_of(plan(tmp_path, f'{ASIA}time_limit = 2\nalgorithms = "pgmpy-hc"').grid)
    assert over(seconds=2.29) + over(seconds=2.31) == [False, True]


def test_a_functions_trace_keeps_its_gains(tmp_path):
    points = "[(0, -float('inf')), (1, -9), (5, -12), (8, -7.5)]"
    cell = function(tmp_path, f"return types.SimpleNamespace(arcs=[], trace={points})")
    assert cell["trace"] == [{"evaluations": 1, "score": -9}, {"evaluations": 8, "score": -7.5}]
    long = reported_trace(pd.DataFrame({"seconds": range(500), "score": range(500)}))["trace"]
    assert (len(long), long[-1]) == (40, {"seconds": 499, "score": 499})


@pytest.mark.parametrize("given", [True, [-3.0], [{"score": 1}], [(1e30, 1)], "text", print])
def test_a_faulty_trace_is_left_out_with_a_warning(given):
    with pytest.warns(UserWarning, match="trace is left out"):
        assert reported_trace(given) == {}


def test_a_command_reports_evaluations_and_a_trace_unless_they_are_its_settings(tmp_path):
    script = "open(sys.argv[1], 'w').write('1e+05'); open(sys.argv[2], 'w').write(%r)"
    cell = command(tmp_path, script % "seconds,score\n0.5,-3\n", "{evaluations}", "{trace}")
    assert (cell["evaluations"], cell["trace"]) == (100_000, [{"seconds": 0.5, "score": -3}])
    script = "assert sys.argv[1] == '7'"
    assert "evaluations" not in command(
        tmp_path, script, "{evaluations}", more=", set.evaluations = 7"
    )


def test_adjustment_distances_count_wrong_effects():
    def distances(learned, truth):
        graphs = (Dag("abc", map(tuple, each.split())) for each in (learned, truth))
        return list(adjustment_distances(*graphs).values())

    assert distances("cb ba", "ab bc") == [0, 0, 0, 6], "only SID tells equivalent graphs apart"
    # The empty graph misses the effects of a and c on b. Arcs too many do no harm.
    assert distances("", "ab cb") == [2, 2, 2, 2]
    assert distances("ab cb", "") == [0, 0, 0, 0]


def with_metric(folder, code, entry='"own.py:f"'):
    (folder / "own.py").write_text(code)
    return plan(folder, f'{ASIA}algorithms = "hc"\nmetrics = {entry}')


@pytest.mark.parametrize(
    ("code", "entry", "message"),
    [
        ("def f(arc): ...", '"own.py:f"', "Unknown parameter 'arc'. Did you mean 'arcs'"),
        ("f = 3", '"own.py:f"', "is no function"),
        ("def f1(arcs): ...", '"own.py:f1"', "'f1' is taken"),
        ("def f(arcs): ...", '["own.py:f", "own.py:f"]', "'f' is taken"),
        ("def f(arcs): ...", '{ function = "own.py:f", name = "../f" }', "letters, digits"),
        ("def f(arcs): ...", '{ function = "own.py:f", better = "more" }', "'higher' or 'lower'"),
    ],
)
def test_a_faulty_metric_is_refused_with_the_spec(tmp_path, code, entry, message):
    with pytest.raises(InputError, match=message):
        with_metric(tmp_path, code, entry)


def test_a_metric_gets_what_it_names(tmp_path):
    def value(code):
        campaign = with_metric(tmp_path, code)
        runner = MetricRunner(campaign.sources, campaign.metrics)
        runner.prepare(task := Task("", Cell(0, 0, 0, 0), 0, [["smoke", "lung"]]))
        return runner.run(task)

    assert (
        value("def f(table, test, arcs, k=2): return len(table) + len(test) + len(arcs) + k") == 503
    )
    assert value("def f(target): return 1") is None
    assert value("def f(target=4): return target") == 4
    with pytest.raises(InputError, match="returned 'many', not a finite number"):
        value("def f(arcs): return 'many'")
