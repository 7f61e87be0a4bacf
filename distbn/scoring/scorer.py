"""Local scores under a cache of fixed size. The cache only saves time: it changes no result."""

from typing import NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    ParentSets,
    copy_set,
    no_parents,
    same_set,
    size_of,
)
from distbn.jit import Ints, inline_kernel, kernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.counting import Columns, configurations_of, count_family, index_columns
from distbn.scoring.formulas import IMPOSSIBLE, Formula, make_formula, score_counts
from distbn.scoring.repeats import fold_repeats

MOST_SLOTS = 1 << 20


class FamilyKeys(NamedTuple):
    """Which family each slot of a cache holds. A newcomer takes its slot from the last."""

    node: Ints  # plus one, so that untouched memory reads as empty
    parents: ParentSets


class Scorer(NamedTuple):
    columns: Columns
    formula: Formula
    keys: FamilyKeys
    cached: Ints
    evaluations: Ints  # one number: local scores asked for, cached or not


def make_keys(slots: int) -> FamilyKeys:
    """Keys for the largest power of two within `slots`."""
    slots = 1 << (slots.bit_length() - 1)
    return FamilyKeys(np.zeros(slots, np.int64), np.zeros((slots, no_parents().size), np.int16))


def make_scorer(
    table: Table, score: str, ess: float = 1.0, slots: int = MOST_SLOTS, fold: bool = True
) -> Scorer:
    """Folding repeated rows pays over a search, but not for the families of one network."""
    keys = make_keys(min(slots, 8192 * len(table.variables) + 1))
    return Scorer(
        columns=index_columns(*fold_repeats(table)) if fold else index_columns(table),
        formula=make_formula(score, table.rows, ess),
        keys=keys,
        cached=np.zeros(len(keys.node), np.int64),
        evaluations=np.zeros(1, np.int64),
    )


@inline_kernel
def slot_for(keys: FamilyKeys, node: int, parents: ParentSet) -> int:
    multiplier = np.uint64(0x9E3779B97F4A7C15)
    mixed = np.uint64(node + 1) * multiplier
    for place in range(size_of(parents)):
        mixed = (mixed ^ mixed >> np.uint64(29)) + np.uint64(parents[place] - NONE)
        mixed *= multiplier
    return int(np.int64(mixed >> np.uint64(33))) & (len(keys.node) - 1)


@inline_kernel
def claim(keys: FamilyKeys, slot: int, node: int, parents: ParentSet) -> bool:
    """Give `slot` to this family. True if it was another's, so that its value must be computed."""
    if keys.node[slot] == node + 1 and same_set(keys.parents[slot], parents):
        return False
    keys.node[slot] = node + 1
    copy_set(parents, keys.parents[slot])
    return True


@kernel
def compute_score(columns: Columns, formula: Formula, node: int, parents: ParentSet) -> int:
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    if configurations * states > MAX_TABLE_CELLS:
        return IMPOSSIBLE
    counted = count_family(columns, node, parents)
    return score_counts(formula, columns.counts, counted, configurations, states)


@inline_kernel
def _look_up(scorer: Scorer, node: int, parents: ParentSet) -> int:
    scorer.evaluations[0] += 1
    slot = slot_for(scorer.keys, node, parents)
    if claim(scorer.keys, slot, node, parents):
        scorer.cached[slot] = compute_score(scorer.columns, scorer.formula, node, parents)
    return scorer.cached[slot]


@kernel
def local_score(scorer: Scorer, node: int, parents: ParentSet) -> int:
    """For callers in many places, where inlining the look-up would only slow compilation."""
    return _look_up(scorer, node, parents)


@kernel
def score_graph(scorer: Scorer, graph: ParentSets, scores: Ints) -> int:
    """Fill `scores` node by node, and return their sum. Every table must be within the limit."""
    total = 0
    for node in range(len(graph)):
        scores[node] = _look_up(scorer, node, graph[node])
        total += scores[node]
    return total
