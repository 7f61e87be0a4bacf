import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.graph.metrics import compare
from distbn.record import Strength
from ensemble.fusion import Fusion
from tests.ensemble.support import NODES, arcs_of, dags, fuse, make_members, make_rules

METHODS = st.sampled_from(["class", "majority", "paper"])
GRAPHS = st.lists(dags(), min_size=1, max_size=6)


def shares(consensus):
    return {arc: (strength, direction) for arc, strength, direction, *_ in consensus.strengths}


def marks(consensus):
    return {arc: Strength.of("", "", *rest).mark for arc, *rest in consensus.strengths}


def test_a_few_classes_with_a_v_structure_do_not_give_the_consensus_one():
    graphs = ["ab bc"] * 9 + ["ab cb"]
    assert fuse(graphs, "majority").arcs == arcs_of("ab cb")
    consensus = fuse(graphs)
    assert consensus.arcs in (arcs_of("ab bc"), arcs_of("cb ba"))
    assert (set(marks(consensus).values()), consensus.turned) == ({"undetermined"}, [])
    assert sorted(pair[3:] for pair in consensus.strengths) == [(0, 0.1, 0.9), (0.1, 0, 0.9)]


@pytest.mark.parametrize("seed", range(6))
def test_an_undetermined_pair_follows_a_slight_lead_if_that_makes_no_v_structure(seed):
    assert fuse(["ab"] * 9 + ["ab cb"], seed=seed).arcs == arcs_of("ab")


def test_an_arc_seen_half_the_time_each_way_survives_only_by_presence():
    graphs = ["ab cb", "ba da"]  # compelled both times, by v-structures
    assert fuse(graphs, "paper").arcs == []
    consensus = fuse(graphs)
    assert consensus.arcs in (arcs_of("ab"), arcs_of("ba"))
    assert shares(consensus)[consensus.arcs[0]] == (1, 0.5)


def test_a_reversible_arc_votes_for_both_directions():
    graphs = ["ab", "ab", "ba ca", ""]
    assert shares(fuse(graphs))[1, 0] == (0.75, 2 / 3)
    assert fuse(graphs).arcs == arcs_of("ba")
    assert shares(fuse(graphs, "paper", 0.35))[0, 1] == (0.75, 2 / 3)
    assert fuse(graphs, "paper", 0.35).arcs == arcs_of("ab")


def test_knowledge_makes_a_direction_certain_and_what_follows_from_it():
    consensus = fuse(["ab bc"], forbidden=[("b", "a")])
    assert shares(consensus) == {(0, 1): (1, 1), (1, 2): (1, 1)}


@pytest.mark.parametrize(
    ("threshold", "pairs"), [(0, 4), (0.25, 3), (0.49, 3), (0.5, 2), ("auto", 2), (0.75, 1), (1, 1)]
)
def test_a_pair_must_be_above_the_threshold_or_unanimous(threshold, pairs):
    assert len(fuse(["ab bc cd de", "ab bc cd", "ab bc", "ab"], threshold=threshold).arcs) == pairs


def test_a_cycle_loses_its_lightest_arc_by_the_paper():
    consensus = fuse(["ab bc"] * 3 + ["ab ca"] * 2 + ["bc ca"], "paper", 0.35)
    assert (consensus.arcs, consensus.dropped) == (arcs_of("ab bc"), arcs_of("ca"))


def test_a_two_cycle_keeps_its_heavier_arc_by_the_paper():
    consensus = fuse(["ab"] * 2 + ["ba"] * 3, "paper", 0.35)
    assert (consensus.arcs, consensus.dropped, consensus.turned) == (arcs_of("ba"), [], [])


def test_a_cycle_has_its_least_clear_arc_turned_by_presence():
    compelling = " db ec fa"
    graphs = [arcs + compelling for arcs in ["ab bc"] * 3 + ["ab ca"] * 2 + ["bc ca"] * 2]
    consensus = fuse(graphs)
    assert consensus.arcs == arcs_of("ab bc ac" + compelling)
    assert consensus.turned == arcs_of("ac")
    assert shares(consensus)[0, 2] == (4 / 7, 0)


