"""The kernels of inference that Python calls. They are compiled and loaded together."""

import math

from distbn.jit import FlagMatrix, Flags, FloatMatrix, Floats, Ints, kernel, subkernel
from distbn.model.inference.buckets import (
    MAXIMISE,
    NONE,
    SUM,
    Buckets,
    RowCodes,
    States,
    Tables,
    cell_of,
    choose_state,
    eliminate,
    enter_evidence,
    sent_by,
    weigh_states,
)
from distbn.model.inference.relevance import Relevance, select
from distbn.model.inference.triangulation import MoralGraph, triangulate


@kernel
def find_order(
    tables: Tables, graph: MoralGraph, unknown: Flags, skipped: Flags, free: int, limit: float
) -> float:
    return triangulate(tables, graph, unknown, skipped, free, limit)


@kernel
def pass_messages(
    tables: Tables,
    buckets: Buckets,
    state: States,
    unknown: Flags,
    skipped: Flags,
    free: int,
    how: int,
) -> float:
    """Eliminate the first `free` variables. Returns the log of the tables with no unknown."""
    log_probability = enter_evidence(tables, buckets, state, unknown, skipped)
    for variable in tables.order[:free]:
        eliminate(tables, buckets, variable, how)
    return log_probability


@kernel
def read_joint(
    tables: Tables, buckets: Buckets, state: States, targets: Ints, logs: Floats
) -> None:
    """The product of the targets' buckets, once all else is eliminated. `state` starts at 0."""
    for cell in range(len(logs)):
        logs[cell] = 0.0
        for target in targets:
            factor = buckets.first[target]
            while factor != NONE:
                logs[cell] += buckets.values[cell_of(buckets, factor, state)]
                factor = buckets.following[factor]
        for target in targets[::-1]:  # count on, as an odometer does
            state[target] = (state[target] + 1) % tables.arity[target]
            if state[target]:
                break


@kernel
def extend_particles(
    tables: Tables,
    buckets: Buckets,
    variable: int,
    particles: RowCodes,
    uniforms: Floats,
    log_weights: Floats,
) -> None:
    """Give each particle a state of one more variable."""
    for each in range(len(particles)):
        if log_weights[each] > -math.inf:
            state = particles[each]
            log_weights[each] += choose_state(tables, buckets, variable, state, uniforms[each])


@kernel
def weigh_extensions(buckets: Buckets, variable: int, beam: RowCodes, gains: FloatMatrix) -> None:
    """What each state of one more variable adds to the log bound of each row of the beam."""
    for row in range(len(beam)):
        weigh_states(buckets, variable, gains.shape[1], beam[row])
        promised = sent_by(buckets, variable, beam[row])
        for state in range(gains.shape[1]):
            gains[row, state] = (
                buckets.weights[state] - promised if promised > -math.inf else promised
            )


@subkernel
def _solve(
    tables: Tables,
    buckets: Buckets,
    graph: MoralGraph,
    found: Relevance,
    state: States,
    free: int,
    how: int,
) -> bool:
    """Order and eliminate a row's blanks, if their messages fit."""
    room = float(len(buckets.values) - len(tables.logs))
    if triangulate(tables, graph, found.unknown, found.skipped, free, room) > room:
        return False
    pass_messages(tables, buckets, state, found.unknown, found.skipped, free, how)
    return True


@kernel
def weigh_rows(
    tables: Tables,
    buckets: Buckets,
    graph: MoralGraph,
    found: Relevance,
    state: States,
    rows: RowCodes,
    targets: Ints,
    logs: FloatMatrix,
    read: FlagMatrix,
    solved: Flags,
) -> None:
    """For each row, the log weights of the targets' states, and which values bear on them."""
    order = tables.order
    for row in range(len(rows)):
        free = select(tables, found, rows[row], state)
        for place in range(min(free, len(targets)) - 1, -1, -1):
            if found.wanted[order[place]]:  # the targets go last
                free -= 1
                tables.rank[order[place]] = free
                order[place], order[free] = order[free], order[place]
        for variable in range(len(state)):
            read[row, variable] = found.read[variable]
        solved[row] = _solve(tables, buckets, graph, found, state, free, SUM)
        if solved[row]:
            read_joint(tables, buckets, state, targets, logs[row])


@kernel
def fill_rows(
    tables: Tables,
    buckets: Buckets,
    graph: MoralGraph,
    found: Relevance,
    state: States,
    rows: RowCodes,
    uniforms: FloatMatrix,
    filled: RowCodes,
    log_weights: Floats,
    solved: Flags,
) -> None:
    """Complete each row, as often as `filled` has room. Uniforms of NaN ask for the likeliest.

    An impossible completion gets a log weight of minus infinity.
    """
    draws, how = len(filled) // len(rows), MAXIMISE if math.isnan(uniforms[0, 0]) else SUM
    for row in range(len(rows)):
        free = select(tables, found, rows[row], state)
        solved[row] = _solve(tables, buckets, graph, found, state, free, how)
        for draw in range(row * draws, (row + solved[row]) * draws):
            for variable in tables.order[:free][::-1]:
                if log_weights[draw] > -math.inf:
                    uniform = uniforms[draw, variable]
                    log_weights[draw] += choose_state(tables, buckets, variable, state, uniform)
            for variable in range(len(state)):
                filled[draw, variable] = state[variable]
