"""A bee's random changes to a network: add, delete or reverse an arc, or exchange two parents."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSets,
    add_parent,
    contains,
    drop_parent,
    linearise,
    size_of,
)
from distbn.jit import Flags, allocating_kernel, subkernel
from distbn.scoring.scorer import Scorer, local_score
from distbn.search.problem import Candidate, Rules
from distbn.search.rng import Rng, below, shuffle

ADD, DELETE, REVERSE, MOVE = range(4)
DRAWS = 100
"""An operator that has drawn so many changes, none of them legal, is passed over."""


class Edit(NamedTuple):
    """A child loses one parent and gains another. Any of the three may be NONE."""

    child: int
    lost: int
    gained: int


class Change(NamedTuple):
    """Edits of two different children."""

    first: Edit
    second: Edit


@subkernel
def _random_deletion(graph: ParentSets, rng: Rng) -> Edit:
    arcs = 0
    for child in range(len(graph)):
        arcs += size_of(graph[child])
    slot = below(rng, arcs)
    for child in range(len(graph)):
        if slot < size_of(graph[child]):
            return Edit(child, int(np.int64(graph[child, slot])), NONE)
        slot -= size_of(graph[child])
    return Edit(NONE, NONE, NONE)


@subkernel
def _random_change(operator: int, graph: ParentSets, rng: Rng) -> Change:
    nothing = Edit(NONE, NONE, NONE)
    if operator == ADD:
        return Change(Edit(below(rng, len(graph)), NONE, below(rng, len(graph))), nothing)
    one = _random_deletion(graph, rng)
    if operator == DELETE:
        return Change(one, nothing)
    if operator == REVERSE:
        return Change(one, Edit(one.lost, NONE, one.child))
    other = _random_deletion(graph, rng)
    return Change(Edit(one.child, one.lost, other.lost), Edit(other.child, other.lost, one.lost))


@subkernel
def _obeys(edit: Edit, graph: ParentSets, rules: Rules) -> bool:
    if edit.child == NONE:
        return True
    parents, optional = graph[edit.child], rules.optional[edit.child]
    if edit.gained != NONE and (contains(parents, edit.gained) or not optional[edit.gained]):
        return False
    return size_of(parents) < rules.max_parents if edit.lost == NONE else optional[edit.lost]


@subkernel
def _apply(change: Change, graph: ParentSets, undo: bool) -> None:
    for edit in (change.first, change.second):
        lost, gained = (edit.gained, edit.lost) if undo else (edit.lost, edit.gained)
        if lost != NONE:
            drop_parent(graph[edit.child], lost)
        if gained != NONE:
            add_parent(graph[edit.child], gained)


@allocating_kernel
def is_legal(change: Change, graph: ParentSets, rules: Rules) -> bool:
    """Whether it changes the graph, and into one that is acyclic and obeys the rules."""
    first, second = change
    if first.child == NONE or not (_obeys(first, graph, rules) and _obeys(second, graph, rules)):
        return False
    _apply(change, graph, False)
    acyclic = linearise(graph, np.arange(len(graph)), np.arange(len(graph)))
    _apply(change, graph, True)
    return acyclic


class Trial(NamedTuple):
    """A change, with what each of its two children gains by it."""

    change: Change
    first_gain: int
    second_gain: int


@subkernel
def _gain(child: int, network: Candidate, scorer: Scorer) -> int:
    if child == NONE:
        return 0
    return local_score(scorer, child, network.graph[child]) - network.scores[child]


@subkernel
def _try(change: Change, network: Candidate, scorer: Scorer) -> Trial:
    _apply(change, network.graph, False)
    first, second = change.first.child, change.second.child
    trial = Trial(change, _gain(first, network, scorer), _gain(second, network, scorer))
    _apply(change, network.graph, True)
    return trial


@subkernel
def _keep(trial: Trial, network: Candidate) -> None:
    _apply(trial.change, network.graph, False)
    network.scores[trial.change.first.child] += trial.first_gain
    if trial.change.second.child != NONE:
        network.scores[trial.change.second.child] += trial.second_gain


@allocating_kernel
def try_neighbours(network: Candidate, scorer: Scorer, rules: Rules, rng: Rng, halt: Flags) -> None:
    """Score one random legal change by each operator, and make the best if it is a gain."""
    nothing = Edit(NONE, NONE, NONE)
    best = Trial(Change(nothing, nothing), 0, 0)
    for operator in range(MOVE + 1):
        for _ in range(0 if halt[0] else DRAWS):
            change = _random_change(operator, network.graph, rng)
            if is_legal(change, network.graph, rules):
                trial = _try(change, network, scorer)
                if trial.first_gain + trial.second_gain > best.first_gain + best.second_gain:
                    best = trial
                break
    if best.change.first.child != NONE:
        _keep(best, network)


@allocating_kernel
def add_random_arcs(
    network: Candidate, most: int, scorer: Scorer, rules: Rules, rng: Rng, halt: Flags
) -> None:
    """Add up to `most` arcs that raise the score, tried in random order."""
    pairs = np.arange(rules.optional.size)
    shuffle(rng, pairs)
    for pair in pairs:
        if most == 0 or halt[0]:
            return
        child, parent = divmod(int(pair), len(network.graph))
        change = Change(Edit(child, NONE, parent), Edit(NONE, NONE, NONE))
        if is_legal(change, network.graph, rules):
            trial = _try(change, network, scorer)
            if trial.first_gain > 0:
                _keep(trial, network)
                most -= 1
