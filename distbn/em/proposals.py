"""Arcs that a search of the filled table would miss, since their ends are seldom seen together.

Cells that were filled without an arc show no sign of it, and drown the rows that do. So arcs are
tried on the rows in which both ends were observed, and the good ones help to fill the next table.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.em.filling import Filled
from distbn.em.parameters import Estimate, likelihood_gain
from distbn.errors import InputError
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import count_family
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.independence import GSquare
from distbn.scoring.score import IndexedTable
from distbn.search.problem import Problem

CANDIDATES = 3
"""For each child, the parents that are counted exactly."""
MOST_SEEN = 0.9
"""The share of rows with both ends from which the search sees an arc well enough."""


class Proposal(NamedTuple):
    gain: float  # in BIC
    arc: Arc
    counts: NDArray[np.float64]  # of the child's new family


def with_proposed_arcs(current: Estimate, filled: Filled, problem: Problem) -> Estimate:
    """At most one more parent for each variable. `current` itself, if no arc is worth it."""
    proposed, counts = current.dag, dict(current.counts)
    for _, (parent, child), family in sorted(
        _proposals(current.dag, filled, problem), key=lambda each: -each.gain
    ):
        if proposed.parents[child] == current.dag.parents[child]:
            try:
                proposed = Dag(proposed.nodes, [*proposed.arcs, (parent, child)])
            except InputError:  # a cycle
                continue
            counts[child] = family
    return current if proposed is current.dag else replace(current, dag=proposed, counts=counts)


def _proposals(dag: Dag, filled: Filled, problem: Problem) -> Iterator[Proposal]:
    table, names, weights = filled.table, filled.table.names, filled.table.weights
    unseen = filled.blank if table.intervened is None else filled.blank | table.intervened
    seen = np.array([weights[~each].sum() for each in filled.blank]) / table.size
    test = GSquare(IndexedTable(replace(table, intervened=unseen)))
    allowed = problem.knowledge.allowed(names) & (np.outer(seen, seen) < MOST_SEEN)
    column, arity = {name: place for place, name in enumerate(names)}, table.arity
    for child, name in enumerate(names):
        given = tuple(column[each] for each in dag.parents[name])
        if len(given) >= problem.max_parents or not allowed[child].any():
            continue
        parameters = (arity[child] - 1) * arity[list(given)].prod() * (arity - 1)
        penalties = parameters * math.log(table.size) / 2
        gains = test.gains(child, allowed[child], given)
        # Filled parents weaken a dependence, but not what chance alone adds to the likelihood.
        guesses = (gains / UNIT - parameters / 2) / seen.clip(1e-9) + parameters / 2 - penalties
        ranked = np.flatnonzero(gains != IMPOSSIBLE)[np.argsort(-guesses[gains != IMPOSSIBLE])]
        for parent in ranked[:CANDIDATES]:
            parents = sorted([*given, parent])
            both_seen = ~(filled.blank[child] | filled.blank[parent])
            counts = count_family(table, [*parents, child], weights * both_seen)
            if (gain := likelihood_gain(counts, parents.index(parent)) - penalties[parent]) > 0:
                yield Proposal(gain, (names[parent], name), counts)