@pytest.mark.parametrize("limits", [{"max_parents": 2}, {"states": 100}])
def test_a_node_over_its_parent_limit_keeps_its_strongest_parents(limits):
    graphs = ["ad bd"] * 3 + ["ad cd"] * 2 + ["bd cd"]
    assert fuse(graphs, "paper", 0.35, **limits).arcs == arcs_of("ad bd")
    assert fuse(graphs, "majority", 0.35, **limits).arcs == arcs_of("ad bd dc")
    no_way = fuse(graphs, "majority", 0.35, forbidden=[("d", "c")], **limits)
    assert (no_way.arcs, no_way.dropped) == (arcs_of("ad bd"), arcs_of("cd"))


def test_equal_scores_weigh_equally():
    consensus = fuse(["ab", "ab", "cd"], "paper", scores=[-7.0] * 3)
    assert shares(consensus) == {(0, 1): (2 / 3, 1), (2, 3): (1 / 3, 1)}


@given(st.lists(st.tuples(dags(), st.integers(-900, -800)), min_size=2, max_size=6))
def test_the_papers_shares_are_the_weighted_mean_of_the_matrices(members):
    graphs, scores = zip(*members, strict=True)
    matrices = np.zeros((len(graphs), NODES, NODES))
    for matrix, arcs in zip(matrices, graphs, strict=True):
        for arc in arcs:
            matrix[arc] = 1
    weights = np.subtract(scores, min(scores)) if np.ptp(scores) else None
    found = np.zeros((NODES, NODES))
    for arc, strength, direction, *_ in fuse(graphs, "paper", scores=scores).strengths:
        found[arc], found[arc[::-1]] = strength * direction, strength * (1 - direction)
    np.testing.assert_allclose(found, np.average(matrices, axis=0, weights=weights), atol=1e-9)


@given(dags(), st.integers(0, 9))
def test_a_single_member_comes_back_as_an_equivalent_graph(arcs, seed):
    rules = make_rules()
    fused = rules.dag_of(fuse([arcs], seed=seed).arcs)
    assert compare(fused, rules.dag_of(arcs)).shd_cpdag == 0
    assert fuse([arcs], "paper").arcs == sorted(arcs)


def test_ties_are_not_settled_by_the_order_of_the_names():
    assert {fuse(["ab"], seed=seed).arcs[0] for seed in range(12)} == {(0, 1), (1, 0)}


@given(GRAPHS, METHODS, st.randoms(use_true_random=False))
def test_the_order_of_completion_changes_nothing(graphs, method, random):
    rules = make_rules(max_parents=2)
    members = make_members(graphs, rules, [-number / 7 for number in range(len(graphs))])
    shuffled = random.sample(members, len(members))
    fusion = Fusion(method, "score", 0.2, 1, rules)
    assert fusion.fuse(members) == fusion.fuse(shuffled)


@given(GRAPHS, METHODS, st.sampled_from([0, 0.35, "auto"]), st.integers(1, 4))
def test_the_result_is_a_dag_within_the_rules_that_agrees_with_its_strengths(
    graphs, method, threshold, max_parents
):
    limits = {"max_parents": max_parents, "required": [("g", "a")], "tiers": [["b"], ["c", "d"]]}
    rules = make_rules(**limits)
    legal = [[(6, 0), *(arc for arc in arcs if rules.allows(arc) and arc[0])] for arcs in graphs]
    consensus = fuse([sorted(set(arcs)) for arcs in legal], method, threshold, **limits)
    dag = rules.dag_of(consensus.arcs)  # refuses a cycle
    assert ("g", "a") in dag.arcs
    assert all(map(rules.allows, consensus.arcs))
    assert max(map(len, dag.parents.values())) <= max_parents
    for arc in consensus.arcs:
        strength, direction = shares(consensus)[arc]
        assert strength > consensus.threshold
        against = (
            marks(consensus)[arc] == "against the vote" if method == "class" else direction < 0.5
        )
        assert against == (arc in consensus.turned)


def test_repeats_are_fused_apart_and_then_vote_equally():
    rules = make_rules()
    repeats = [["ab cd", "ab"], ["ab cd", "ef"], ["ab", "ab"]]
    members = [
        member
        for repeat, graphs in enumerate(repeats)
        for member in make_members(graphs, rules, [-1.0 - 50 * repeat, -9.0 - 50 * repeat], repeat)
    ]
    consensus = Fusion("paper", "score", 0.35, 3, rules).fuse(members)
    assert (consensus.arcs, consensus.threshold) == (arcs_of("ab cd"), 0.5)
    assert shares(consensus) == {(0, 1): (1, 1), (2, 3): (2 / 3, 1)}
