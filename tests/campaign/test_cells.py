import math
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.campaign.learner import as_frame
from distbn.campaign.measures import error_rate
from distbn.em.measures import mean_log_likelihood
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from tests.campaign.support import ASIA, measure, plan


def flowers(rows=90):
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=rows)
    columns = {"length": kind + rng.normal(0, 0.3, rows), "width": rng.normal(0, 1, rows)}
    return pd.DataFrame(columns | {"kind": np.array(["a", "b", "c"])[kind]})


def test_a_cell_is_what_learn_gives_on_the_same_sample(tmp_path):
    spec = 'networks = "sachs"\nrows = 300\nseeds = [5]\nscore = "bdeu"\ness = 3\n'
    (cell,) = measure(tmp_path, spec + 'algorithms = { algorithm = "esl-ga", generations = 25 }')
    frame, scoring = distbn.load("sachs").sample(300, 5), {"score": "bdeu", "ess": 3}
    result = distbn.learn(frame, algorithm="esl-ga", generations=25, seed=5, workers=1, **scoring)
    comparison = distbn.compare(result.network, "sachs")
    assert list(cell["arcs"]) == result.network.arcs
    assert cell["gap"] == pytest.approx(result.score - distbn.score("sachs", frame, **scoring))
    assert (cell["f1"], cell["added"]) == (comparison.f1, len(comparison.added))
    assert (cell["evaluations"], cell["generations"]) == (result.evaluations, 25)
    assert cell["trace"][-1]["score"] == pytest.approx(cell["score"], abs=1e-3)


def test_the_generation_of_the_best_is_exact(tmp_path):
    (cell,) = measure(tmp_path, ASIA + 'algorithms = { algorithm = "bvd-mpso", generations = 40 }')
    frame = distbn.load("asia").sample(200)
    every = {"generations": 40, "migrate_every": 1, "score": "bic", "workers": 1}
    history = distbn.learn(frame, algorithm="bvd-mpso", **every).history
    first = history[history["best"] > history["best"].max() - 1e-4]["generation"].min()
    assert cell["generations_to_best"] == first
    assert first % 10, "it must fall inside an epoch"


def test_budgets_reach_every_search(tmp_path):
    entries = 'generations = 1000000\nalgorithms = ["hc", "bnc-pso", "order-ga"]'
    for cell in measure(tmp_path, f"{ASIA}max_evaluations = 20000\n{entries}"):
        assert cell["stopped_because"] == "evaluations"
        assert 19_900 <= cell["evaluations"] <= 20_000
    timed = measure(tmp_path, f"{ASIA}time_limit = 0.05\n{entries}")
    assert {cell["stopped_because"] for cell in timed} == {"time limit"}


def test_the_specs_budget_binds_an_ensemble(tmp_path):
    entry = '{ ensemble = "esl-ga", resampling = ["bootstrap", "fresh"] }'
    for cell in measure(tmp_path, f"{ASIA}max_evaluations = 200\nalgorithms = {entry}"):
        assert 170 < cell["evaluations"] <= 200
        assert cell["stopped_because"] == "evaluations"


@pytest.mark.parametrize(("resamples", "reason"), [(3, "resamples"), (4, "evaluations")])
def test_an_ensemble_says_if_its_budget_cut_its_resamples(resamples, reason, tmp_path):
    entry = f'{{ ensemble = "hc", resampling = "fresh", resamples = {resamples} }}'
    (cell,) = measure(tmp_path, f"{ASIA}max_evaluations = 200\nalgorithms = {entry}")
    assert cell["stopped_because"] == reason


def test_another_score_guides_the_search_but_the_campaigns_score_measures(tmp_path):
    (cell,) = measure(tmp_path, ASIA + 'algorithms = { algorithm = "hc", score = "aic" }')
    frame = distbn.load("asia").sample(200)
    network = distbn.learn(frame, algorithm="hc", score="aic").network
    assert cell["score"] == distbn.score(network, frame, score="bic")
    assert "trace" not in cell


