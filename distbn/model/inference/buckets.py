"""Bucket elimination (Dechter 1999), compiled, and in logarithms so that nothing underflows.

The buckets are the cliques of a junction tree, and eliminating them is its inward pass. A bucket
whose message would be too large is divided into weighted mini-buckets (Liu and Ihler 2011), whose
messages give an upper bound.

An index is cast to unsigned in the inner loops, which spares the check for a negative one.
"""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.jit import Flags, FloatMatrix, Floats, IntMatrix, Ints, inline_kernel, subkernel
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.model import Model

States = Annotated[NDArray[np.uint8], types.uint8[::1]]  # [variable]
RowCodes = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]  # [row, variable]

NONE = -1
SUM, MAXIMISE, MEASURE = range(3)
"""What to do with a variable. To measure is only to count the cells that it would take."""
FACTORS, VALUES, WORK = range(3)
"""What `Buckets.used` counts."""


class Tables(NamedTuple):
    """The factors of a distribution in one array, and an order in which to eliminate."""

    arity: Ints
    order: Ints
    rank: Ints  # each variable's place in the order
    families: IntMatrix  # each table's variables, ended by NONE
    strides: IntMatrix
    offsets: Ints
    logs: Floats


class Buckets(NamedTuple):
    """Factors over the unknown variables. Each is in the bucket of the first to be eliminated."""

    most_cells: int  # in a message, unless a single factor is larger
    values: Floats  # the tables, then the messages
    offsets: Ints  # of each factor in `values`
    scopes: IntMatrix  # the bucket's variable first, and ended by NONE
    strides: IntMatrix
    first: Ints  # for each variable, a factor in its bucket, or NONE
    following: Ints  # for each factor, the next in its bucket, or NONE
    sent: IntMatrix  # for each variable, the range of the factors that are its messages
    used: Ints
    weights: Floats  # of one variable's states
    listed: Ints  # the factors of one bucket
    ends: Ints  # of its mini-buckets in `listed`
    shifts: FloatMatrix  # [mini-bucket, state]: log weight moved among them
    cells: Ints  # where each listed factor is, on a walk over the cells of a message
    steps: IntMatrix  # [listed factor, slot]: how far it moves when that slot counts on
    counter: Ints  # the state in each slot of the message's scope


def make_tables(
    arity: Sequence[int], families: Sequence[Sequence[int]], logs: Sequence[NDArray[np.float64]]
) -> Tables:
    """Each of `logs` has an axis for each variable of its family. The order is yet to be chosen."""
    width = max([MAX_INFERENCE_CELLS.bit_length(), *map(len, families)]) + 1
    scopes, strides = np.full((2, len(families), width), NONE)
    for table, family in enumerate(families):
        scopes[table, : len(family)], stride = family, 1
        for slot in reversed(range(len(family))):
            strides[table, slot], stride = stride, stride * arity[family[slot]]
    return Tables(
        arity=np.array(arity, np.int64),
        order=np.arange(len(arity)),
        rank=np.arange(len(arity)),
        families=scopes,
        strides=strides,
        offsets=np.cumsum([0, *(table.size for table in logs)]),
        logs=np.concatenate([np.empty(0), *(table.ravel() for table in logs)]),
    )


def network_tables(model: Model) -> Tables:
    """Variables and their tables are numbered in name order."""
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    families = [[place[each] for each in model.family(name)] for name in place]
    with np.errstate(divide="ignore"):
        logs = [np.log(model.tables[name]) for name in place]
    return make_tables([model.arity(name) for name in place], families, logs)


def in_order(tables: Tables, order: Ints) -> Tables:
    return tables._replace(order=order.copy(), rank=np.argsort(order))


