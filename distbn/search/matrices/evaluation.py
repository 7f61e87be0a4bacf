"""Turn any matrix into a network that obeys the rules, and score it."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from distbn.graph.parent_sets import size_of
from distbn.jit import FlagMatrix, Flags, FloatMatrix, Ints, allocating_kernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import Scorer, score_graph
from distbn.search.matrices.caps import limit_children, limit_parents
from distbn.search.matrices.cycles import break_cycles, dfs_order, feedback_order, follow_order
from distbn.search.matrices.graphs import Graphs, copy_member, pack
from distbn.search.problem import Problem, Rules
from distbn.search.rng import Rng

Cycles = Literal["feedback-arcs", "back-arcs", "random-arc", "sink"]
FEEDBACK_ARCS, BACK_ARCS, RANDOM_ARC, SINK = range(4)


class Repair(NamedTuple):
    """The constraints that a matrix must meet, and a method's ways of making it meet them."""

    rules: Rules
    scorer: Scorer  # which also says whether a table is within the limit
    cycles: int
    reversal: float  # the chance that a back arc is reversed, not deleted
    parent_caps: Ints
    weights: FloatMatrix  # of arcs, for choosing among too many parents
    child_cap: int


def make_repair(
    problem: Problem,
    cycles: Cycles,
    reversal: float = 0.0,
    parent_cap: int | None = None,
    child_cap: int | None = None,
) -> Repair:
    nodes = problem.size
    return Repair(
        rules=problem.rules,
        scorer=problem.scorer,
        cycles=get_args(Cycles).index(cycles),
        reversal=reversal,
        parent_caps=np.full(nodes, problem.rules.max_parents if parent_cap is None else parent_cap),
        weights=np.zeros((nodes, nodes)),
        child_cap=nodes if child_cap is None else min(child_cap, nodes),
    )


@allocating_kernel
def repair_graph(arcs: FlagMatrix, repair: Repair, rng: Rng) -> None:
    rules = repair.rules
    for child in range(len(arcs)):
        row, optional = arcs[child], rules.optional[child]
        for parent in range(len(row)):
            row[parent] &= optional[parent]
        for slot in range(size_of(rules.required[child])):
            row[rules.required[child, slot]] = True
    if repair.cycles == FEEDBACK_ARCS:
        follow_order(arcs, feedback_order(arcs, rng), rules, repair.reversal, rng)
    elif repair.cycles == BACK_ARCS:
        follow_order(arcs, dfs_order(arcs, rng), rules, repair.reversal, rng)
    else:
        break_cycles(arcs, rules, repair.cycles == SINK, rng)
    limit_parents(arcs, rules, repair.scorer, repair.parent_caps, repair.weights, rng)
    limit_children(arcs, rules, repair.child_cap, rng)


@allocating_kernel
def evaluate(arcs: FlagMatrix, repair: Repair, rng: Rng) -> int:
    """Repair `arcs` in place, and return its score, or IMPOSSIBLE if the budget refuses it."""
    repair_graph(arcs, repair, rng)
    graph = np.empty_like(repair.rules.required)
    pack(arcs, graph)
    return score_graph(repair.scorer, graph, np.empty(len(arcs), np.int64))


@allocating_kernel
def evaluate_all(graphs: Graphs, repair: Repair, rng: Rng, halt: Flags) -> None:
    """Once halted, the remaining members become copies of the last that was scored."""
    for member in range(len(graphs.totals)):
        skipped = halt[0] and member > 0
        total = IMPOSSIBLE if skipped else evaluate(graphs.arcs[member], repair, rng)
        graphs.totals[member] = total
        if total == IMPOSSIBLE and member > 0:
            copy_member(graphs, member - 1, graphs, member)