def test_an_ensemble_on_fresh_samples_is_measured_on_the_cells_own_rows(tmp_path):
    entry = '{ ensemble = "hc", resamples = 3, repeats = 2, resampling = "fresh" }'
    campaign = plan(tmp_path, spec := f"{ASIA}algorithms = {entry}")
    samples = campaign.learners[0].fresh_samples(campaign.sources[0].split(0, 0), 0)
    assert len({each.to_csv() for each in samples}) == 6
    assert samples[0].equals(distbn.load("asia").sample(200))
    network = distbn.learn_ensemble(samples, algorithm="hc", repeats=2, score="bic").network
    (cell,) = measure(tmp_path, spec)
    assert list(cell["arcs"]) == network.arcs
    assert cell["score"] == distbn.score(network, samples[0])


def test_held_out_measures_equal_a_naive_computation():
    network = distbn.load("survey")
    table = sample_table(model_of(network), 40, 1)
    frame, pgmpy = as_frame(table), network.to_pgmpy()
    slow = [math.log(pgmpy.get_state_probability(row)) for row in frame.to_dict("records")]
    assert mean_log_likelihood(model_of(network), table) == pytest.approx(np.mean(slow))
    wrong = network.predict(frame, "T")["prediction"].astype(str) != frame["T"].astype(str)
    assert error_rate(model_of(network), table, "T") == wrong.mean() > 0


def test_folds_partition_each_class_and_bins_never_see_held_out_rows(tmp_path):
    frame = flowers()
    spec = 'algorithms = "hc"\ndata = { file = "f.csv", target = "kind", binning = "uniform" }'
    frame.loc[0, "width"] = 1000.5
    frame.loc[1, "kind"] = None
    frame.to_csv(tmp_path / "f.csv", index=False)
    (source,) = plan(tmp_path, spec).sources
    splits = [source.split(3, fold) for fold in range(5)]
    classes = np.array([np.bincount(each.test.codes[0], minlength=3) for each in splits])
    assert list(classes.sum(axis=0)) == list(frame["kind"].value_counts().sort_index())
    assert np.ptp(classes, axis=0).max() <= 1
    assert {each.train.rows + each.test.rows for each in splits} == {89}
    assert sum(each.train.variables[2].cuts[-1] < 10 for each in splits) == 1
    assert not np.array_equal(source.split(4, 0).test.codes, splits[0].test.codes)


def test_classifiers_and_searches_are_measured_on_outer_folds(tmp_path):
    flowers().to_csv(tmp_path / "f.csv", index=False)
    cells = measure(
        tmp_path,
        """data = { file = "f.csv", target = "kind", folds = 2 }
        algorithms = [{ classifier = "naive-bayes" }, { algorithm = "hc", max_parents = 0 }]""",
    )
    assert [cell["error"] < 0.3 for cell in cells] == [True, False, True, False]
    assert ["search_error" in cell for cell in cells] == [True, False, True, False]


def test_one_graph_has_the_same_held_out_figures_whoever_found_it(tmp_path):
    flowers().to_csv(tmp_path / "flowers.csv", index=False)
    (tmp_path / "nb.py").write_text(
        "def f(t, target): return [(target, c) for c in t if c != target]"
    )
    spec = 'data = { file = "flowers.csv", target = "kind", folds = 2 }\n'
    cells = measure(
        tmp_path, spec + 'algorithms = [{ classifier = "naive-bayes" }, { function = "nb.py:f" }]'
    )
    figures = Counter((cell["error"], cell["held_out_log_likelihood"]) for cell in cells)
    assert list(figures.values()) == [2, 2]


def test_a_frame_of_arcs_is_read_by_its_column_names(tmp_path):
    frame = "pd.DataFrame({'to': ['tub'], 'strength': [1], 'from': ['asia']})"
    (tmp_path / "mine.py").write_text(f"import pandas as pd\ndef f(table): return {frame}")
    (cell,) = measure(tmp_path, ASIA + 'algorithms = { function = "mine.py:f" }')
    assert list(cell["arcs"]) == [("asia", "tub")]


def test_a_generators_own_error_is_kept(tmp_path):
    (tmp_path / "mine.py").write_text("def f(table): yield 'asia', 'tub'; raise ValueError('mine')")
    with pytest.raises(ValueError, match=r"^mine$"):
        measure(tmp_path, ASIA + 'algorithms = { function = "mine.py:f" }')


