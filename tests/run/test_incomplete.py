"""`--missing em` in every command that learns."""

import json
import math
import shutil
import signal
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import distbn
from distbn.registry import ALGORITHMS
from tests.cluster.jobs import comparable
from tests.run.support import coins, with_blanks

ASIA = distbn.load("asia").sample(1500, seed=1).astype(str)


BLANKS = with_blanks(ASIA, 0.2)


def g_square(counts):
    return chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic


def skeleton(result):
    return {frozenset(arc) for arc in result.network.arcs}


def learn(frame=BLANKS, **options):
    return distbn.learn(frame, missing="em", **options)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    return learn(out=folder), folder


@pytest.fixture(scope="module")
def unbroken(finished):
    return comparable(finished[0])


def test_complete_data_give_the_same_run_with_the_option_as_without():
    assert comparable(learn(ASIA)) == comparable(distbn.learn(ASIA))


def test_coins_that_are_blank_together_get_no_arc_and_no_state_for_missing():
    frame = coins(1000, "abcd")
    frame.loc[:99, ["a", "b", "c"]] = None
    assert len(distbn.learn(frame).network.arcs) == 2
    network = learn(frame).network
    assert (list(network.arcs), list(network.query("a").index)) == ([], ["H", "T"])


@pytest.mark.parametrize("rows", [1000, 20_000])
def test_filled_cells_do_not_confirm_the_arcs_that_they_were_drawn_from(rows):
    frame = with_blanks(coins(rows, "abcdefgh"), 0.75)
    by_chance = {
        frozenset(pair)
        for pair in combinations(frame, 2)
        if g_square(pd.crosstab(*map(frame.get, pair))) > math.log(len(frame.dropna(how="all")))
    }
    assert len(by_chance) < 3
    assert skeleton(learn(frame)) == by_chance


def test_a_network_is_found_through_blanks_that_mislead_the_default():
    truth = distbn.load("alarm")
    frame = truth.sample(1000)
    skipped = np.random.default_rng(0).random((1000, 8)) < 0.15
    frame = frame.mask(skipped[:, np.arange(37) % 8])
    edits = [
        distbn.compare(each, truth).shd_skeleton for each in (learn(frame), distbn.learn(frame))
    ]
    assert edits[0] < 15 < 30 < edits[1]


def test_the_rounds_level_off_and_the_score_is_that_of_the_observed_cells(finished):
    result, folder = finished
    rounds = json.loads((folder / "run.json").read_text())["em_rounds"]
    assert (result.stopped_because, 3 < len(rounds) < 30) == ("converged", True)
    assert result.evaluations == sum(each["evaluations"] for each in rounds)
    assert result.score == pytest.approx(max(each["score"] for each in rounds), abs=2)
    assert result.score == pytest.approx(distbn.score(result, BLANKS, missing="em"), abs=0.5)
    assert result.score > distbn.score(result, ASIA) + 300  # fewer cells, so a higher likelihood


@pytest.mark.parametrize("reports", [1, 2, 3, 6])
def test_a_run_that_is_interrupted_in_any_round_goes_on_exactly(reports, unbroken, tmp_path):
    seen = []

    def interrupt(rows):
        seen.append(rows)
        if len(seen) == reports:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        learn(out=tmp_path, progress=interrupt)
    assert json.loads((tmp_path / "run.json").read_text())["stopped_because"] == "interrupted"
    assert comparable(distbn.learn(BLANKS, out=tmp_path, resume=True)) == unbroken


def test_a_finished_run_resumes_to_the_same_result(finished, unbroken, tmp_path):
    folder = shutil.copytree(finished[1], tmp_path / "run")
    assert comparable(distbn.learn(BLANKS, out=folder, resume=True)) == unbroken


@pytest.mark.parametrize(
    ("budget", "reason"),
    [({"time_limit": 1e-6}, "time limit"), ({"max_evaluations": 50}, "evaluations")],
)
def test_a_budget_covers_all_rounds_together(budget, reason, caplog):
    assert learn(**budget).stopped_because == reason
    assert "EM had not levelled off when it stopped in round 1" in caplog.text


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_runs_in_rounds_and_obeys_the_knowledge(algorithm):
    knowledge = {"required": [["asia", "smoke"]], "forbidden": [["bronc", "dysp"]]}
    arcs = learn(BLANKS[:300], algorithm=algorithm, generations=3, knowledge=knowledge).network.arcs
    assert ("asia", "smoke") in arcs
    assert ("bronc", "dysp") not in arcs


