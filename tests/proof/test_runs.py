"""`exact` and `--prove` as a user meets them."""

import json
import signal
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.random import SeedSequence
from typer.testing import CliRunner

import distbn
from distbn import InputError
from distbn.cli import app
from distbn.extend import Algorithm, Score
from distbn.graph.parent_sets import as_row
from distbn.proof.branch_and_cut import BranchAndCut
from distbn.registry import find_score
from distbn.run import proof
from distbn.run.bounded import verdict
from distbn.run.result import record_of
from distbn.scoring.scorer import upper_bound
from distbn.search.exact import listing
from distbn.search.exact.search import Exact, ExactSettings
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.campaign.support import ASIA, measure
from tests.exact import optimum
from tests.scoring.support import scorer_of, table_of
from tests.search.support import as_read
from tests.support import as_frame, random_table, reference_file, slow

TABLE = as_read(random_table(seed=3, variables=8, rows=400))
FRAME, WIDE = as_frame(TABLE), as_frame(random_table(seed=1, variables=30, rows=300))
SACHS = distbn.load("sachs").sample(2000)
POOR = {"algorithm": "mwst", "workers": 1}


@pytest.fixture
def by_branching(monkeypatch):
    """As if the table were too wide for dynamic programming."""
    monkeypatch.setattr(proof, "MOST_NODES", 0)


@pytest.mark.parametrize("most_nodes", [0, 25])
def test_both_reach_the_textbook_optimum_under_knowledge(most_nodes, monkeypatch):
    monkeypatch.setattr(proof, "MOST_NODES", most_nodes)
    knowledge = {"required": [["v000", "v001"]], "tiers": [["v002", "v003"], ["v004", "v005"]]}
    best = optimum(TABLE, "bic", knowledge, 2)
    assert distbn.learn(FRAME, knowledge=knowledge, max_parents=2, **POOR).score < best - 1
    for method in (POOR | {"prove": True}, {"algorithm": "exact"}):
        result = distbn.learn(FRAME, knowledge=knowledge, max_parents=2, **method)
        assert (result.optimal, result.stopped_because) == (True, "optimal")
        assert result.bound == result.score == pytest.approx(best, abs=1e-4)
        assert "that obeys the knowledge and has at most 2 parents" in verdict(record_of(result))


def test_a_network_that_is_optimal_already_is_kept():
    for seed in range(3):
        plain, proved = (distbn.learn(FRAME, seed=seed, prove=each) for each in (False, True))
        assert proved.optimal
        assert proved.network.arcs == plain.network.arcs
        assert (plain.optimal, plain.bound, "bound" in record_of(plain)) == (False, None, False)


def test_the_bound_includes_the_log_prior():
    result = distbn.learn(FRAME, prove=True, knowledge={"sparsity": 0.99})
    assert record_of(result)["log_prior"] < -1
    assert result.bound == pytest.approx(result.score + record_of(result)["log_prior"])
    assert verdict(record_of(result)).endswith("a variable scores more (with its log prior)")


def test_the_command_the_record_and_the_report_say_so(tmp_path):
    FRAME.to_csv(data := tmp_path / "data.csv", index=False)
    out = tmp_path / "run"
    done = CliRunner().invoke(app, ["learn", str(data), "--prove", "--out", str(out)])
    assert "optimal: no network with at most 15 parents a variable scores more" in done.stdout
    record = json.loads((out / "run.json").read_text())
    assert (record["bound"], record["optimal"]) == (record["score"], True)
    assert "This network is proved optimal" in (out / "report.html").read_text()


def test_an_interrupted_proof_gives_its_gap_and_a_resumed_one_loses_nothing(
    tmp_path, monkeypatch, by_branching
):
    step = BranchAndCut.step

    def last_step(solver):
        signal.raise_signal(signal.SIGINT)
        solver._halt[0] = True
        step(solver)

    options = POOR | {"max_parents": 2, "out": tmp_path}
    searched = distbn.learn(SACHS, **options)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(BranchAndCut, "step", last_step)
        distbn.learn(SACHS, prove=True, resume=True, **options)
    cut = json.loads((tmp_path / "run.json").read_text())
    assert (cut["stopped_because"], cut["optimal"]) == ("interrupted", False)
    assert f"a gap of {cut['bound'] - cut['score']:,.1f} remains" in verdict(cut)
    assert "That leaves a gap of" in (tmp_path / "report.html").read_text()
    hurried = distbn.learn(SACHS, out=tmp_path, resume=True, time_limit=1e-6)
    assert (hurried.score, hurried.bound) == (cut["score"], cut["bound"])
    whole = distbn.learn(SACHS, out=tmp_path, resume=True)
    assert whole.optimal
    assert searched.score < cut["score"] <= whole.score < cut["bound"]


def test_a_resumed_proof_that_dies_loses_nothing(tmp_path, monkeypatch):
    options = POOR | {"out": tmp_path, "resume": True}
    proved = distbn.learn(FRAME, prove=True, **options)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(proof.Prover, "_save", Mock(side_effect=MemoryError))
        distbn.learn(FRAME, **options)
    again = distbn.learn(FRAME, time_limit=1e-6, **options)
    assert (again.optimal, again.score) == (True, proved.score)


