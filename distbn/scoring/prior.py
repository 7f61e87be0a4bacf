"""A prior over graphs, as a backend that adds a term for each arc to another backend's scores.

A search without a prior does not go through it, and so pays nothing for it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import ParentSet, contains, size_of
from distbn.jit import Flags, Floats, Ints, kernel, subkernel
from distbn.limits import MAX_PARENTS
from distbn.scoring.backend import Backend, call_kernel, make_backend, state_loader, store_state
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT, fixed


class Prior(NamedTuple):
    """Every arc adds `per_arc`, and one with a belief adds its extra too."""

    per_arc: int
    starts: Ints  # the beliefs about a node's parents are from starts[node] to starts[node + 1]
    parents: Ints
    extras: Ints
    most: int  # parents of one node


def make_prior(knowledge: Knowledge, names: Sequence[str], most: int = MAX_PARENTS) -> Prior:
    node, per_arc = {name: place for place, name in enumerate(names)}, knowledge.usual_log_odds
    beliefs = sorted(
        (node[child], node[parent], log_odds - per_arc)
        for (parent, child), log_odds in knowledge.log_odds().items()
        if parent in node and child in node
    )
    children, parents, extras = np.reshape(beliefs, (-1, 3)).T
    starts = np.searchsorted(children, np.arange(len(names) + 1))
    return Prior(round(per_arc * UNIT), starts, parents.astype(np.int64), fixed(extras), most)


def with_prior(score: Backend, prior: Prior) -> Backend:
    if not (prior.per_arc or len(prior.parents)):
        return score
    kernels = _local_score, _score_extensions, _upper_bound, _fits, _estimate_gains
    return make_backend(State(score, prior), _store, *kernels)


@kernel
def add_arc_terms(prior: Prior, node: int, base: int, scores: Ints) -> None:
    """Add `base` and the term of the arc u -> `node` to each `scores[u]` that is possible."""
    for other in range(len(scores)):
        if scores[other] != IMPOSSIBLE:
            scores[other] += base + prior.per_arc
    for belief in range(prior.starts[node], prior.starts[node + 1]):
        if scores[prior.parents[belief]] != IMPOSSIBLE:
            scores[prior.parents[belief]] += prior.extras[belief]


@subkernel
def _family_term(prior: Prior, node: int, parents: ParentSet) -> int:
    term = size_of(parents) * prior.per_arc
    for belief in range(prior.starts[node], prior.starts[node + 1]):
        if contains(parents, prior.parents[belief]):
            term += prior.extras[belief]
    return term


@subkernel
def _highest_term(prior: Prior, node: int, parents: ParentSet) -> int:
    """One that neither `parents` nor any superset of them can exceed."""
    usual_gain = max(prior.per_arc, 0)
    term = _family_term(prior, node, parents) + (prior.most - size_of(parents)) * usual_gain
    for belief in range(prior.starts[node], prior.starts[node + 1]):
        if not contains(parents, prior.parents[belief]):
            term += max(prior.per_arc + prior.extras[belief] - usual_gain, 0)
    return term


class State(NamedTuple):
    score: Backend
    prior: Prior


_load = state_loader(State)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@kernel
def _local_score(block: Ints, node: int, parents: ParentSet) -> int:
    score, prior = _load(block)
    value = call_kernel(score.local_score, (score.state, node, parents))
    return value if value == IMPOSSIBLE else value + _family_term(prior, node, parents)


@kernel
def _score_extensions(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> int:
    score, prior = _load(block)
    lowered = floor - _highest_term(prior, node, parents)
    call_kernel(score.score_extensions, (score.state, node, parents, candidates, lowered, scores))
    add_arc_terms(prior, node, _family_term(prior, node, parents), scores)
    return 0


@kernel
def _upper_bound(block: Ints, node: int, parents: ParentSet) -> int:
    score, prior = _load(block)
    bound = call_kernel(score.upper_bound, (score.state, node, parents))
    return bound + _highest_term(prior, node, parents)


@kernel
def _fits(block: Ints, node: int, parents: ParentSet) -> int:
    score = _load(block).score
    return call_kernel(score.fits, (score.state, node, parents))


@kernel
def _estimate_gains(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> int:
    score, prior = _load(block)
    call_kernel(score.estimate_gains, (score.state, node, parents, candidates, gains))
    for other in range(len(gains)):
        gains[other] += prior.per_arc / UNIT
    for parent in parents[: size_of(parents)]:
        gains[parent] -= 2 * prior.per_arc / UNIT
    for belief in range(prior.starts[node], prior.starts[node + 1]):
        other, extra = prior.parents[belief], prior.extras[belief] / UNIT
        gains[other] += -extra if contains(parents, other) else extra
    return 0
