"""Bucket elimination over the blank cells of one row (Dechter 1999).

A row's observed cells cut a network into small pieces, so this is nearly always exact. A bucket
whose table would be too large is divided into mini-buckets, which gives an approximation.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, WIDTH
from distbn.jit import Flags, Floats, IntMatrix, Ints, inline_kernel, subkernel
from distbn.model.elimination import plan_elimination
from distbn.model.model import Model

MOST_CELLS = 4096
"""In the message of a mini-bucket, unless a single factor is larger."""
SMALLEST_VALUE, RESCALE_BELOW = 1e-150, 1e-100
SCOPE_WIDTH = WIDTH + 2


class Tables(NamedTuple):
    """A network's probabilities in one array."""

    arity: Ints
    order: Ints  # of elimination
    rank: Ints  # each variable's place in it
    families: IntMatrix  # ended by NONE
    strides: IntMatrix
    offsets: Ints
    logs: Floats


class Buckets(NamedTuple):
    """Factors over a row's blanks. Each is in the bucket of its first variable to be eliminated."""

    values: Floats  # the network's tables, then the messages
    offsets: Ints  # of each factor in `values`
    scopes: IntMatrix  # ended by NONE
    strides: IntMatrix
    first: Ints  # for each variable, a factor in its bucket, or NONE
    following: Ints  # for each factor, the next in its bucket, or NONE
    used: Ints  # how many factors, and how many values
    state: Ints  # of each variable
    listed: Ints  # some factors of one bucket
    weights: Floats  # of one variable's states


def elimination_order(model: Model) -> Ints:
    """The order for all variables serves every row, whichever of them are blank in it."""
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    plan = plan_elimination(map(model.family, place), (), model.arity)
    names = plan.order if plan else reversed(model.dag.topological_order)
    return np.array([place[name] for name in names])


def make_tables(model: Model, order: Ints) -> Tables:
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    families, strides = np.full((2, len(place), SCOPE_WIDTH), NONE)
    tables = [np.ascontiguousarray(model.tables[name]) for name in place]
    for node, (name, table) in enumerate(zip(place, tables, strict=True)):
        families[node, : table.ndim] = [place[each] for each in model.family(name)]
        strides[node, : table.ndim] = np.array(table.strides) // table.itemsize
    return Tables(
        arity=np.array([table.shape[-1] for table in tables]),
        order=order,
        rank=np.argsort(order),
        families=families,
        strides=strides,
        offsets=np.cumsum([0, *(table.size for table in tables)]),
        logs=np.log(np.concatenate([table.ravel() for table in tables]).clip(SMALLEST_VALUE)),
    )


def make_buckets(tables: Tables) -> Buckets:
    """There is room for the worst row, but only the memory that is used is touched."""
    nodes, cells = len(tables.arity), len(tables.logs)
    factors = 2 * SCOPE_WIDTH * nodes
    values = np.zeros(2 * cells + 2 * nodes * MOST_CELLS)
    values[:cells] = np.exp(tables.logs)
    return Buckets(
        values=values,
        offsets=np.zeros(factors, np.int64),
        scopes=np.zeros((factors, SCOPE_WIDTH), np.int64),
        strides=np.zeros((factors, SCOPE_WIDTH), np.int64),
        first=np.zeros(nodes, np.int64),
        following=np.zeros(factors, np.int64),
        used=np.zeros(2, np.int64),
        state=np.zeros(nodes, np.int64),
        listed=np.zeros(factors, np.int64),
        weights=np.zeros(tables.arity.max()),
    )


@inline_kernel
def cell_of(buckets: Buckets, factor: int) -> int:
    """Where `values` has the factor's value for the present `state`."""
    cell, slot = buckets.offsets[factor], 0
    while buckets.scopes[factor, slot] != NONE:
        cell += buckets.state[buckets.scopes[factor, slot]] * buckets.strides[factor, slot]
        slot += 1
    return cell


@subkernel
def _add_factor(tables: Tables, buckets: Buckets, size: int, offset: int) -> None:
    """Its scope and strides are in the first free row."""
    factor = buckets.used[0]
    bucket = buckets.scopes[factor, 0]
    for variable in buckets.scopes[factor, :size]:
        if tables.rank[variable] < tables.rank[bucket]:
            bucket = variable
    buckets.scopes[factor, size], buckets.offsets[factor] = NONE, offset
    buckets.following[factor], buckets.first[bucket] = buckets.first[bucket], factor
    buckets.used[0] += 1


