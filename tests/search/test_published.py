"""What is particular to each published method."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import mutual_info_score

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.registry import find_algorithms, find_score
from distbn.scoring.graphs import score_dag
from distbn.search import bvd_mpso, op_pso_de
from distbn.search.configuration import configure
from distbn.search.matrices.graphs import Graphs, as_matrix
from distbn.search.problem import Problem
from tests.exact import optimum
from tests.search.matrices.support import arcs_of, matrix, rng_of
from tests.search.support import as_read
from tests.support import as_frame, random_table

TABLE = as_read(random_table(seed=4, variables=9, rows=400))
GO = np.zeros(1, bool)


def start(name, table=TABLE, **settings):
    (algorithm,) = configure(find_algorithms(name), settings, None)
    return algorithm.start(Problem(table, find_score("bic"), 0), rng_of(0))


def bits(text):
    """The paper's eight bits, as the start of a 3 × 3 matrix."""
    return np.array([bit == "1" for bit in f"{text}0"]).reshape(3, 3)


@pytest.mark.parametrize(
    ("name", "score", "population", "generations"),
    [
        ("esl-ga", "bdeu", 100, 100),
        ("bvd-mpso", "k2", 50, 500),
        ("op-pso-de", "bic", 50, 100),
        ("bnc-pso", "bic", 50, 500),
        ("pc-pso", "bic", 50, 100),
        ("aco-b", "k2", 10, 100),
        ("abc-b", "k2", 40, 500),
    ],
)
def test_a_published_name_runs_its_papers_budget_on_one_island(
    name, score, population, generations
):
    result = distbn.learn(as_frame(TABLE), algorithm=name)
    assert (result.settings["score"], result.settings["islands"]) == (score, 1)
    assert result.settings["set"][name]["population"] == population
    assert result.history.generation.max() == generations


class TestEslGa:
    @pytest.mark.parametrize(("name", "per_individual"), [("esl-ga", 3), ("hsl-ga", 2)])
    def test_networks_scored_in_a_generation(self, name, per_individual):
        search = start(name, population=20)
        search.step(GO)
        before = search.problem.scorer.evaluations[0]
        search.step(GO)
        networks = (search.problem.scorer.evaluations[0] - before) / 9
        assert networks == 20 * per_individual

    def test_the_population_keeps_the_best_and_stays_in_the_superstructure(self):
        search = start("esl-ga", population=10, parent_cap=2)
        for _ in range(20):
            search.step(GO)
            assert search.members.totals.max() == search.best.total
            assert (search.members.arcs <= search.superstructure).all()
            assert search.members.arcs.sum(axis=2).max() <= 2

    def test_without_dependent_pairs_the_graph_is_empty(self):
        rows = [{"a": a, "b": b} for a in "xy" for b in "xy"] * 20
        assert (
            distbn.learn(pd.DataFrame(rows), algorithm="esl-ga", generations=2).network.arcs == []
        )

    def test_an_immigrant_is_projected_onto_the_superstructure_and_the_cap(self):
        search = start("esl-ga", population=10, parent_cap=1)
        search.step(GO)
        problem, names = search.problem, search.problem.table.names
        dense = problem.graph_of(Dag(names, list(combinations(names, 2))))
        assert (as_matrix(dense) > search.superstructure).any()
        worst = search.members.ranking()[-1]
        search.admit(problem.candidate(dense))
        settled, allowed = search.members.arcs[worst], as_matrix(dense) & search.superstructure
        assert (settled <= allowed).all()
        assert (settled.sum(axis=1) == allowed.any(axis=1)).all()

    @pytest.mark.parametrize(("low", "high", "step"), [(1, 1, -0.01), (0, 0, 0.01), (0, 1, 0)])
    def test_the_elite_threshold_steers_diversity_into_its_band(self, low, high, step):
        band = {f"diversity_low_{end}": low for end in ("start", "end")}
        band |= {f"diversity_high_{end}": high for end in ("start", "end")}
        search = start("esl-ga", population=10, elite_threshold=0.6, **band)
        search.step(GO)
        assert search.threshold == approx(0.6 + step)

    def test_adaptive_caps_move_a_step_towards_one_more_than_the_elite_uses(self):
        search = start("aesl-ga")
        search.repair.parent_caps[:4] = [4, 1, 4, 2]
        search._adapt_caps(np.array([matrix(9, (4, 1), (4, 2), (5, 2), (4, 3)), matrix(9, (6, 2))]))
        assert search.repair.parent_caps[:4].tolist() == [3, 2, 4, 2]


