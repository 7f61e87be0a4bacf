"""For each node, the parent sets among which a block is redrawn, best first.

The lists decide how fast a chain moves, and not where it may go: moves of one arc reach any set.
A set's *core* is its best listed subset. Heat flattens only the differences between cores, so a hot
chain changes directions and strong parents more freely, but does not fill up with weak ones.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, ParentSets, contains, same_set, size_of
from distbn.jit import WORD, Floats, Ints, inline_kernel, kernel, subkernel
from distbn.scoring.fixed_point import UNIT


class Families(NamedTuple):
    nodes: Ints
    sets: ParentSets
    scores: Ints


class Lists(NamedTuple):
    starts: Ints  # a node's entries are from starts[node] to starts[node + 1]
    sets: ParentSets
    scores: Ints
    signatures: Ints  # a bit for each parent: one word rules out most subsets
    cores: Ints  # entries
    widths: Ints  # the size of each node's largest set


class Weights(NamedTuple):
    """Of the entries at one temperature, each as mantissa × 2 ** exponent."""

    inverse_temperature: float
    mantissas: Floats
    exponents: Ints


def make_lists(families: Families) -> Lists:
    """Each node must have its required parents among them, and no set twice."""
    order = np.lexsort((-families.scores, families.nodes))
    nodes, sets, scores = families.nodes[order], families.sets[order], families.scores[order]
    starts = np.searchsorted(nodes, np.arange(nodes[-1] + 2))
    widths = np.maximum.reduceat((sets != NONE).sum(axis=1), starts[:-1])
    lists = Lists(starts, sets, scores, np.zeros_like(scores), np.zeros_like(scores), widths)
    _index(lists)
    return lists


def weigh(lists: Lists, inverse_temperature: float) -> Weights:
    nats = (lists.scores - (1 - inverse_temperature) * lists.scores[lists.cores]) / UNIT
    exponents, fractions = np.divmod(nats / math.log(2), 1)
    return Weights(inverse_temperature, 2**fractions, exponents.astype(np.int64))


@inline_kernel
def _signature(parents: ParentSet) -> int:
    signature = 0
    for slot in range(size_of(parents)):
        signature |= 1 << (parents[slot] & WORD - 1)
    return signature


@subkernel
def find_core(lists: Lists, node: int, parents: ParentSet) -> int:
    outside = ~_signature(parents)
    for entry in range(lists.starts[node], lists.starts[node + 1]):
        if lists.signatures[entry] & outside == 0:
            slot = 0
            while lists.sets[entry, slot] != NONE and contains(parents, lists.sets[entry, slot]):
                slot += 1
            if lists.sets[entry, slot] == NONE:
                return entry
    return NONE


@subkernel
def is_listed(lists: Lists, node: int, parents: ParentSet, core: int) -> bool:
    signature = _signature(parents)
    for entry in range(core, lists.starts[node + 1]):
        if lists.signatures[entry] == signature and same_set(lists.sets[entry], parents):
            return True
    return False


@kernel
def find_cores(lists: Lists, graph: ParentSets, cores: Ints) -> None:
    for node in range(len(graph)):
        cores[node] = find_core(lists, node, graph[node])


@kernel
def _index(lists: Lists) -> None:
    for node in range(len(lists.widths)):
        for entry in range(lists.starts[node], lists.starts[node + 1]):
            lists.signatures[entry] = _signature(lists.sets[entry])
            lists.cores[entry] = find_core(lists, node, lists.sets[entry])
