"""All that a search can ask of a score. It never sees how the answer is computed.

Past the limit in `budget.py`, every score that it asks for is IMPOSSIBLE.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import WIDTH, ParentSet, ParentSets, size_of
from distbn.jit import Flags, Floats, Ints, hot_kernel, inline_kernel, kernel
from distbn.scoring.backend import Backend, call_kernel
from distbn.scoring.budget import Meter, make_meter, spend
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.fixed_point import IMPOSSIBLE

MOST_SLOTS = 1 << 20
SLOTS_PER_NODE = 8192


class Scorer(NamedTuple):
    backend: Backend
    keys: FamilyKeys
    cached: Ints
    evaluations: Meter


def make_scorer(backend: Backend, nodes: int, width: int = WIDTH) -> Scorer:
    keys = make_keys(min(MOST_SLOTS, SLOTS_PER_NODE * nodes + 1), width)
    return Scorer(backend, keys, np.zeros(len(keys.node), np.int64), make_meter())


@hot_kernel
def known_score(scorer: Scorer, node: int, parents: ParentSet) -> int:
    """The score of a family that the search has paid for before. It costs no evaluation."""
    slot, backend = slot_for(scorer.keys, node, parents), scorer.backend
    if claim(scorer.keys, slot, node, parents):
        scorer.cached[slot] = call_kernel(backend.local_score, (backend.state, node, parents))
    return scorer.cached[slot]


@hot_kernel
def local_score(scorer: Scorer, node: int, parents: ParentSet) -> int:
    """The score of one family, or IMPOSSIBLE if it does not fit."""
    return known_score(scorer, node, parents) if spend(scorer.evaluations, 1) else IMPOSSIBLE


@kernel
def known_scores(scorer: Scorer, graph: ParentSets, scores: Ints) -> int:
    """As `score_graph`, for families that the search has paid for before."""
    total = 0
    for node in range(len(graph)):
        scores[node] = known_score(scorer, node, graph[node])
        total += scores[node]
    return total


@inline_kernel
def _refuse_all(scores: Ints) -> None:
    for place in range(len(scores)):
        scores[place] = IMPOSSIBLE


@kernel
def score_graph(scorer: Scorer, graph: ParentSets, scores: Ints) -> int:
    """Fill `scores` node by node, and return their sum. Every family must fit."""
    if spend(scorer.evaluations, len(graph)):
        return known_scores(scorer, graph, scores)
    _refuse_all(scores)
    return IMPOSSIBLE


@hot_kernel
def count_extensions(node: int, parents: ParentSet, candidates: Flags) -> int:
    """The families that a sweep asks for."""
    count = 0
    for other in range(len(candidates)):
        count += candidates[other]
    for slot in range(size_of(parents)):
        count -= candidates[parents[slot]]
    return count - candidates[node]


@hot_kernel
def score_extensions(
    scorer: Scorer, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> None:
    """Set `scores[u]` to the score of `parents` plus u, for each u among `candidates`.

    The rest are IMPOSSIBLE, as is one that does not fit, or whose bound does not exceed `floor`.
    """
    if spend(scorer.evaluations, count_extensions(node, parents, candidates)):
        arguments = scorer.backend.state, node, parents, candidates, floor, scores
        call_kernel(scorer.backend.score_extensions, arguments)
    else:
        _refuse_all(scores)


@inline_kernel
def estimate_gains(
    scorer: Scorer, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> None:
    """For each of `candidates`, about the nats that the family gains by adding or dropping it.

    An estimate errs towards being positive, and depends on the family alone. The other `gains` may
    be anything. Only for a table with measurements. The caller counts the evaluations.
    """
    arguments = scorer.backend.state, node, parents, candidates, gains
    call_kernel(scorer.backend.estimate_gains, arguments)


@inline_kernel
def upper_bound(scorer: Scorer, node: int, parents: ParentSet) -> int:
    """A score that neither these parents nor any superset of them can exceed."""
    return call_kernel(scorer.backend.upper_bound, (scorer.backend.state, node, parents))


@inline_kernel
def fits(scorer: Scorer, node: int, parents: ParentSet) -> bool:
    """Whether the family is small enough to score. If it is not, nor is any superset."""
    return call_kernel(scorer.backend.fits, (scorer.backend.state, node, parents)) != 0


@kernel
def graph_fits(scorer: Scorer, graph: ParentSets) -> bool:
    fitting = True
    for node in range(len(graph)):
        fitting &= fits(scorer, node, graph[node])
    return fitting