class TestBvdMpso:
    def test_the_papers_difference_of_positions(self):
        velocity = np.zeros((3, 3, 2), np.float32)
        bvd_mpso.accelerate(velocity, bits("10110001"), bits("11001000"), 1e9, rng_of(0))
        assert (velocity[..., 0] == bits("00110001")).all()
        assert (velocity[..., 1] == bits("01001000")).all()

    def test_the_papers_scaling_and_sum(self):
        best, position = bits("11001000"), bits("10110001")
        velocity = np.zeros((3, 3, 2), np.float32)
        for bit, factor in enumerate([1.2, 0.8, 0.3, 1.5, 0.5, 0.2, 1.3, 0.7]):
            if best.flat[bit] != position.flat[bit]:
                bvd_mpso.pull(velocity, *divmod(bit, 3), best.flat[bit], factor)
                bvd_mpso.pull(velocity, *divmod(bit, 3), best.flat[bit], 0.25)  # the weaker loses
        assert velocity[..., 0].flat[:8] == approx([0, 0, 0.3, 1, 0, 0, 0, 0.7])
        assert velocity[..., 1].flat[:8] == approx([0, 0.8, 0, 0, 0.5, 0, 0, 0])

    @pytest.mark.parametrize(
        ("bit", "off", "on", "probability"),
        [(0, 0, 0, 0), (1, 0, 0, 1), (0, 0, 0.3, 0.3), (1, 0.3, 0, 0.7), (0, 0.4, 0.6, 0.4)],
    )
    def test_a_pull_of_at_least_alpha_sets_the_bit(self, bit, off, on, probability):
        arcs, velocity = np.full((70, 70), bool(bit)), np.tile(np.float32([off, on]), (70, 70, 1))
        bvd_mpso.advance(arcs, velocity, bvd_mpso.Coefficients(0.1, 1.1, 1.1, True), rng_of(0))
        assert arcs.mean() == approx(probability, abs=0.025)
        assert velocity[5, 7] == approx([0.1 * off, 0.1 * on])

    def test_particles_start_with_up_to_n_arcs_that_help(self):
        search = start("bvd-mpso")
        empty = search.best.total
        search.start(GO)
        assert search.swarm.positions.arcs.sum(axis=(1, 2)).max() == 9
        assert (search.swarm.positions.totals > empty).all()

    def test_an_immigrant_arrives_at_rest_and_leads_if_it_is_best(self):
        table = random_table(seed=0, variables=20)
        search, neighbour = start("bvd-mpso", table), start("order-ga", table)
        search.step(GO)
        neighbour.step(GO)
        assert neighbour.best.total > search.best.total
        search.velocities[:] = 0.5
        search.admit(neighbour.best.copy())
        (leader,) = search.swarm.leader
        assert (search.swarm.positions.arcs[leader] == as_matrix(neighbour.best.graph)).all()
        assert np.flatnonzero(search.velocities.sum(axis=(1, 2, 3)) == 0).tolist() == [leader]


class TestOpPsoDe:
    MEMBERS = Graphs(
        np.array([matrix(3), matrix(3, (0, 1)), matrix(3, (0, 2), (1, 2)), matrix(3, (1, 2))]),
        np.array([-1, -2, -3, -4]),
    )

    def mutant(self, member, inertia, by_threshold=True, rng=None):
        trial, rates = matrix(3), op_pso_de.Rates(0.5, 0.001, inertia, 1.0, 1.0, by_threshold)
        op_pso_de.mutate(trial, self.MEMBERS, member, rates, rng_of(0) if rng is None else rng)
        return arcs_of(trial)

    def test_bits_flip_only_if_the_member_beats_the_base_and_inertia_is_low(self):
        assert self.mutant(0, inertia=0.501) == {(0, 1), (0, 2)}
        assert self.mutant(0, inertia=0.0) == {(0, 1), (0, 2)}
        assert self.mutant(0, inertia=0.502) == {(0, 1)}
        assert self.mutant(2, inertia=0.1) == set()

    def test_mutation_by_probability(self):
        rng = rng_of(0)
        flipped = [(0, 2) in self.mutant(0, 0.9, False, rng) for _ in range(2000)]
        assert np.mean(flipped) == approx(0.501, abs=0.03)

    def test_one_bit_always_survives_crossover(self):
        trial = np.ones((4, 4), bool)
        op_pso_de.cross(trial, matrix(4), 0.0, rng_of(0))
        assert trial.sum() == 1

    def test_the_schedules(self):
        search = start("op-pso-de")
        for _ in range(24):
            search.step(GO)
        search.success_rate[...] = 0.4
        rates = search.rates()
        assert rates.inertia == approx(0.55 * 0.75 + 0.35 * 0.4)
        assert (rates.cognitive, rates.social) == approx((0.76, 0.4875))

    def test_the_success_rate_is_the_share_of_ranks_that_improved(self):
        search = start("op-pso-de")
        search.step(GO)
        before = search.bests.totals.copy()
        search.step(GO)
        assert search.success_rate == (search.bests.totals > before).mean() > 0
        assert (np.diff(search.members.totals) <= 0).all()

    def test_the_opposite_reverses_every_arc_and_gives_an_isolated_node_a_parent(self):
        linked, loose = matrix(3, (0, 1), (0, 2)), matrix(3, (0, 1))
        first, second = op_pso_de.transposed(np.array([linked, loose]), rng_of(0))
        assert arcs_of(first) == {(1, 0), (2, 0)}
        assert arcs_of(second) in ({(1, 0), (0, 2)}, {(1, 0), (1, 2)})

    def test_degree_caps_hold_even_for_complements(self):
        search = start("op-pso-de", opposition="complement", parent_cap=2, child_cap=3, elites=50)
        search.start(GO)
        opposites = search._with_opposites(search.members, GO).arcs[50:]
        assert opposites.sum() > search.members.arcs.sum()
        assert (opposites.sum(axis=2).max(), opposites.sum(axis=1).max()) == (2, 3)


