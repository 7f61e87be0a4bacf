"""Refuse, before anything is searched, a table with too many parent sets to list."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate
from math import comb

import numpy as np

from distbn.errors import InputError
from distbn.graph.parent_sets import ParentSet, add_parent, size_of
from distbn.jit import Ints, kernel
from distbn.scoring.scorer import Scorer, fits, local_score, upper_bound
from distbn.search.exact.listing import free_parents
from distbn.search.problem import Problem

MOST_SETS = 200_000_000
"""Of all variables together."""
CHAINS = 2_000
"""Of all variables together, for an estimate."""


def check_sets(problem: Problem, method: str) -> None:
    by_size = _count_sets(problem, pruned=False)
    if by_size.total() > MOST_SETS and not problem.data.has_blanks:
        # A copy, so that the search's clock and evaluations still cover all of its own work.
        by_size = _count_sets(replace(problem), pruned=True)
    if (total := by_size.total()) <= MOST_SETS:
        return
    totals = accumulate(by_size[size] for size in range(problem.max_parents + 1))
    affordable = sum(each <= MOST_SETS for each in totals) - 1
    raise InputError(
        f"{method} has to score every parent set that might be best. With {problem.size:,} "
        f"variables and up to {problem.max_parents} parents, those may be {_about(total)}, and the "
        f"limit is {MOST_SETS:,}. Give --max-parents {affordable} or less, fewer --columns, or "
        "--knowledge that rules out arcs."
    )


def all_sets(problem: Problem) -> int:
    """Those that the rules allow."""
    return _count_sets(problem, pruned=False).total()


def _count_sets(problem: Problem, pruned: bool) -> Counter[int]:
    """By their number of parents."""
    rules, counts = problem.rules, Counter[int]()
    for node in range(problem.size):
        others, required = int(rules.optional[node].sum()), size_of(rules.required[node])
        reached = _chain_lengths(problem, node) if pruned else [free_parents(rules, node)]
        for size in range(max(reached) + 1):
            unpruned = sum(length >= size for length in reached)
            counts[required + size] += comb(others, size) * unpruned // len(reached)
    return counts


def _chain_lengths(problem: Problem, node: int) -> list[int]:
    """How many random parents can be added before the bound prunes (Knuth 1975).

    The score to beat is that without them, so the listing tends to prune more than this suggests.
    """
    scorer, rules, rng = problem.scorer, problem.rules, np.random.default_rng(node)
    required, others = rules.required[node], np.flatnonzero(rules.optional[node])
    floor, room = local_score(scorer, node, required), free_parents(rules, node)
    chains = (rng.choice(others, room, replace=False) for _ in range(CHAINS // problem.size + 1))
    return [_chain_length(scorer, node, required.copy(), chain, floor) for chain in chains]


@kernel
def _chain_length(scorer: Scorer, node: int, parents: ParentSet, chain: Ints, floor: int) -> int:
    for length in range(len(chain)):
        add_parent(parents, chain[length])
        if not fits(scorer, node, parents) or upper_bound(scorer, node, parents) <= floor:
            return length
    return len(chain)


def _about(count: int) -> str:
    digits = len(str(count))
    return f"{round(count, 2 - digits):,}" if digits <= 12 else f"over 10^{digits - 1}"