@subkernel
def enter_evidence(tables: Tables, buckets: Buckets, blank: Flags, intervened: Flags) -> float:
    """Make a factor of each family with a blank, and return the log probability of the others."""
    buckets.used[0], buckets.used[1] = 0, len(tables.logs)
    for node in range(len(blank)):
        buckets.first[node] = NONE
    log_probability = 0.0
    for node in range(len(blank)):
        if intervened[node]:
            if blank[node]:  # to any of its states
                log_probability -= math.log(tables.arity[node])
            continue
        factor, offset, size, slot = buckets.used[0], tables.offsets[node], 0, 0
        while tables.families[node, slot] != NONE:
            variable, stride = tables.families[node, slot], tables.strides[node, slot]
            if blank[variable]:
                buckets.scopes[factor, size], buckets.strides[factor, size] = variable, stride
                size += 1
            else:
                offset += buckets.state[variable] * stride
            slot += 1
        if size:
            _add_factor(tables, buckets, size, offset)
        else:
            log_probability += tables.logs[offset]
    return log_probability


@inline_kernel
def list_bucket(buckets: Buckets, variable: int) -> int:
    """Put the bucket's factors in `listed`, and return their number."""
    count, factor = 0, buckets.first[variable]
    while factor != NONE:
        buckets.listed[count] = factor
        count, factor = count + 1, buckets.following[factor]
    return count


@subkernel
def weigh_states(buckets: Buckets, variable: int, states: int, factors: Ints) -> float:
    """Put in `weights` the product of `factors` for each state, and return the log of its scale."""
    weights, log_scale = buckets.weights, 0.0
    for state in range(states):
        weights[state] = 1.0
    for factor in factors:
        buckets.state[variable] = slot = 0
        while buckets.scopes[factor, slot] != variable:
            slot += 1
        cell, stride, largest = cell_of(buckets, factor), buckets.strides[factor, slot], 0.0
        for state in range(states):
            weights[state] *= buckets.values[cell + state * stride]
            largest = max(largest, weights[state])
        if largest < RESCALE_BELOW:
            log_scale += math.log(largest)
            for state in range(states):
                weights[state] /= largest
    return log_scale


@subkernel
def _widen(tables: Tables, scope: Ints, size: int, other: Ints, but: int) -> int:
    """Add the variables of `other` to `scope`, and return its new size, or NONE if too large."""
    end = size
    for variable in other:
        if variable == NONE:
            break
        known = variable == but
        for slot in range(size):
            known |= scope[slot] == variable
        if not known:
            if end == len(scope) - 1:
                return NONE
            scope[end], end = variable, end + 1
    cells = 1
    for variable in scope[:end]:
        cells *= tables.arity[variable]
    return end if size in (0, end) or cells <= MOST_CELLS else NONE


@subkernel
def _send_message(
    tables: Tables, buckets: Buckets, variable: int, factors: Ints, size: int
) -> None:
    """Sum `variable` out of the product of `factors`. The scope is in the first free row."""
    scope, strides = buckets.scopes[buckets.used[0]], buckets.strides[buckets.used[0]]
    states, cells, offset = tables.arity[variable], 1, buckets.used[1]
    for slot in range(size):
        strides[slot], buckets.state[scope[slot]] = cells, 0
        cells *= tables.arity[scope[slot]]
    message, largest = buckets.values[offset : offset + cells], -math.inf
    for cell in range(cells):
        log_scale, total = weigh_states(buckets, variable, states, factors), 0.0
        for weight in buckets.weights[:states]:
            total += weight
        message[cell] = log_scale + math.log(total)
        largest = max(largest, message[cell])
        for other in scope[:size]:  # count on, as an odometer does
            buckets.state[other] += 1
            if buckets.state[other] < tables.arity[other]:
                break
            buckets.state[other] = 0
    for cell in range(cells):
        message[cell] = max(math.exp(message[cell] - largest), SMALLEST_VALUE)
    buckets.used[1] += cells
    _add_factor(tables, buckets, size, offset)


@subkernel
def eliminate(tables: Tables, buckets: Buckets, variable: int) -> None:
    """Pass on what the variable's bucket says about the variables that come later."""
    waiting = buckets.listed[: list_bucket(buckets, variable)]
    while len(waiting):
        scope, size, taken = buckets.scopes[buckets.used[0]], 0, 0
        for place in range(len(waiting)):
            wider = _widen(tables, scope, size, buckets.scopes[waiting[place]], variable)
            if wider != NONE:
                waiting[taken], waiting[place] = waiting[place], waiting[taken]
                size, taken = wider, taken + 1
        if size:
            _send_message(tables, buckets, variable, waiting[:taken], size)
        waiting = waiting[taken:]