def test_pc_pso_starts_better_than_bnc_pso():
    """PC-stable directs an arc only if a collider shows the way."""
    a, b = np.random.default_rng(0).integers(2, size=(2, 400, 4))
    colliders = read_table(pd.DataFrame(np.hstack([a, b, a + b])).add_prefix("v")).table
    seeded, unseeded = start("pc-pso", colliders), start("bnc-pso", colliders)
    seeded.start(GO)
    unseeded.start(GO)
    assert seeded.swarm.positions.totals.mean() > unseeded.swarm.positions.totals.mean()


class TestK2:
    def test_it_is_the_textbooks_greedy_search(self):
        order, arcs = TABLE.names[::-1], []

        def score(more):
            return score_dag(TABLE, Dag(order, arcs + more), find_score("k2"))

        for place, child in enumerate(order):
            while best := max(([(u, child)] for u in order[:place]), key=score, default=None):
                if score(best) <= score([]):
                    break
                arcs += best
        result = distbn.learn(as_frame(TABLE), algorithm="k2", set={"order": ", ".join(order)})
        assert result.network.arcs == sorted(arcs)

    @pytest.mark.parametrize(
        ("order", "message"),
        [
            ("v000,nope", "Unknown variable in k2's order: 'nope'"),
            (TABLE.names[1:], "each variable once. Check v000"),
            (TABLE.names[::-1], "v000 -> v001 runs against"),
        ],
    )
    def test_a_faulty_order_is_refused(self, order, message):
        knowledge = {"required": [["v000", "v001"]]}
        with pytest.raises(distbn.InputError, match=message):
            distbn.learn(as_frame(TABLE), algorithm="k2", set={"order": order}, knowledge=knowledge)


def test_mwst_is_the_maximum_spanning_tree_from_a_random_root():
    frame, roots = as_frame(TABLE), set()
    complete = nx.Graph()
    for u, v in combinations(frame, 2):
        complete.add_edge(u, v, weight=mutual_info_score(frame[u], frame[v]))
    for seed in range(6):
        network = distbn.learn(frame, algorithm="mwst", seed=seed).network
        assert nx.is_arborescence(nx.DiGraph(network.arcs))
        assert nx.utils.edges_equal(network.arcs, nx.maximum_spanning_tree(complete).edges)
        roots |= {name for name in frame if not network.parents(name)}
    assert len(roots) > 1


def test_refinement_leaves_the_superstructure():
    """C is A xor B, so no pair is dependent and plain ESL-GA can see nothing."""
    frame = pd.DataFrame([(a, b, a ^ b) for a in (0, 1) for b in (0, 1)] * 50, columns=list("abc"))
    assert distbn.learn(frame, algorithm="esl-ga", generations=5).network.arcs == []
    assert len(distbn.learn(frame, algorithm="esl-ga+refine", generations=5).network.arcs) == 2


@pytest.mark.parametrize("name", ["esl-ga", "op-pso-de", "k2", "mwst"])
def test_refinement_reaches_the_optimum_of_a_small_table(name):
    result = distbn.learn(as_frame(TABLE), algorithm=f"{name}+refine", score="bic")
    assert result.score == approx(optimum(TABLE, "bic"), abs=1e-4)


def test_a_population_too_large_to_hold_is_refused():
    with pytest.raises(distbn.InputError, match=r"past the limit.*order-ga"):
        distbn.learn(as_frame(TABLE), algorithm="bvd-mpso", set={"population": 10**7})
