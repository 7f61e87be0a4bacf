import networkx as nx
import numpy as np
import pytest

from distbn.graph.parent_sets import NONE, as_row
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search import arc_moves
from distbn.search.arc_moves import Move
from tests.search.support import arc_neighbours, random_candidate, random_problem


def walk(seed, steps=4):
    """Random legal moves. Yields each neighbourhood, with the gains that brute force finds."""
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    around, current = arc_moves.make_neighbourhood(problem.size), random_candidate(problem, rng)
    for node in range(problem.size):
        arc_moves.rescore(problem, around, current, node)
    for _ in range(steps):
        totals = arc_neighbours(problem, current.graph)
        arc_moves.find_ancestors(current.graph, around.ancestors)
        yield around, current.graph, {move: totals[move] - current.total for move in totals}
        move = list(totals)[rng.integers(len(totals))]
        arc_moves.apply(problem, around, current, Move(*move))
        assert current.total == totals[move] == problem.candidate(current.graph).total


@pytest.mark.parametrize("seed", range(10))
def test_every_move_has_its_true_gain_or_is_impossible(seed):
    for around, graph, gains in walk(seed):
        for parent, child, reverse in np.ndindex(len(graph), len(graph), 2):
            move = Move(parent, child, bool(reverse))
            assert arc_moves.gain_of(around, graph, move) == gains.get(move, IMPOSSIBLE)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_move_is_the_best_of_the_pairs_that_are_not_tabu(seed):
    for around, graph, gains in walk(seed):
        tabu = np.zeros((0, 2), np.int64)
        while gains:
            move = arc_moves.best_move(around, graph, tabu)
            assert gains[move] == max(gains.values())
            tabu = np.vstack([tabu, sorted(move[:2])])
            gains = {other: gains[other] for other in gains if {*other[:2]} != {*move[:2]}}
        assert arc_moves.best_move(around, graph, tabu).child == NONE


@pytest.mark.parametrize("nodes", [5, 64, 65, 150])
def test_ancestors(nodes):
    rng, dag = np.random.default_rng(nodes), nx.empty_graph(nodes, nx.DiGraph)
    order = rng.permutation(nodes).tolist()
    for _ in range(2 * nodes):
        dag.add_edge(*(order[place] for place in sorted(rng.choice(nodes, 2, replace=False))))
    ancestors = ~arc_moves.make_neighbourhood(nodes).ancestors
    arc_moves.find_ancestors(np.array([as_row(dag.pred[node]) for node in dag]), ancestors)
    bits = np.unpackbits(ancestors.view(np.uint8), axis=1, bitorder="little")
    assert [set(np.flatnonzero(row)) for row in bits] == [nx.ancestors(dag, node) for node in dag]
