"""`distbn.learn`: budgets, knowledge and islands, in this process."""

from itertools import permutations

import pandas as pd
import pytest

import distbn
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=5, variables=14, rows=600))
WIDE = as_frame(random_table(seed=1, variables=80, rows=300))
CHAIN = pd.DataFrame({"a": [*"xxxxyyyy"] * 30, "b": [*"xxxyyyyy"] * 30, "c": [*"xxyyyyyy"] * 30})


def test_by_default_a_run_stops_by_itself_and_reports_its_true_score():
    epochs = []
    result = distbn.learn(FRAME, progress=epochs.append)
    assert result.stopped_because == "converged"
    assert (result.settings["algorithm"], result.settings["score"]) == ("order-ga", "bic")
    assert result.score == distbn.score(result.network, FRAME) == result.history.best.max()
    assert result.evaluations == result.history.groupby("island").evaluations.last().sum()
    assert [row.best for rows in epochs for row in rows] == result.history.best.tolist()


def test_the_sample_size_of_bdeu_is_used():
    result = distbn.learn(FRAME, score="BDeu", ess=20, generations=2)
    assert result.score == distbn.score(result.network, FRAME, score="bdeu", ess=20)
    assert result.score != distbn.score(result.network, FRAME, score="bdeu")


@pytest.mark.parametrize(
    ("algorithm", "generations"), [("order-ga", 1), ("order-ga", 80), ("hc", 4), ("esl-ga", 13)]
)
def test_exactly_the_generations_asked_for_are_run(algorithm, generations):
    """80 is past where the default would stop, and no multiple of an epoch."""
    result = distbn.learn(CHAIN, algorithm=algorithm, generations=generations)
    assert set(result.history.groupby("island").generation.last()) == {generations}
    assert result.stopped_because == "generations"


@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "bvd-mpso+refine"])
@pytest.mark.parametrize("seconds", [1e-9, 0.1])
def test_a_time_limit_returns_the_best_network_so_far(algorithm, seconds):
    knowledge = {"required": [("v001", "v000")]}
    options = {"generations": 10**9, "time_limit": seconds, "max_parents": 2}
    result = distbn.learn(WIDE, algorithm=algorithm, score="bic", knowledge=knowledge, **options)
    assert result.stopped_because == "time limit"
    assert result.network.variables == list(WIDE)
    assert ("v001", "v000") in result.network.arcs
    assert result.score == distbn.score(result.network, WIDE) == result.history.best.max()


def test_a_time_limit_that_is_not_reached_changes_nothing():
    limited, free = distbn.learn(FRAME, time_limit=1e6), distbn.learn(FRAME)
    assert limited.stopped_because == "converged"
    assert (limited.network.arcs, limited.evaluations) == (free.network.arcs, free.evaluations)


@pytest.mark.parametrize("algorithm", ["order-ga", "hc", "tabu"])
def test_tiers_direct_the_arcs(algorithm):
    for first, middle, last in ("abc", "cba"):
        knowledge = {"tiers": [[first], [middle], [last]]}
        network = distbn.learn(CHAIN, algorithm=algorithm, knowledge=knowledge).network
        assert set(network.arcs) == {(first, middle), (middle, last)}


@pytest.mark.parametrize(
    "options", [{"max_parents": 0}, {"knowledge": {"forbidden": [*permutations("abc", 2)]}}]
)
def test_a_network_without_arcs_is_explained(options, caplog):
    assert distbn.learn(CHAIN, **options).network.arcs == []
    assert "no arcs: the search found none that improves the bic score" in caplog.text


def test_a_constant_column_stays_isolated_unless_an_arc_is_required():
    frame = CHAIN.assign(site="north")
    network = distbn.learn(frame).network
    assert network.variables == ["a", "b", "c", "site"]
    assert not any("site" in arc for arc in network.arcs)
    network = distbn.learn(frame, knowledge={"required": [("site", "a")]}).network
    assert [arc for arc in network.arcs if "site" in arc] == [("site", "a")]