def make_buckets(tables: Tables, most_cells: int, room: int) -> Buckets:
    """`room` is for the cells of all messages. Only the memory that is used is touched."""
    variables, (count, width) = len(tables.arity), tables.families.shape
    # Each message rids the factors that it replaces of at least one mention of a variable.
    factors = count + np.count_nonzero(tables.families != NONE) + 1
    values, states = np.empty(len(tables.logs) + room), tables.arity.max(initial=1)
    values[: len(tables.logs)] = tables.logs
    return Buckets(
        most_cells=most_cells,
        values=values,
        offsets=np.zeros(factors, np.int64),
        scopes=np.zeros((factors, width), np.int64),
        strides=np.zeros((factors, width), np.int64),
        first=np.zeros(variables, np.int64),
        following=np.zeros(factors, np.int64),
        sent=np.zeros((variables, 2), np.int64),
        used=np.zeros(3, np.int64),
        weights=np.zeros(states),
        listed=np.zeros(count, np.int64),
        ends=np.zeros(count + 1, np.int64),
        shifts=np.zeros((count + 1, states)),
        cells=np.zeros(count, np.int64),
        steps=np.zeros((count, width), np.int64),
        counter=np.zeros(width, np.int64),
    )


@inline_kernel
def cell_of(buckets: Buckets, factor: int, state: States) -> int:
    """Where `values` has the factor's value for these states."""
    cell, scope, slot = buckets.offsets[factor], buckets.scopes[factor], 0
    while scope[slot] != NONE:
        cell += state[np.uint64(scope[slot])] * buckets.strides[factor][slot]
        slot += 1
    return cell


@inline_kernel
def weigh_states(buckets: Buckets, variable: int, states: int, state: States) -> None:
    """Put in `weights` the log of the bucket's product, given the variables eliminated later."""
    for each in range(states):
        buckets.weights[each] = 0.0
    state[variable], factor = 0, buckets.first[variable]
    while factor != NONE:
        cell, stride = cell_of(buckets, factor, state), buckets.strides[factor, 0]
        for each in range(states):
            buckets.weights[each] += buckets.values[np.uint64(cell + each * stride)]
        factor = buckets.following[factor]


@inline_kernel
def sent_by(buckets: Buckets, variable: int, state: States) -> float:
    """The log of the product of the bucket's messages, for these states."""
    total = 0.0
    for message in range(buckets.sent[variable, 0], buckets.sent[variable, 1]):
        total += buckets.values[cell_of(buckets, message, state)]
    return total


@inline_kernel
def largest(weights: Floats, states: int) -> float:
    peak = weights[0]
    for state in range(1, states):
        peak = max(peak, weights[state])
    return peak


@inline_kernel
def exponentiate(weights: Floats, states: int, peak: float, power: float) -> float:
    """Turn logarithms into weights relative to `peak`, raised to `power`. Returns their sum."""
    if states == 2:  # one exponential, and no branch to mispredict
        lesser, second = math.exp(-abs(weights[0] - weights[1]) * power), weights[1] > weights[0]
        weights[int(second)], weights[1 - second] = 1.0, lesser
        return 1.0 + lesser
    total = 0.0
    for state in range(states):
        gap = weights[state] - peak
        weights[state] = math.exp(gap * power) if gap else 1.0
        total += weights[state]
    return total


@inline_kernel
def _add_factor(tables: Tables, buckets: Buckets, offset: int) -> None:
    """Its scope and strides are in the first free row."""
    factor, scopes, strides, slot = buckets.used[FACTORS], buckets.scopes, buckets.strides, 1
    while scopes[factor, slot] != NONE:
        if tables.rank[scopes[factor, slot]] < tables.rank[scopes[factor, 0]]:
            scopes[factor, 0], scopes[factor, slot] = scopes[factor, slot], scopes[factor, 0]
            strides[factor, 0], strides[factor, slot] = strides[factor, slot], strides[factor, 0]
        slot += 1
    bucket, buckets.offsets[factor] = scopes[factor, 0], offset
    buckets.following[factor], buckets.first[bucket] = buckets.first[bucket], factor
    buckets.used[FACTORS] += 1


