"""An exact draw of a DAG on a few nodes, by way of its root partition.

The first part holds the roots, and each later part the nodes with a parent in the part before and
none in a later one. A DAG has one such partition, so none is counted twice, as it is in a sum over
orderings (Kuipers and Moffa 2017). Given the partition, parent sets are independent. On a few nodes
the parts can be drawn exactly, in turn (Talvitie, Vuoksenmaa and Koivisto 2019).

Sets of nodes are bit masks. Weights differ by more than floats can hold, so each is a mantissa and
a whole exponent of two.
"""

from typing import NamedTuple

import numpy as np

from distbn.jit import FloatMatrix, Floats, IntMatrix, Ints, inline_kernel, subkernel
from distbn.search.rng import Rng, uniform

MOST_NODES = 12
NO_WEIGHT = -(1 << 50)
"""The exponent of zero."""
NEGLIGIBLE = 255
_HALVES = np.append(0.5 ** np.arange(NEGLIGIBLE), 0)


class Partition(NamedTuple):
    """The tables, at [node, set], begin as the weight of the parent sets that are just that set."""

    mantissas: FloatMatrix
    exponents: IntMatrix
    allowed: Ints  # for each node, all earlier parts
    too_early: Ints  # the same without the last: its parents may not all be among these
    # The rest is scratch. At each set: the weight of all ways to give the other nodes parents.
    rest_mantissas: Floats
    rest_exponents: Ints
    # For each set of nodes that may be the next part:
    parts: Ints
    part_mantissas: Floats
    part_exponents: Ints
    chances: Floats


def make_partition() -> Partition:
    sets = 1 << MOST_NODES
    table = MOST_NODES, sets + 8  # rows a power of two apart would compete for one cache set
    return Partition(
        mantissas=np.zeros(table),
        exponents=np.zeros(table, np.int64),
        allowed=np.zeros(MOST_NODES, np.int64),
        too_early=np.zeros(MOST_NODES, np.int64),
        rest_mantissas=np.zeros(sets),
        rest_exponents=np.zeros(sets, np.int64),
        parts=np.zeros(sets, np.int64),
        part_mantissas=np.zeros(sets),
        part_exponents=np.zeros(sets, np.int64),
        chances=np.zeros(sets),
    )


@inline_kernel
def halved(times: int) -> float:
    return _HALVES[min(np.uint64(times), np.uint64(NEGLIGIBLE))]


@inline_kernel
def add_weight(mantissas: Floats, exponents: Ints, to: int, mantissa: float, exponent: int) -> None:
    at = np.uint64(to)  # which spares the check for a negative index
    top = max(exponents[at], exponent)
    mantissas[at] = mantissas[at] * halved(top - exponents[at]) + mantissa * halved(top - exponent)
    exponents[at] = top


@inline_kernel
def _sum_over_subsets(mantissas: Floats, exponents: Ints, others: int) -> None:
    """Now each set within `others` has the weight of all parent sets within it."""
    left = others
    while left:
        bit = left & -left
        left ^= bit
        rest = subset = others ^ bit
        while True:
            at = np.uint64(subset)
            add_weight(mantissas, exponents, subset | bit, mantissas[at], exponents[at])
            if subset == 0:
                break
            subset = (subset - 1) & rest


@inline_kernel
def _weigh_rest(partition: Partition, size: int, placed: int) -> int:
    """Weigh all ways to give the nodes outside `placed` parents, by inclusion and exclusion.

    A term is the weight of those in which some set of nodes has its parents within `placed`. The
    terms stay in `chances`, and their number is returned. None exceeds the sum, so little cancels.
    """
    mantissas, exponents = partition.part_mantissas, partition.part_exponents
    top = 2 * MOST_NODES * NO_WEIGHT
    for node in range(size):
        if not placed >> node & 1:
            after = partition.rest_exponents[placed | 1 << node]
            top = max(top, partition.exponents[node, placed] + after)
    partition.parts[0], mantissas[0], exponents[0], count, total = placed, -1.0, 0, 1, 0.0
    for node in range(size):
        if not placed >> node & 1:
            own, own_exponent = partition.mantissas[node, placed], partition.exponents[node, placed]
            for without in range(np.uint64(count)):
                at = without + np.uint64(count)
                part = partition.parts[at] = partition.parts[without] | 1 << node
                mantissa = mantissas[at] = -mantissas[without] * own
                exponent = exponents[at] = exponents[without] + own_exponent
                scale = halved(top - exponent - partition.rest_exponents[np.uint64(part)])
                term = mantissa * partition.rest_mantissas[np.uint64(part)] * scale
                partition.chances[at] = abs(term)
                total += term
            count *= 2
    partition.rest_mantissas[placed], partition.rest_exponents[placed] = total, top
    return count


@inline_kernel
def late_weight(partition: Partition, node: int, allowed: int, too_early: int) -> float:
    """Of the parent sets that suit the node's part, with the exponent at [node, allowed]."""
    weight = partition.mantissas[node, allowed]
    if allowed == 0:
        return weight
    gap = partition.exponents[node, allowed] - partition.exponents[node, too_early]
    return max(weight - partition.mantissas[node, too_early] * halved(gap), 0.0)


@subkernel
def _draw_part(partition: Partition, size: int, placed: int, too_early: int, rng: Rng) -> int:
    """Returns `placed` with the next part."""
    count, chances, bit = _weigh_rest(partition, size, placed), partition.chances, 1
    for node in range(size):
        if not placed >> node & 1:
            late = late_weight(partition, node, placed, too_early)
            share = late / partition.mantissas[node, placed] if late > 0 else 0.0
            for first in range(0, count, 2 * bit):
                for without in range(first, first + bit):
                    chances[without] -= chances[without + bit]  # from "at least" to "exactly"
                    chances[without + bit] *= share
            bit *= 2
    total = 0.0
    for option in range(1, count):
        total += max(chances[option], 0.0)
    left = uniform(rng) * total
    for option in range(1, count):
        left -= max(chances[option], 0.0)
        if left < 0:
            return partition.parts[option]
    return placed


@subkernel
def draw_partition(partition: Partition, size: int, rng: Rng) -> bool:
    """Fill `allowed` and `too_early`. False if rounding led to a dead end, once in 10¹² draws."""
    everyone = (1 << size) - 1
    for node in range(size):
        others = everyone ^ 1 << node
        _sum_over_subsets(partition.mantissas[node], partition.exponents[node], others)
    partition.rest_mantissas[everyone], partition.rest_exponents[everyone] = 1.0, 0
    for placed in range(everyone - 1, 0, -1):
        _weigh_rest(partition, size, placed)
    placed = too_early = 0
    while placed != everyone:
        more = _draw_part(partition, size, placed, too_early, rng)
        if more == placed:
            return False
        for node in range(size):
            if (more ^ placed) >> node & 1:
                partition.allowed[node], partition.too_early[node] = placed, too_early
        placed, too_early = more, placed
    return True
