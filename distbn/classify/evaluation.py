"""Measure a network on both objectives, and keep it if it belongs on the front."""

from typing import NamedTuple

from distbn.classify.archive import Archive, Point, offer
from distbn.classify.validation import Validator, by_log_loss, cross_validate
from distbn.graph.parent_sets import ParentSets, contains, size_of
from distbn.jit import FlagMatrix, Ints, allocating_kernel, kernel, subkernel
from distbn.scoring.budget import Meter, spend
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import score_graph
from distbn.search.matrices.evaluation import Repair, repair_graph
from distbn.search.matrices.graphs import pack
from distbn.search.rng import Rng


class Archives(NamedTuple):
    """What one island has found."""

    front: Archive  # by MDL, and errors or log-loss
    leaders: Archive  # those that the search follows, by the objectives in `Objectives`
    evaluations: Meter  # of networks


class Objectives(NamedTuple):
    """What the leaders are chosen by."""

    mdl: bool
    error: bool
    guard: bool = False  # whether the arc penalty is added, and the Brier score replaces errors
    arc_penalty: int = 0  # in fixed point, for each arc that `_arcs_beyond_naive` counts


class Evaluator(NamedTuple):
    validator: Validator
    repair: Repair
    archives: Archives
    objectives: Objectives
    graph: ParentSets  # scratch
    scores: Ints


@subkernel
def _arcs_beyond_naive(graph: ParentSets, target: int) -> int:
    """The arcs that affect a prediction, and that naive Bayes does not have."""
    arcs = 0
    for node in range(len(graph)):
        if node == target or contains(graph[node], target):
            arcs += size_of(graph[node]) - (node != target)
    return arcs


@kernel
def evaluate_graph(evaluator: Evaluator, graph: ParentSets) -> Point:
    """Offer a network that obeys the rules to both archives. Returns its point as a leader.

    If the budget refuses it, that is the worst point.
    """
    archives, objectives = evaluator.archives, evaluator.objectives
    if not spend(archives.evaluations, 1):
        return Point(-IMPOSSIBLE, -IMPOSSIBLE)
    mdl = -score_graph(evaluator.repair.scorer, graph, evaluator.scores)
    loss, smooth_loss, log_loss = cross_validate(evaluator.validator, graph)
    if by_log_loss(evaluator.validator):
        loss = smooth_loss = log_loss
    penalty = objectives.arc_penalty * _arcs_beyond_naive(graph, evaluator.validator.target)
    cost = smooth_loss + penalty if objectives.guard else loss
    point = Point(mdl * objectives.mdl, cost * objectives.error)
    offer(archives.leaders, graph, point)
    offer(archives.front, graph, Point(mdl, loss))
    return point


@allocating_kernel
def repair_and_pack(evaluator: Evaluator, arcs: FlagMatrix, rng: Rng) -> None:
    """Repair any matrix in place, and leave its parent sets in `evaluator.graph`."""
    repair_graph(arcs, evaluator.repair, rng)
    pack(arcs, evaluator.graph)


@subkernel
def unpack(graph: ParentSets, arcs: FlagMatrix) -> None:
    for child in range(len(arcs)):
        row = arcs[child]
        for parent in range(len(row)):
            row[parent] = False
        for slot in range(size_of(graph[child])):
            row[graph[child, slot]] = True
