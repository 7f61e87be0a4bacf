"""Guided addition: choose an arc by its gain in score and by the pheromone on it.

The candidates are the absent arcs that obey the rules, close no cycle and raise the score.
Pheromone is in units of its initial level τ₀, since only its ratios decide anything.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, add_parent, contains, drop_parent, size_of
from distbn.jit import (
    WORD,
    Flags,
    FloatMatrix,
    Floats,
    IntMatrix,
    WordMatrix,
    allocating_kernel,
    kernel,
    subkernel,
)
from distbn.scoring.scorer import Scorer, local_score
from distbn.search.arc_moves import find_ancestors, reaches
from distbn.search.problem import Candidate, Rules
from distbn.search.rng import Rng, uniform

ALL = NONE - 1


class Additions(NamedTuple):
    """Scratch arrays. With each child's largest and total weight, a choice reads one row."""

    gains: IntMatrix  # [child, parent]: positive for a candidate
    largest: Floats
    totals: Floats
    weights: Floats  # of one child's candidates
    ancestors: WordMatrix


def make_additions(nodes: int) -> Additions:
    return Additions(
        gains=np.zeros((nodes, nodes), np.int64),
        largest=np.zeros(nodes),
        totals=np.zeros(nodes),
        weights=np.zeros(nodes),
        ancestors=np.zeros((nodes, -(-nodes // WORD)), np.uint64),
    )


class Guide(NamedTuple):
    scorer: Scorer
    rules: Rules
    additions: Additions
    pheromone: FloatMatrix  # [child, parent]
    alpha: float
    beta: float
    exploitation: float
    local_evaporation: float


@kernel
def roulette(weights: Floats, rng: Rng) -> int:
    """A place, drawn in proportion to its weight. NONE if all are zero."""
    total, chosen = 0.0, NONE
    for weight in weights:
        total += weight
    left = uniform(rng) * total
    for place in range(len(weights)):
        if weights[place] > 0 and left >= 0:
            chosen, left = place, left - weights[place]
    return chosen


@subkernel
def _choose(weights: Floats, greedy: bool, rng: Rng) -> int:
    if not greedy:
        return roulette(weights, rng)
    chosen, most = NONE, 0.0
    for place in range(len(weights)):
        if weights[place] > most:
            chosen, most = place, weights[place]
    return chosen


@subkernel
def _weight(guide: Guide, child: int, parent: int, greedy: bool) -> float:
    """τ·η^β in a greedy choice, and τ^α·η^β in a draw."""
    gain, pheromone = guide.additions.gains[child, parent], guide.pheromone[child, parent]
    if gain <= 0:
        return 0.0
    return (pheromone if greedy else pheromone**guide.alpha) * float(gain) ** guide.beta


@subkernel
def _sum_up(guide: Guide, child: int) -> None:
    additions, largest, total = guide.additions, 0.0, 0.0
    for parent in range(len(additions.gains)):
        if additions.gains[child, parent] > 0:
            largest = max(largest, _weight(guide, child, parent, True))
            total += _weight(guide, child, parent, False)
    additions.largest[child], additions.totals[child] = largest, total


@subkernel
def _find_candidates(guide: Guide, network: Candidate, child: int, halt: Flags) -> None:
    """Those into one child. `ancestors` must be current."""
    additions, parents = guide.additions, network.graph[child]
    has_room = size_of(parents) < guide.rules.max_parents
    for parent in range(len(additions.gains)):
        additions.gains[child, parent] = 0
        if halt[0] or not (has_room and guide.rules.optional[child, parent]):
            continue
        if not (contains(parents, parent) or reaches(additions.ancestors, child, parent)):
            add_parent(parents, parent)
            score = local_score(guide.scorer, child, parents)
            additions.gains[child, parent] = score - network.scores[child]
            drop_parent(parents, parent)
    _sum_up(guide, child)


@subkernel
def _add_a_candidate(guide: Guide, network: Candidate, rng: Rng) -> int:
    """Returns its child, or NONE if there is no candidate."""
    additions, greedy = guide.additions, uniform(rng) < guide.exploitation
    while True:
        child = _choose(additions.largest if greedy else additions.totals, greedy, rng)
        if child == NONE:
            return NONE
        for parent in range(len(additions.weights)):
            additions.weights[parent] = _weight(guide, child, parent, greedy)
        parent = _choose(additions.weights, greedy, rng)
        if not reaches(additions.ancestors, child, parent):
            break
        # It has come to close a cycle. Choosing again is as if it had been struck out at once.
        additions.gains[child, parent] = 0
        _sum_up(guide, child)
    add_parent(network.graph[child], parent)
    network.scores[child] += additions.gains[child, parent]
    guide.pheromone[child, parent] += guide.local_evaporation * (1 - guide.pheromone[child, parent])
    return child


@allocating_kernel
def add_guided_arcs(
    guide: Guide, network: Candidate, changed: int, most: int, rng: Rng, halt: Flags
) -> int:
    """Add up to `most` arcs in place, while there are candidates. Each loses some pheromone.

    `changed` is ALL, or to go on with the same network, what the last call returned: the child of
    its last arc. That is NONE once no candidate is left.
    """
    for _ in range(most):
        find_ancestors(network.graph, guide.additions.ancestors)
        for child in range(len(network.graph)):
            if changed in (ALL, child):
                _find_candidates(guide, network, child, halt)
        changed = _add_a_candidate(guide, network, rng)
        if changed == NONE:
            break
    return changed