@subkernel
def enter_evidence(
    tables: Tables, buckets: Buckets, state: States, unknown: Flags, skipped: Flags
) -> float:
    """Make a factor of each table with an unknown variable. Returns the log of the others."""
    buckets.used[FACTORS], buckets.used[VALUES], buckets.used[WORK] = 0, len(tables.logs), 0
    for variable in range(len(unknown)):
        buckets.first[variable] = NONE
    log_probability = 0.0
    for table in range(len(skipped)):
        if skipped[table]:
            continue
        factor, offset, size, slot = buckets.used[FACTORS], tables.offsets[table], 0, 0
        while tables.families[table, slot] != NONE:
            variable, stride = tables.families[table, slot], tables.strides[table, slot]
            if unknown[np.uint64(variable)]:
                buckets.scopes[factor, size], buckets.strides[factor, size] = variable, stride
                size += 1
            else:
                offset += state[np.uint64(variable)] * stride
            slot += 1
        if size:
            buckets.scopes[factor, size] = NONE
            _add_factor(tables, buckets, offset)
        else:
            log_probability += tables.logs[offset]
    return log_probability


@inline_kernel
def _widen(tables: Tables, buckets: Buckets, message: int, size: int, factor: int) -> int:
    """Add the factor's other variables to a message's scope. Returns its size, or NONE if full."""
    scopes, end, slot = buckets.scopes, size, 1
    while scopes[factor, slot] != NONE:
        known = False
        for other in range(size):
            known |= scopes[message, other] == scopes[factor, slot]
        if not known:
            if end == scopes.shape[1] - 1:
                return NONE
            scopes[message, end], end = scopes[factor, slot], end + 1
        slot += 1
    if size in (0, end):
        return end
    cells = 1.0
    for slot in range(end):
        cells *= tables.arity[scopes[message, slot]]
    return end if cells <= buckets.most_cells else NONE


@inline_kernel
def _sort_scope(tables: Tables, scope: Ints, size: int) -> None:
    """Messages that agree on the order of their variables are read in the order of memory."""
    for last in range(1, size):
        slot = last
        while slot and tables.rank[scope[slot]] < tables.rank[scope[slot - 1]]:
            scope[slot - 1], scope[slot] = scope[slot], scope[slot - 1]
            slot -= 1
    scope[size] = NONE


@inline_kernel
def _divide(tables: Tables, buckets: Buckets, variable: int) -> int:
    """List the factors by mini-bucket, with each message's scope in a free row. Returns how many.

    There are none if the factors mention no other variable.
    """
    listed, count, factor = buckets.listed, 0, buckets.first[variable]
    while factor != NONE:
        listed[count], count, factor = factor, count + 1, buckets.following[factor]
    parts = taken = 0
    while taken < count:
        message, size = buckets.used[FACTORS] + parts, 0
        for place in range(taken, count):
            wider = _widen(tables, buckets, message, size, listed[place])
            if wider != NONE:
                listed[taken], listed[place] = listed[place], listed[taken]
                size, taken = wider, taken + 1
        if size:
            _sort_scope(tables, buckets.scopes[message], size)
            parts += 1
            buckets.ends[parts] = taken
    return parts


@inline_kernel
def _start_walk(tables: Tables, buckets: Buckets, message: int, part: int) -> int:
    """Go to a message's first cell. Returns how many it has."""
    scope, cells, size = buckets.scopes[message], 1, 0
    while scope[size] != NONE:
        buckets.strides[message, size], buckets.counter[size] = cells, 0
        cells, size = cells * tables.arity[scope[size]], size + 1
    for place in range(buckets.ends[part], buckets.ends[part + 1]):
        factor, back = buckets.listed[place], 0
        buckets.cells[place] = buckets.offsets[factor]
        for slot in range(size):
            stride, other = 0, 1
            while buckets.scopes[factor, other] != NONE:
                if buckets.scopes[factor, other] == scope[slot]:
                    stride = buckets.strides[factor, other]
                other += 1
            buckets.steps[place, slot] = stride - back
            back += stride * (tables.arity[scope[slot]] - 1)
    return cells


