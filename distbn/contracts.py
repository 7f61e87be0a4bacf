"""What every algorithm and every score must do, as tests for pytest. Ours run them too."""

from contextlib import suppress
from itertools import combinations, permutations
from typing import Any

import numpy as np

from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import as_row
from distbn.registry import find_algorithms, find_score
from distbn.scoring.fixed_point import IMPOSSIBLE, in_nats
from distbn.scoring.graphs import score_dag
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import Scorer, local_score, make_scorer, score_extensions, upper_bound
from distbn.search.base import Search
from distbn.search.configuration import configure
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import make_rng

GENERATIONS = 8
ROUNDING = 1e-5
"""In nats: how far two sums of the same terms in another order may differ."""
GO, HALT = np.zeros(1, bool), np.ones(1, bool)


class AlgorithmContract:
    """Tests of an algorithm. Subclass it as `TestMine`, and set `algorithm` to your class."""

    algorithm: Any

    def test_its_networks_obey_the_rules_and_have_their_true_scores(self) -> None:
        for seed, score in enumerate(("bic", "bdeu", "k2")):
            problem = _problem(score, seed, with_knowledge=True)
            search, neighbour = self._start(problem), _start("order-ga", problem)
            neighbour.step(GO)
            while not search.finished:
                search.step(GO)
                if search.generation == GENERATIONS // 2:
                    search.admit(neighbour.best.copy())
                _assert_valid_emigrants(search)
            assert search.generation == GENERATIONS

    def test_its_best_never_worsens_and_beats_no_arcs(self) -> None:
        search, totals = self._start(_problem()), []
        empty = search.best.copy()
        while not search.finished:
            search.step(GO)
            totals.append(search.best.total)
            search.admit(empty.copy())
            totals.append(search.best.total)
        assert totals == sorted(totals), "The best network got worse."
        assert totals[-1] > empty.total, "It found nothing better than the graph without arcs."

    def test_a_seed_fixes_its_whole_state_whatever_the_caches_hold(self) -> None:
        warm = _problem()
        self._start(warm, seed=9).step(GO)
        _assert_same_course(self._start(warm), self._start(_problem()), "Two runs with one seed")

    def test_a_saved_state_continues_identically(self) -> None:
        original, copy = self._start(_problem("bdeu")), self._start(_problem("bdeu"), seed=1)
        for _ in range(GENERATIONS // 2):
            original.step(GO)
        copy.restore(original.save())
        _assert_same_course(original, copy, "A run and its restored copy")

    def test_a_halted_generation_leaves_a_valid_network(self) -> None:
        for generations_before in (0, 2):
            search = self._start(_problem(with_knowledge=True))
            for _ in range(generations_before):
                search.step(GO)
            search.step(HALT)
            _assert_valid_emigrants(search)

    def test_no_table_outgrows_the_limit(self) -> None:
        """Under K2 nothing else holds back parents that copy one another."""
        rng = np.random.default_rng(0)
        column = rng.integers(0, 120, 400)
        codes = np.where(rng.random((5, 400)) < 0.9, column, rng.integers(0, 120, (5, 400)))
        variables = tuple(Variable(f"v{v}", tuple(map(str, range(120)))) for v in range(5))
        search = self._start(Problem(Table(variables, codes.astype(np.uint8)), find_score("k2"), 0))
        search.step(GO)
        _assert_valid_emigrants(search)

    def _start(self, problem: Problem, seed: int = 0) -> Search[Any]:
        return _start(self.algorithm, problem, seed)


class ScoreContract:
    """Tests of a score. Subclass it as `TestMine`, and set `score` to your class."""

    score: Any

    def test_a_family_has_one_score_whatever_was_asked_before(self) -> None:
        first, second = self._scorer(_small_table()), self._scorer(_small_table())
        forwards = [local_score(first, node, as_row(some)) for node, some in _families()]
        backwards = [local_score(second, node, as_row(some)) for node, some in _families()[::-1]]
        assert forwards == backwards[::-1], "A family's score changed between calls."

    def test_the_order_of_rows_and_columns_plays_no_part(self) -> None:
        table = _small_table()
        other = table.select(table.names[::-1]).take(np.arange(table.rows)[::-1])
        first, second, last = self._scorer(table), self._scorer(other), len(table.names) - 1
        for node, parents in _families():
            moved = local_score(second, last - node, as_row(last - each for each in parents))
            gap = in_nats(local_score(first, node, as_row(parents)) - moved)
            assert abs(gap) < ROUNDING, f"Reordering the table changed a score by {gap}."

    def test_counts_score_as_repeated_rows_unless_they_are_refused(self) -> None:
        table = _small_table()
        counts = 1 + np.arange(table.rows) % 3
        repeated = self._scorer(table.take(np.repeat(np.arange(table.rows), counts)))
        with suppress(InputError):
            counted = self._scorer(table.with_counts(counts))
            for node, parents in _families():
                row = as_row(parents)
                gap = in_nats(local_score(counted, node, row) - local_score(repeated, node, row))
                assert abs(gap) < ROUNDING, f"Counts score {gap} more than repeated rows."

    def test_its_bound_holds_for_every_superset(self) -> None:
        scorer = self._scorer(_small_table())
        for node, parents in _families():
            score = local_score(scorer, node, as_row(parents))
            for subset in (s for k in range(len(parents) + 1) for s in combinations(parents, k)):
                excess = in_nats(score - upper_bound(scorer, node, as_row(subset)))
                assert excess < ROUNDING, f"{parents} scores above the bound of {subset}."

    def test_extensions_score_as_they_do_alone(self) -> None:
        scorer, nodes = self._scorer(_small_table()), np.arange(len(_small_table().names))
        for node, parents in _families():
            scores = np.zeros_like(nodes)
            score_extensions(scorer, node, as_row(parents), nodes != node, IMPOSSIBLE, scores)
            for other in set(nodes.tolist()) - {node, *parents}:
                assert scores[other] == local_score(scorer, node, as_row([*parents, other]))

    def test_a_search_reports_the_score_of_its_network(self) -> None:
        search = _start("order-ga", Problem(_small_table(), find_score(self.score), 0))
        while not search.finished:
            search.step(GO)
        _assert_valid_emigrants(search)

    def _scorer(self, table: Table) -> Scorer:
        backend = find_score(self.score).create(IndexedTable(table)).make_backend()
        return make_scorer(backend, len(table.names))


def random_table(
    seed: int,
    variables: int = 8,
    rows: int = 300,
    states: tuple[int, int] = (2, 4),
    parents: int = 3,
) -> Table:
    """A sample from a random network whose causal order is not its name order."""
    rng = np.random.default_rng(seed)
    arity = rng.integers(states[0], states[1] + 1, variables)
    codes = np.zeros((variables, rows), np.uint8)
    order = rng.permutation(variables)
    for place, child in enumerate(order):
        count = min(place, int(rng.integers(parents + 1)))
        chosen = rng.choice(order[:place], count, replace=False)
        table = rng.dirichlet(np.full(arity[child], 0.4), size=tuple(arity[chosen]))
        bounds = table.cumsum(axis=-1)[tuple(codes[chosen])]
        codes[child] = (rng.random((rows, 1)) > bounds[..., :-1]).sum(axis=-1)
    labels = [tuple(f"s{state:03}" for state in range(size)) for size in arity]
    return Table(tuple(Variable(f"v{v:03}", labels[v]) for v in range(variables)), codes)


def _small_table() -> Table:
    return random_table(seed=1, variables=5, rows=120)


def _families() -> list[tuple[int, tuple[int, ...]]]:
    """Every family of the small table."""
    subsets = [subset for size in range(5) for subset in combinations(range(5), size)]
    return [(node, subset) for node in range(5) for subset in subsets if node not in subset]


def _problem(score: str = "bic", seed: int = 0, with_knowledge: bool = False) -> Problem:
    """The knowledge can be obeyed, and is unrelated to what the data prefers."""
    table, rng = random_table(seed=3, variables=9, rows=400), np.random.default_rng(seed)
    if not with_knowledge:
        return Problem(table, find_score(score), seed)
    order = rng.permutation(table.names).tolist()
    required = (order[0], order[3]), (order[3], order[5]), (order[1], order[5])
    others = (arc for arc in permutations(order, 2) if arc not in required)
    forbidden = tuple(arc for arc in others if rng.random() < 0.3)
    tiers = order[:2], order[2:4], order[5:]
    knowledge = Knowledge(required=required, forbidden=forbidden, tiers=tiers)
    return Problem(table, find_score(score), seed, knowledge, max_parents=2)


def _start(algorithm: object, problem: Problem, seed: int = 0) -> Search[Any]:
    (configured,) = configure(find_algorithms(algorithm), {}, GENERATIONS)
    return configured.start(problem, make_rng(np.random.SeedSequence(seed)))


def _assert_valid_emigrants(search: Search[Any]) -> None:
    emigrants = search.emigrants(3)
    assert 1 <= len(emigrants) <= 3
    assert emigrants[0].total == search.best.total == max(each.total for each in emigrants)
    for candidate in emigrants:
        _assert_valid(search.problem, candidate)


def _assert_valid(problem: Problem, candidate: Candidate) -> None:
    dag = problem.dag_of(candidate.graph)  # refuses a cycle
    assert set(problem.knowledge.required) <= set(dag.arcs), "A required arc is missing."
    assert problem.knowledge.violations(dag) == [], "An arc is against the knowledge."
    assert max(map(len, dag.parents.values())) <= problem.max_parents
    score = score_dag(problem.data, dag, problem.score) + problem.knowledge.log_prior(dag)
    gap = in_nats(candidate.total) - score
    assert abs(gap) < ROUNDING, f"The search's score differs by {gap} from that of its network."


def _assert_same_course(first: Search[Any], second: Search[Any], subject: str) -> None:
    while not first.finished:
        first.step(GO)
        second.step(GO)
    advice = "Draw only from self.rng, and keep all state on self, with no array under two names."
    np.testing.assert_equal(first.save(), second.save(), f"{subject} differ. {advice}")
