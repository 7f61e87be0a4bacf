"""A sweep, the unit of a run's length: blocks with as many members as there are nodes, and then
moves of single arcs."""

from typing import NamedTuple

from distbn.graph.parent_sets import NONE, size_of
from distbn.jit import IntMatrix, kernel
from distbn.posterior.arc_moves import ArcMove, move_arc
from distbn.posterior.blocks import Block, Schedule, choose_block, redraw_block
from distbn.posterior.lists import Lists, Weights
from distbn.posterior.state import State, look_up
from distbn.posterior.target import Target
from distbn.search.rng import Rng, below


class Moves(NamedTuple):
    """All that the chains of one process share."""

    target: Target
    lists: Lists
    schedule: Schedule
    block: Block
    arc_move: ArcMove


@kernel
def run_sweeps(state: State, moves: Moves, weights: Weights, arcs: IntMatrix, rng: Rng) -> int:
    """One for each row of `arcs`, which gets child × nodes + parent for each arc, and then NONE.

    Returns the most arcs that a graph had.
    """
    target, lists, schedule, block, arc_move = moves
    nodes, most = len(state.graph), 0
    look_up(state, lists)
    for sweep in range(len(arcs)):
        left = nodes
        while left > 0:
            wanted = schedule.sizes[below(rng, len(schedule.sizes))]
            size = choose_block(block, state, schedule, wanted, rng)
            redraw_block(block, size, state, lists, weights, rng)
            left -= wanted
        for node in range(nodes):
            for _ in range(schedule.arc_moves[node]):
                move_arc(arc_move, node, state, target, lists, weights.inverse_temperature, rng)
        count = 0
        for node in range(nodes):
            for slot in range(size_of(state.graph[node])):
                arcs[sweep, count] = node * nodes + state.graph[node, slot]
                count += 1
        arcs[sweep, count:], most = NONE, max(most, count)
    return most