def test_a_halted_generation_does_not_finish_exact():
    search = Exact(Problem(TABLE, find_score("bic"), 0), ExactSettings(), make_rng(SeedSequence(0)))
    for halted in (True, False):
        search.step(np.array([halted]))
        assert search.finished != halted


class WrongBound(Score):
    def local_score(self, child, parents):
        return float(len(parents) == 1)

    def upper_bound(self, child, parents):
        return 0.0


@pytest.mark.parametrize("method", [{"algorithm": "exact"}, {"algorithm": "hc", "prove": True}])
def test_a_bound_that_the_searchs_network_refutes_proves_nothing(method):
    with pytest.raises(InputError, match=r"upper_bound of .*WrongBound is too low"):
        distbn.learn(FRAME, score=WrongBound, start=[("v000", "v001")], workers=1, **method)


def test_a_plugin_that_is_called_exact_claims_nothing():
    impostor = type("exact", (Algorithm,), {"step": lambda self: None})
    result = distbn.learn(FRAME, algorithm=impostor, generations=1)
    assert (result.optimal, result.bound) == (False, None)


def test_qnmls_bound_holds_below_two_rows():
    table = replace(table_of([2, 50, 2], 3), case_weights=np.full(3, 0.4))
    few, more = (upper_bound(scorer_of(table, "qnml"), 0, as_row(each)) for each in ([1], [1, 2]))
    assert more <= few + 1  # for rounding


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"prove": True, "score": WrongBound, "time_limit": 1e-6}, "time limit"),
        ({"algorithm": "exact", "time_limit": 1e-6}, "time limit"),
        ({"algorithm": "exact", "max_evaluations": 300}, "evaluations"),
    ],
)
def test_a_run_that_is_cut_short_claims_nothing(options, reason):
    result = distbn.learn(SACHS, **options)
    assert (result.optimal, result.bound, result.stopped_because) == (False, None, reason)
    assert reason in verdict(record_of(result))


def test_before_any_set_is_listed_the_bound_is_that_of_a_perfect_fit(caplog):
    result = distbn.learn(SACHS, prove=True, time_limit=1e-6)
    parameters = (SACHS.nunique() - 1).sum()
    assert result.bound == pytest.approx(-parameters * np.log(len(SACHS)) / 2, abs=1e-3)
    assert (result.optimal, result.stopped_because) == (False, "time limit")
    assert "the parent sets of 0 of 11 variables" in caplog.text
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3))).add_prefix("v")
    assert distbn.learn(numbers, numeric="gaussian", prove=True, time_limit=1e-6).bound is None


def test_an_endless_search_leaves_time_for_the_proof():
    assert distbn.learn(FRAME, prove=True, generations=10**9, time_limit=1, workers=1).optimal


def test_threads_list_the_same_sets(monkeypatch, by_branching):
    monkeypatch.setattr(proof, "THREAD_SETS", 0)
    alone, many = (distbn.learn(FRAME, algorithm="mwst", prove=True, workers=n) for n in (1, None))
    assert (alone.network.arcs, alone.evaluations) == (many.network.arcs, many.evaluations)


def test_exact_takes_more_variables_only_in_tiers():
    with pytest.raises(InputError, match=r"exact takes up to 25 variables.* there are 30\."):
        distbn.learn(WIDE, algorithm="exact")
    options = {"knowledge": {"tiers": [list(WIDE)[:15], list(WIDE)[15:]]}, "max_parents": 2}
    exact = distbn.learn(WIDE, algorithm="exact", **options)
    assert exact.optimal
    assert exact.score >= distbn.learn(WIDE, **options).score - 1e-4


def test_what_cannot_be_proved_is_refused_before_the_search(tmp_path):
    with pytest.raises(InputError, match="--prove cannot bound a score with blanks"):
        distbn.learn(FRAME.mask(FRAME == "s002"), missing="em", prove=True, out=tmp_path / "run")
    # 30 times the sum of C(29, k) is 184,000,000 up to k = 8, and 485,000,000 up to 9.
    binary = as_frame(random_table(seed=1, variables=30, rows=300, states=(2, 2), parents=0))
    with pytest.raises(InputError, match="Give --max-parents 8 or less"):
        distbn.learn(binary, score="k2", prove=True, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_with_too_many_sets_to_store_the_searchs_network_is_kept(monkeypatch, caplog):
    monkeypatch.setattr(listing, "MOST_STORED", 20)
    result = distbn.learn(FRAME, prove=True, **POOR)
    assert (result.bound, result.network.arcs) == (None, distbn.learn(FRAME, **POOR).network.arcs)
    assert "too many parent sets" in caplog.text
    assert "too many parent sets" in verdict(record_of(result))


def test_exact_is_an_entry_of_a_campaign(tmp_path):
    exact, other = measure(tmp_path, ASIA + 'algorithms = ["exact", "mwst"]')
    assert exact["stopped_because"] == "optimal"
    assert exact["score"] > other["score"]
    assert exact["trace"][-1]["score"] == pytest.approx(exact["score"], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "score"), [slow("insurance", -67453.831), slow("alarm", -53671.599)]
)
def test_the_reference_tables_are_proved(name, score):
    data = reference_file(f"samples/{name}-5000.csv.gz")
    result = distbn.learn(data, max_parents=3, prove=True, **POOR)
    assert (result.optimal, result.score) == (True, pytest.approx(score, abs=1e-3))
