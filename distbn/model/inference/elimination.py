"""Variable elimination in NumPy, for small questions and many draws of their tables at once."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Factor(NamedTuple):
    """`logs` has an axis for each variable in `scope`, then one for the draws."""

    scope: tuple[str, ...]
    logs: NDArray[np.float64]


class Plan(NamedTuple):
    order: list[str]
    """The variables to sum out."""
    cells: int
    """The work for one draw: the cells of every table that is built."""


def plan_elimination(
    scopes: Iterable[Sequence[str]],
    keep: Collection[str],
    arity: Callable[[str], int],
    most_cells: int,
) -> Plan | None:
    """A greedy order by weighted min-fill, or None if a table would pass `most_cells`."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for scope in scopes:
        for name in scope:
            neighbours[name] |= set(scope) - {name}
    states = {name: arity(name) for name in neighbours}

    def cost(name: str) -> tuple[float, int, str]:
        size = states[name] * math.prod(states[other] for other in neighbours[name])
        if size > most_cells:
            return math.inf, size, name
        pairs = combinations(neighbours[name], 2)
        return sum(states[a] * states[b] for a, b in pairs if b not in neighbours[a]), size, name

    costs = {name: cost(name) for name in neighbours if name not in keep}
    order, sizes = [], [math.prod(map(arity, keep))]
    while costs and sizes[-1] <= most_cells:
        _, size, name = min(costs.values())
        del costs[name]
        order.append(name)
        sizes.append(size)
        clique = neighbours.pop(name)
        for other in clique:
            neighbours[other] = (neighbours[other] | clique) - {other, name}
        costs.update({other: cost(other) for other in clique if other in costs})
    return Plan(order, sum(sizes)) if sizes[-1] <= most_cells else None


def eliminate(factors: Iterable[Factor], order: Sequence[str], keep: Sequence[str]) -> Factor:
    """The product of `factors`, with `order` summed out. Its scope is `keep`."""
    rank = {name: place for place, name in enumerate([*order, *keep])}
    # A bucket holds the product of the factors whose first variable is that one. In the last,
    # nothing is left to sum out.
    buckets: dict[int, Factor] = {}

    def put(factor: Factor) -> None:
        bucket = min([len(order), *(rank[name] for name in factor.scope)])
        buckets[bucket] = _product(buckets.get(bucket, _ONE), factor, rank)

    for factor in factors:
        put(factor)
    for bucket in range(len(order)):
        put(_sum_out_first(buckets.pop(bucket)))
    return buckets[len(order)]


_ONE = Factor((), np.zeros(1))


def _product(left: Factor, right: Factor, rank: dict[str, int]) -> Factor:
    scope = tuple(sorted({*left.scope, *right.scope}, key=rank.__getitem__))
    return Factor(scope, _aligned(left, scope) + _aligned(right, scope))


def _aligned(factor: Factor, scope: tuple[str, ...]) -> NDArray[np.float64]:
    """A view whose axes follow `scope`, with length 1 for variables that the factor lacks."""
    axes = [factor.scope.index(name) for name in scope if name in factor.scope]
    spread = tuple(slice(None) if name in factor.scope else None for name in scope)
    return factor.logs.transpose(*axes, -1)[spread]


def _sum_out_first(factor: Factor) -> Factor:
    """Log-sum-exp over the first axis. It works in place, so it overwrites the factor."""
    logs = factor.logs
    peak = logs.max(axis=0)
    peak[peak == -np.inf] = 0
    logs -= peak
    with np.errstate(divide="ignore"):
        peak += np.log(np.exp(logs, out=logs).sum(axis=0))
    return Factor(factor.scope[1:], peak)
