"""Dynamic programming over subsets of the nodes (Silander and Myllymäki 2006).

The best network on a subset is the best on all but one of its nodes, with that node's best parents
among those. Only one score is stored for each subset. The best parents are tabulated anew for each
block of subsets that differ in their low bits alone, since whole tables would take n/2 times more.
"""

from typing import NamedTuple

import numpy as np

from distbn.jit import Flags, IntMatrix, Ints, kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.exact.families import Families, components

MOST_NODES = 25
"""Their subsets take 256 MB."""
LOW_BITS = 12


class Masks(NamedTuple):
    """The families of one component, with a bit for each parent inside it."""

    starts: Ints
    masks: Ints
    scores: Ints  # less the node's best, so that no sum with IMPOSSIBLE looks possible


def best_choice(families: Families, halt: Flags) -> Ints | None:
    """Each node's family in a best network, or None if it was halted."""
    chosen = np.zeros(families.nodes, np.int64)
    for nodes in components(families.arcs()):
        masks = _masks(families, nodes)
        if (best := _best_by_subset(masks, halt)) is None:
            return None
        chosen[nodes] = families.starts[nodes] + _trace_back(masks, best)
    return chosen


def _masks(families: Families, nodes: Ints) -> Masks:
    bits = np.zeros(families.nodes + 1, np.int64)  # NONE has the last
    bits[nodes] = 1 << np.arange(len(nodes))
    own = np.isin(families.children, nodes)
    highest = families.scores[families.starts[families.children[own]]]
    starts = np.append(0, np.diff(families.starts)[nodes].cumsum())
    masks = sum(bits[column[own]] for column in families.parents.T)
    return Masks(starts, np.asarray(masks), families.scores[own] - highest)


def _best_by_subset(masks: Masks, halt: Flags) -> Ints | None:
    nodes = len(masks.starts) - 1
    low = min(nodes, LOW_BITS)
    best, tables = np.empty(1 << nodes, np.int64), np.empty((low, 1 << low), np.int64)
    for base in range(0, len(best), 1 << low):
        if halt[0]:
            return None
        _fill_block(masks, base, tables, best)
    return best


def _trace_back(masks: Masks, best: Ints) -> Ints:
    """The place of each node's family among its own."""
    nodes = len(masks.starts) - 1
    places, subset = np.zeros(nodes, np.int64), len(best) - 1
    while subset:
        for node in (node for node in range(nodes) if subset >> node & 1):
            rest, own = subset ^ 1 << node, slice(*masks.starts[node : node + 2])
            within = masks.masks[own] & ~rest == 0
            place = within.argmax()
            if within[place] and best[rest] + masks.scores[own][place] == best[subset]:
                places[node], subset = place, rest
                break
    return places


@subkernel
def _tabulate(masks: Masks, node: int, base: int, table: Ints) -> None:
    """The node's best score with parents among `base` and each set of low bits."""
    low_bits = len(table) - 1
    for low in range(len(table)):
        table[low] = IMPOSSIBLE
    for family in range(masks.starts[node], masks.starts[node + 1]):
        if masks.masks[family] & ~(base | low_bits) == 0:
            low = masks.masks[family] & low_bits
            table[low] = max(table[low], masks.scores[family])
            if low == 0:  # it is open to every set, and the rest are worse
                break
    bit = 1
    while bit < len(table):
        for start in range(0, len(table), 2 * bit):
            without, having = table[start : start + bit], table[start + bit : start + 2 * bit]
            for low in range(bit):
                having[low] = max(having[low], without[low])
        bit *= 2


@kernel
def _fill_block(masks: Masks, base: int, tables: IntMatrix, best: Ints) -> None:
    low_nodes, size = tables.shape
    block = best[base : base + size]
    for low in range(size):
        block[low] = IMPOSSIBLE if base + low else 0
    for node in range(low_nodes, len(masks.starts) - 1):
        if base >> node & 1:
            rest = base ^ 1 << node
            _tabulate(masks, node, rest, tables[0])
            before, table = best[rest : rest + size], tables[0]
            for low in range(size):
                block[low] = max(block[low], before[low] + table[low])
    for node in range(low_nodes):
        _tabulate(masks, node, base, tables[node])
    for low in range(size):
        for node in range(low_nodes):
            if not low >> node & 1:
                wider = low | 1 << node
                block[wider] = max(block[wider], block[low] + tables[node, low])