@pytest.mark.parametrize(
    ("topology", "expected"),
    [
        ("ring", lambda island, sources: sources == [(island - 1) % 4]),
        ("complete", lambda island, sources: sorted([island, *sources]) == [0, 1, 2, 3]),
        ("random", lambda island, sources: len(sources) == 1 and sources != [island]),
        ("none", lambda island, sources: sources == []),
    ],
)
def test_every_migration_is_in_the_history_and_lifts_its_host(topology, expected):
    history = distbn.learn(WIDE, topology=topology, islands=4, generations=4, lag=0).history
    best = history.set_index(["epoch", "island"]).best
    assert history.query("epoch == 0").immigrants.sum() == 0
    for row in history.query("epoch > 0").itertuples():
        assert expected(row.island, list(row.sources))
        assert row.immigrants == len(row.sources)
        assert row.best >= max(best[row.epoch - 1, island] for island in [row.island, *row.sources])


@pytest.mark.parametrize(
    ("options", "arrivals"),
    [
        ({}, [0, 1, 1, 1, 1, 0, 1]),
        ({"migrate_every": 1}, [0, 1, 1, 1, 1, 1, 1]),
        ({"algorithm": "esl-ga"}, [0, 1, 1, 1, 1, 1, 1]),
        ({"algorithm": "esl-ga", "lag": 1}, [0, 1, 1, 1, 1, 0, 1]),
    ],
)
def test_migrants_arrive_an_epoch_late_only_for_the_default_or_on_request(options, arrivals):
    history = distbn.learn(WIDE, islands=2, generations=7, **options).history
    assert history.query("island == 0").immigrants.tolist() == arrivals


def test_a_very_wide_table_has_no_lag_by_default(monkeypatch):
    monkeypatch.setattr("distbn.run.learn.MOST_VARIABLES_WITH_LAG", 3)
    assert distbn.learn(WIDE, generations=1).settings["lag"] == 0


def test_an_island_sends_as_many_migrants_as_asked():
    for migrants in (0, 3):
        history = distbn.learn(WIDE, migrants=migrants, generations=3, migrate_every=1).history
        assert history.immigrants.max() == migrants


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "bde"}, "Unknown score 'bde'. Did you mean 'bdeu'"),
        ({"score": "mdl"}, "Unknown score 'mdl'"),
        ({"topology": "star"}, "Unknown topology 'star'"),
        ({"islands": 0}, "--islands should be greater than or equal to 1, not 0"),
        ({"max_parents": 16}, "--max-parents should be less than or equal to 15"),
        ({"generations": 2.5}, "--generations should be a valid integer"),
        ({"time_limit": float("nan")}, "--time-limit should be a finite number"),
        ({"seed": -1}, "--seed should be greater than or equal to 0"),
        ({"workers": 0}, "--workers should be greater than 0"),
        ({"ess": 0}, "--ess should be greater"),
        ({"max_parent": 2}, "Unknown .*'max_parent'. Did you mean 'max_parents'"),
        ({"set": {"population": "many"}}, "population of order-ga should be a valid integer"),
        ({"set": ["population=3"]}, "must be a dict"),
        ({"knowledge": {"required": [("a", "b"), ("b", "a")]}}, "cycle: a -> b -> a"),
        ({"knowledge": {"required": [("a", "b")]}, "max_parents": 0}, "'b' has 1 required"),
    ],
)
def test_a_faulty_option_is_refused_before_the_search(options, message):
    with pytest.raises(distbn.InputError, match=message):
        distbn.learn(CHAIN, progress=lambda rows: pytest.fail("It searched."), **options)


@pytest.mark.parametrize(("name", "reading"), [("id", {}), ("c", {"drop": ["c"]})])
def test_knowledge_of_a_column_that_is_no_variable_says_so(name, reading):
    frame = CHAIN.assign(id=[f"case {row}" for row in range(len(CHAIN))])
    with pytest.raises(distbn.InputError, match=f"'{name}'.* set aside or left out"):
        distbn.learn(frame, knowledge={"required": [(name, "a")]}, **reading)
