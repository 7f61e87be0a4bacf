"""All that a search can ask of a score. It never sees how the answer is computed."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import WIDTH, ParentSet, ParentSets
from distbn.jit import Flags, Floats, Ints, hot_kernel, inline_kernel, kernel
from distbn.scoring.backend import Backend, call_kernel
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for

MOST_SLOTS = 1 << 20
SLOTS_PER_NODE = 8192


class Scorer(NamedTuple):
    backend: Backend
    keys: FamilyKeys
    cached: Ints
    evaluations: Ints  # one number: local scores asked for, cached or not


def make_scorer(backend: Backend, nodes: int, width: int = WIDTH) -> Scorer:
    keys = make_keys(min(MOST_SLOTS, SLOTS_PER_NODE * nodes + 1), width)
    return Scorer(backend, keys, np.zeros(len(keys.node), np.int64), np.zeros(1, np.int64))


@hot_kernel
def local_score(scorer: Scorer, node: int, parents: ParentSet) -> int:
    """The score of one family, or IMPOSSIBLE if it does not fit."""
    scorer.evaluations[0] += 1
    slot, backend = slot_for(scorer.keys, node, parents), scorer.backend
    if claim(scorer.keys, slot, node, parents):
        scorer.cached[slot] = call_kernel(backend.local_score, (backend.state, node, parents))
    return scorer.cached[slot]


@kernel
def score_graph(scorer: Scorer, graph: ParentSets, scores: Ints) -> int:
    """Fill `scores` node by node, and return their sum. Every family must fit."""
    total = 0
    for node in range(len(graph)):
        scores[node] = local_score(scorer, node, graph[node])
        total += scores[node]
    return total


@hot_kernel
def score_extensions(
    scorer: Scorer, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> None:
    """Set `scores[u]` to the score of `parents` plus u, for each u among `candidates`.

    The rest are IMPOSSIBLE, as is one that does not fit, or whose bound does not exceed `floor`.
    """
    scorer.evaluations[0] += len(scores) - 1
    arguments = scorer.backend.state, node, parents, candidates, floor, scores
    call_kernel(scorer.backend.score_extensions, arguments)


@inline_kernel
def estimate_gains(
    scorer: Scorer, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> None:
    """For each of `candidates`, about the nats that the family gains by adding or dropping it.

    An estimate errs towards being positive, and depends on the family alone. The other `gains` may
    be anything. Only for a table with measurements.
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
