import numpy as np

from distbn.classify.baselines import baseline
from distbn.classify.evaluation import evaluate_graph
from distbn.classify.exhaustive import every_dag
from distbn.classify.moves import mark_visited
from distbn.classify.validation import cross_validate
from distbn.data.table import Table, Variable
from distbn.graph.dag import Dag
from distbn.scoring.fixed_point import UNIT
from distbn.search.matrices.graphs import as_parent_sets
from distbn.search.order_ga import OrderGA, OrderGASettings
from distbn.search.rng import make_rng
from tests.classify.support import GO, classification, finished, started
from tests.support import random_table

REFINED = "mopso-bn+refine"


def test_the_first_generation_matches_each_baseline_and_the_best_mdl_search():
    problem = classification(random_table(3, variables=20, rows=1000, parents=4))
    front = finished(started(problem, REFINED, generations=1, population=1, moves=0)).front
    for name in ("naive-bayes", "tan", "hc"):
        graph = baseline(name, problem, GO)
        mdl, loss = -problem.candidate(graph).total, cross_validate(problem.validator, graph)
        assert ((front.mdls <= mdl) & (front.costs <= loss.errors)).any()
    ordering = OrderGA(problem, OrderGASettings(), make_rng(np.random.SeedSequence(1)))
    assert front.mdls[0] == -finished(ordering).best.total < mdl


def test_the_arc_penalty_counts_arcs_that_affect_the_class_beyond_naive_bayes():
    problem = classification()
    free = [("v000", "v001"), ("v000", "v002"), ("v005", "v006"), ("v001", "v007")]
    charged = [("v003", "v000"), ("v001", "v002"), ("v004", "v002")]
    graph = problem.graph_of(Dag(problem.data.names, free + charged))
    loss = cross_validate(problem.validator, graph)
    assert (
        evaluate_graph(started(problem, REFINED, toll=3).evaluator, graph).cost
        == loss.brier + 9 * UNIT
    )
    assert (
        evaluate_graph(started(problem, REFINED, guard=False).evaluator, graph).cost == loss.errors
    )


def test_the_guard_overfits_noise_less():
    """The class is a coin toss, so every error below a half comes from fitting the folds."""
    variables = tuple(Variable(f"v{number:03}", ("0", "1")) for number in range(16))
    least = {True: 0, False: 0}
    for seed in range(4):
        codes = np.random.default_rng(seed).integers(2, size=(16, 300), dtype=np.uint8)
        problem = classification(Table(variables, codes))
        for guard in least:
            least[guard] += finished(started(problem, REFINED, guard=guard)).front.costs.min()
    assert least[True] > least[False]


def test_a_visited_network_is_recognised_and_never_mistaken_for_another():
    visited = np.zeros(64, np.uint64)
    for graph in map(as_parent_sets, every_dag(4)):
        assert not mark_visited(visited, graph)
        assert mark_visited(visited, graph.copy())