@inline_kernel
def _weigh_cell(tables: Tables, buckets: Buckets, message: int, part: int, states: int) -> None:
    """Add the mini-bucket's factors to `weights`, and count on to the next cell."""
    scope, counter, slot = buckets.scopes[message], buckets.counter, 0
    while scope[slot + 1] != NONE and counter[slot] == tables.arity[scope[slot]] - 1:
        counter[slot], slot = 0, slot + 1
    counter[slot] += 1
    for place in range(buckets.ends[part], buckets.ends[part + 1]):
        cell, stride = buckets.cells[place], buckets.strides[buckets.listed[place], 0]
        for state in range(states):
            buckets.weights[state] += buckets.values[np.uint64(cell + state * stride)]
        buckets.cells[place] = cell + buckets.steps[place, slot]


@subkernel
def _match_maxima(tables: Tables, buckets: Buckets, states: int, parts: int) -> None:
    """Shift weight among mini-buckets until they agree on each state, which tightens the bound."""
    shifts = buckets.shifts
    for part in range(parts):
        message = buckets.used[FACTORS] + part
        for state in range(states):
            shifts[part, state] = -math.inf
        for _ in range(_start_walk(tables, buckets, message, part)):
            for state in range(states):
                buckets.weights[state] = 0.0
            _weigh_cell(tables, buckets, message, part, states)
            for state in range(states):
                shifts[part, state] = max(shifts[part, state], buckets.weights[state])
    for state in range(states):
        mean = 0.0
        for part in range(parts):
            mean += shifts[part, state] / parts
        for part in range(parts):
            shifts[part, state] = mean - shifts[part, state] if mean > -math.inf else mean


@inline_kernel
def _send(tables: Tables, buckets: Buckets, states: int, part: int, parts: int, how: int) -> None:
    message, offset, weights = buckets.used[FACTORS], buckets.used[VALUES], buckets.weights
    cells = _start_walk(tables, buckets, message, part)
    for cell in range(0 if how == MEASURE else cells):
        for state in range(states):
            weights[state] = buckets.shifts[part, state] if parts > 1 else 0.0
        _weigh_cell(tables, buckets, message, part, states)
        value = largest(weights, states)
        if how == SUM and value > -math.inf:
            value += math.log(exponentiate(weights, states, value, float(parts))) / parts
        buckets.values[offset + cell] = value
    buckets.used[VALUES] += cells
    buckets.used[WORK] += cells * states
    _add_factor(tables, buckets, offset)


@subkernel
def eliminate(tables: Tables, buckets: Buckets, variable: int, how: int) -> None:
    """Pass on what the variable's bucket says about the variables that come later."""
    states, parts = tables.arity[variable], _divide(tables, buckets, variable)
    buckets.sent[variable, 0] = buckets.used[FACTORS]
    if parts > 1 and how != MEASURE:
        _match_maxima(tables, buckets, states, parts)
    for part in range(parts):
        _send(tables, buckets, states, part, parts, how)
    buckets.sent[variable, 1] = buckets.used[FACTORS]


@subkernel
def choose_state(
    tables: Tables, buckets: Buckets, variable: int, state: States, uniform: float
) -> float:
    """Draw a state given the variables eliminated later, or with NaN take the likeliest.

    Returns the log of the bucket's total over the messages that stood for it. Where nothing was
    divided, these add up to the log probability of the evidence; or of it and the likeliest states.
    """
    states, weights, chosen = tables.arity[variable], buckets.weights, 0
    weigh_states(buckets, variable, states, state)
    total = largest(weights, states)
    if total == -math.inf:
        return total
    if math.isnan(uniform):
        while weights[chosen] < total - 1e-12:  # a tie goes to the first, despite rounding
            chosen += 1
    else:
        relative = exponentiate(weights, states, total, 1.0)
        total, reached = total + math.log(relative), weights[0]
        while reached <= uniform * relative:
            chosen += 1
            reached += weights[chosen]
    state[variable] = chosen
    return total - sent_by(buckets, variable, state)
