"""Draw a row's blanks from their distribution given its observed cells.

A row's draws are not made one by one. At each blank they are divided among its states, in
proportion but with random rounding. That has less variance, and a million draws cost no more than
the distinct completions that they give.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.data.table import BLANK
from distbn.jit import FlagMatrix, Flags, FloatMatrix, Floats, IntMatrix, Ints, kernel, subkernel
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.inference.buckets import (
    FACTORS,
    SUM,
    Buckets,
    RowCodes,
    States,
    Tables,
    cell_of,
    eliminate,
    enter_evidence,
    exponentiate,
    in_order,
    largest,
    make_buckets,
    network_tables,
    weigh_states,
)
from distbn.model.inference.elimination import plan_elimination
from distbn.model.model import Model
from distbn.search.rng import Rng, uniform

MOST_CELLS = 4096
"""In a message. A row's observed cells cut a network into small pieces, so few need more."""
LEAST_LOG = math.log(1e-150)
"""Stands for a probability of zero, so that every row has a completion."""


class Completions(NamedTuple):
    """Those of one row lie together."""

    codes: RowCodes
    rows: Ints
    draws: Ints
    log_weights: Floats  # probability over chance of being drawn: if exact, the row's likelihood


class Path(NamedTuple):
    """A depth-first walk over the completions of one row."""

    blank: Flags  # for each variable
    state: States
    variables: Ints  # those that are blank, in the order in which they are drawn
    shares: IntMatrix  # [depth, state]: the draws that are still to go that way
    chances: FloatMatrix
    draws: Ints  # that came to each depth
    log_chances: Floats  # of coming there
    written: Ints  # one number: the completions so far


def elimination_order(model: Model) -> Ints:
    """The order for all variables serves every row, whichever of them are blank in it."""
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    plan = plan_elimination(map(model.family, place), (), model.arity, MAX_INFERENCE_CELLS)
    names = plan.order if plan else reversed(model.dag.topological_order)
    return np.array([place[name] for name in names])


def make_tables(model: Model, order: Ints) -> Tables:
    tables = in_order(network_tables(model), order)
    return tables._replace(logs=tables.logs.clip(LEAST_LOG))


def complete(
    tables: Tables, codes: RowCodes, intervened: FlagMatrix, draws: Ints, rng: Rng
) -> Completions:
    nodes, states = len(tables.arity), tables.arity.max()
    room = int(most_completions(tables.arity, codes, draws).sum())
    rows, shares = np.zeros((2, room), np.int64)
    found = Completions(np.zeros((room, nodes), np.uint8), rows, shares, np.zeros(room))
    path = Path(
        blank=np.zeros(nodes, np.bool_),
        state=np.zeros(nodes, np.uint8),
        variables=np.zeros(nodes, np.int64),
        shares=np.zeros((nodes, states), np.int64),
        chances=np.zeros((nodes, states)),
        draws=np.zeros(nodes + 1, np.int64),
        log_chances=np.zeros(nodes + 1),
        written=np.zeros(1, np.int64),
    )
    buckets = make_buckets(tables, MOST_CELLS, len(tables.logs) + 2 * nodes * MOST_CELLS)
    _complete_rows(tables, buckets, path, codes, intervened, draws, rng, found)
    return Completions._make(array[: path.written[0]] for array in found)


def most_completions(arity: Ints, codes: RowCodes, draws: Ints) -> Ints:
    """For each row."""
    bits = np.einsum("rv,v->r", codes == BLANK, np.log2(arity))  # with no table of floats
    return np.minimum(np.ceil(2 ** bits.clip(max=50)), draws).astype(np.int64)


@subkernel
def _divide_draws(tables: Tables, buckets: Buckets, path: Path, depth: int, rng: Rng) -> None:
    variable, draws = path.variables[depth], path.draws[depth]
    states = tables.arity[variable]
    weigh_states(buckets, variable, states, path.state)
    total = exponentiate(buckets.weights, states, largest(buckets.weights, states), 1.0)
    due, given = uniform(rng), 0
    for state in range(states):
        path.chances[depth, state] = buckets.weights[state] / total
        due += draws * path.chances[depth, state]
        so_far = draws if state == states - 1 else min(int(due), draws)
        path.shares[depth, state], given = so_far - given, so_far


@subkernel
def _descend(tables: Tables, path: Path, depth: int) -> bool:
    """Take the next state that has draws, if there is one."""
    variable = path.variables[depth]
    for state in range(tables.arity[variable]):
        if path.shares[depth, state]:
            path.draws[depth + 1], path.shares[depth, state] = path.shares[depth, state], 0
            chance = max(path.chances[depth, state], 1e-300)
            path.log_chances[depth + 1] = path.log_chances[depth] + math.log(chance)
            path.state[variable] = state
            return True
    return False


@subkernel
def _find_blanks(tables: Tables, path: Path, row: RowCodes) -> int:
    """The last to be eliminated is drawn first. Returns how many there are."""
    count = 0
    for node in tables.order[::-1]:
        unknown = row[0, node] == BLANK
        path.state[node] = 0 if unknown else row[0, node]
        path.blank[node], path.variables[count] = unknown and tables.arity[node] > 1, node
        count += path.blank[node]
    return count


@kernel
def _complete_rows(
    tables: Tables,
    buckets: Buckets,
    path: Path,
    codes: RowCodes,
    intervened: FlagMatrix,
    draws: Ints,
    rng: Rng,
    found: Completions,
) -> None:
    for row in range(len(codes)):
        blanks = _find_blanks(tables, path, codes[row : row + 1])
        log_observed = enter_evidence(tables, buckets, path.state, path.blank, intervened[row])
        families, depth, arrived, path.draws[0] = buckets.used[FACTORS], 0, True, draws[row]
        for variable in path.variables[:blanks][::-1]:
            eliminate(tables, buckets, variable, SUM)
            if intervened[row, variable]:  # it was set to any of its states
                log_observed -= math.log(tables.arity[variable])
        while depth >= 0:
            if depth == blanks:
                log_weight = log_observed - path.log_chances[depth]
                for factor in range(families):
                    log_weight += tables.logs[cell_of(buckets, factor, path.state)]
                _write(found, path.written[0], path.state, row, path.draws[depth], log_weight)
                path.written[0] += 1
            elif arrived:
                _divide_draws(tables, buckets, path, depth, rng)
            arrived = depth < blanks and _descend(tables, path, depth)
            depth += 1 if arrived else -1


@subkernel
def _write(
    found: Completions, place: int, states: States, row: int, draws: int, log_weight: float
) -> None:
    for node in range(len(states)):
        found.codes[place, node] = states[node]
    found.rows[place], found.draws[place], found.log_weights[place] = row, draws, log_weight
