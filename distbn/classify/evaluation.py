"""Measure a network on both objectives, and keep it if it belongs on the front."""

from typing import NamedTuple

from distbn.classify.archive import Archive, Point, offer
from distbn.classify.validation import Validator, cross_validate
from distbn.graph.parent_sets import ParentSets, contains, size_of
from distbn.jit import FlagMatrix, Ints, allocating_kernel, kernel, subkernel
from distbn.scoring.scorer import Scorer, score_graph
from distbn.search.matrices.evaluation import Repair, repair_graph
from distbn.search.matrices.graphs import pack
from distbn.search.problem import Rules
from distbn.search.rng import Rng


class Archives(NamedTuple):
    """What one island has found."""

    front: Archive  # by MDL and errors
    guides: Archive  # whom the search follows: by what its `Objectives` says
    evaluations: Ints  # one number: networks judged


class Objectives(NamedTuple):
    """What the guides are chosen by."""

    mdl: bool
    error: bool
    guarded: bool  # whether the Brier score, with the toll, stands in for the errors
    toll: int  # in fixed point, on each arc that `_arcs_beyond_naive` counts


class Evaluator(NamedTuple):
    scorer: Scorer
    validator: Validator
    rules: Rules
    repair: Repair
    archives: Archives
    objectives: Objectives
    graph: ParentSets  # scratch
    scores: Ints


@subkernel
def _arcs_beyond_naive(graph: ParentSets, target: int) -> int:
    """The arcs that bear on a prediction, and that naive Bayes does not have."""
    arcs = 0
    for node in range(len(graph)):
        if node == target or contains(graph[node], target):
            arcs += size_of(graph[node]) - (node != target)
    return arcs


@kernel
def evaluate_graph(evaluator: Evaluator, graph: ParentSets) -> Point:
    """Offer a network that obeys the rules to both archives. Returns its place among the guides."""
    archives, objectives = evaluator.archives, evaluator.objectives
    archives.evaluations[0] += 1
    mdl = -score_graph(evaluator.scorer, graph, evaluator.scores)
    errors, brier = cross_validate(evaluator.validator, graph)
    toll = objectives.toll * _arcs_beyond_naive(graph, evaluator.validator.target)
    point = Point(
        mdl * objectives.mdl, (brier + toll if objectives.guarded else errors) * objectives.error
    )
    offer(archives.guides, graph, point)
    offer(archives.front, graph, Point(mdl, errors))
    return point


@allocating_kernel
def repair_and_pack(evaluator: Evaluator, arcs: FlagMatrix, rng: Rng) -> None:
    """Mend any matrix in place, and leave its parent sets in `evaluator.graph`."""
    repair_graph(arcs, evaluator.rules, evaluator.repair, evaluator.scorer, rng)
    pack(arcs, evaluator.graph)


@kernel
def unpack(graph: ParentSets, arcs: FlagMatrix) -> None:
    for child in range(len(arcs)):
        row = arcs[child]
        for parent in range(len(row)):
            row[parent] = False
        for slot in range(size_of(graph[child])):
            row[graph[child, slot]] = True