def test_a_data_file_with_a_truth_and_a_test_file(tmp_path, caplog):
    network = distbn.load("survey")
    network.sample(500).to_csv(tmp_path / "train.csv", index=False)
    test = network.sample(20, 1).astype(str)
    test.loc[0, "T"] = "rocket"
    test.to_csv(tmp_path / "test.csv", index=False)
    spec = 'algorithms = "hc"\ndata = { file = "train.csv", test = "test.csv", truth = "survey" }'
    (cell,) = measure(tmp_path, spec)
    assert cell["true_score"] == distbn.score(network, tmp_path / "train.csv")
    assert -6 < cell["held_out_log_likelihood"] < -3
    assert "left out 1 row" in caplog.text
    with pytest.raises(InputError, match="do not share"):
        plan(tmp_path, spec.replace("survey", "asia"))


def function(folder, body, parameters="table", more=""):
    (folder / "mine.py").write_text(f"import pandas, types\ndef f({parameters}):\n    {body}")
    return measure(folder, f'{ASIA}algorithms = {{ function = "mine.py:f"{more} }}')[0]


@pytest.mark.parametrize(
    "answer",
    [
        "[('smoke', 'lung')]",
        "(pair for pair in [['smoke', 'lung']] * 2)",
        "pandas.DataFrame({'from': ['smoke'], 'to': ['lung']})",
        "types.SimpleNamespace(edges=lambda: {('smoke', 'lung')})",
    ],
)
def test_a_function_may_answer_in_several_forms(tmp_path, answer):
    assert function(tmp_path, f"return {answer}")["arcs"] == (("smoke", "lung"),)


def test_a_function_gets_what_it_names_and_may_time_itself(tmp_path):
    body = "return types.SimpleNamespace(arcs=[], seconds=len(table) + seed + depth, score=0)"
    cell = function(tmp_path, body, "table, seed, score, depth", ", seeds = [30], set.depth = 4")
    assert cell["seconds"] == 234
    assert cell["score"] < 0


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("[('smoke', 'lung'), ('lung', 'smoke')]", "form a cycle"),
        ("[('smoke', 'smoke')]", "form a cycle"),
        ("[('smoke', 'fire')]", "unknown variable"),
        ("['ab']", "not .parent, child. pairs"),
        ("None", "It returned None"),
    ],
)
def test_a_bad_answer_is_refused(tmp_path, answer, reason):
    with pytest.raises(InputError, match=reason):
        function(tmp_path, f"return {answer}")


def command(folder, script, *arguments, more=""):
    (folder / "mine.py").write_text(f"import csv, sys\n{script}")
    listed = [sys.executable, "-S", "mine.py", *arguments]
    return measure(folder, f"{ASIA}algorithms = {{ command = {listed}{more} }}")[0]


def test_a_command_reads_and_writes_its_standard_streams(tmp_path):
    cell = command(tmp_path, "print(*next(csv.reader(sys.stdin))[:2], sep=', ', end='\\r\\n\\n')")
    assert cell["arcs"] == (("asia", "bronc"),)


def test_a_command_gets_files_and_settings_with_no_shell(tmp_path):
    script = """
_, data, arcs, seconds, odd, depth = sys.argv
assert odd == "$HOME; {braces}" and depth == "--depth=4"
print("a log line")
open(arcs, "w").write('"from","to"\\n"smoke","lung"\\n')
open(seconds, "w").write(str(len(open(data).readlines())))
"""
    arguments = "{data}", "{arcs}", "{seconds}", "$HOME; {braces}", "--depth={depth}"
    cell = command(tmp_path, script, *arguments, more=", set.depth = 4")
    assert (cell["arcs"], cell["seconds"]) == ((("smoke", "lung"),), 201)


def test_a_command_that_fails_is_quoted(tmp_path):
    with pytest.raises(RuntimeError, match=r"status 1\. out of luck"):
        command(tmp_path, "sys.exit('out of luck')")
    with pytest.raises(InputError, match="must be PARENT,CHILD, not 'hello'"):
        command(tmp_path, "print('hello')")
    with pytest.raises(InputError, match=r"wrote nothing to \{arcs\}"):
        command(tmp_path, "", "{arcs}")


def test_a_peer_is_measured_by_our_score(tmp_path):
    ours, theirs = measure(tmp_path, ASIA + 'algorithms = ["order-ga", "pgmpy-hc"]')
    assert ours["true_score"] == theirs["true_score"]
    assert ours["score"] - 10 < theirs["score"] <= ours["score"] + 1e-4