def test_counted_rows_with_blanks_give_the_result_of_the_expanded_table(unbroken):
    counted = BLANKS.value_counts(dropna=False).rename("n").reset_index()
    assert comparable(learn(counted, counts="n")) == unbroken


def test_filled_cells_do_not_give_the_class_away():
    frame = coins(800, "abcy")
    frame["a"] = frame.y
    frame.loc[:479, "a"] = None
    result = distbn.learn_pareto(frame, "y", missing="em", pick="error", generations=5)
    assert 0.22 < result.error < 0.36  # a coin's toss in 60% of the rows
    assert result.network.query("y", given={"a": "H"})["H"] > 0.95


def test_a_pareto_run_with_blanks_resumes(tmp_path):
    options = {"missing": "em", "islands": 2, "migrate_every": 2}
    distbn.learn_pareto(BLANKS, "dysp", generations=2, out=tmp_path, **options)
    resumed = distbn.learn_pareto(BLANKS, "dysp", generations=6, out=tmp_path, resume=True)
    assert resumed.front.equals(distbn.learn_pareto(BLANKS, "dysp", generations=6, **options).front)


def test_a_checkpoint_of_another_release_starts_the_rounds_again(
    finished, tmp_path, monkeypatch, caplog
):
    first, folder = finished[0], shutil.copytree(finished[1], tmp_path / "run")
    monkeypatch.setattr("distbn.run.identity.release", lambda: "9.9")
    again = distbn.learn(BLANKS, out=folder, resume=True)
    assert "starts again from its networks" in caplog.text
    assert again.score == pytest.approx(first.score, abs=5)


def test_the_default_names_the_arcs_that_only_blanks_support(tmp_path, caplog):
    frame = coins(1000, "abcd")
    frame.loc[:99, ["a", "b", "c"]] = None
    arcs = distbn.learn(frame, out=tmp_path).network.arcs
    report = (tmp_path / "report.html").read_text()
    assert json.loads((tmp_path / "run.json").read_text())["blank_arcs"] == list(map(list, arcs))
    assert all(f"{parent} -> {child}" in caplog.text for parent, child in arcs)
    assert "--missing em" in caplog.text
    assert report.index("--missing em") < report.index("<svg")
    caplog.clear()
    assert learn(frame, keep_missing="a,b").network.arcs
    assert "Only blanks" not in caplog.text


def test_a_belief_keeps_an_arc_that_the_observed_cells_alone_would_not():
    frame, knowledge = with_blanks(coins(400), 0.2), {"beliefs": [["a", "b", 0.9999]]}
    result = learn(frame, knowledge=knowledge)
    assert list(result.network.arcs) == [("a", "b")]
    assert result.score == pytest.approx(distbn.score(result, frame, missing="em"), abs=0.1)


def test_a_column_that_is_seldom_observed_gets_its_arc_and_its_observed_shares():
    frame = coins(20_000, "acd")
    frame["d"] = frame.c.where(np.arange(20_000) % 10 < 7, frame.d).where(frame.index < 200)
    result = learn(frame, knowledge={"forbidden": [["d", "c"]]})
    assert (list(result.network.arcs), result.stopped_because) == ([("c", "d")], "converged")
    share = (frame.d[:200][frame.c[:200] == "H"] == "H").mean()
    assert result.network.query("d", given={"c": "H"})["H"] == pytest.approx(share, abs=0.005)


def test_columns_that_are_seldom_observed_together_are_joined():
    labels = np.random.default_rng(1).choice(list("klmnopqrst"), 10_000)
    frame = with_blanks(pd.DataFrame({"a": labels, "b": labels}), 0.7).assign(z=coins(10_000).a)
    assert skeleton(learn(frame)) == {frozenset("ab")}


def test_only_the_last_round_searches_for_as_long_as_a_complete_table_would_be():
    lengths = []

    def note(rows):
        lengths.extend([0] * (rows[0].epoch == 0))
        lengths[-1] = rows[0].generation

    learn(progress=note)
    assert (set(lengths[:-1]), lengths[-1] > 5) == ({2}, True)


def test_a_score_warns_of_blanks_that_the_network_has_no_state_for(caplog):
    distbn.score("asia", BLANKS, missing="em")
    assert "Blanks count as a state" not in caplog.text
    distbn.score("asia", BLANKS)
    assert "Blanks count as a state" in caplog.text
