"""Where a chain stands."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags, Ints, subkernel
from distbn.posterior.lists import Lists, find_core, is_listed


class State(NamedTuple):
    graph: ParentSets
    scores: Ints  # with the prior
    cores: Ints  # entries of the lists
    listed: Flags


def make_state(graph: ParentSets, scores: Ints) -> State:
    return State(graph.copy(), scores.copy(), np.zeros_like(scores), np.zeros(len(graph), np.bool_))


@subkernel
def look_up(state: State, lists: Lists) -> None:
    """After the graph or the lists were replaced."""
    for node in range(len(state.graph)):
        state.cores[node] = find_core(lists, node, state.graph[node])
        state.listed[node] = is_listed(lists, node, state.graph[node], state.cores[node])
