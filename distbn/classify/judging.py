"""Measure a network on both objectives, and keep it if it belongs on the front."""

from typing import NamedTuple

from distbn.classify.archive import Archive, Point, offer
from distbn.classify.validation import Validator, cross_validate
from distbn.graph.parent_sets import ParentSets, contains, size_of
from distbn.jit import FlagMatrix, Ints, allocating_kernel, kernel, subkernel
from distbn.scoring.scorer import Scorer, score_graph
from distbn.search.chance import Rng
from distbn.search.matrices.evaluation import Repair, mend
from distbn.search.matrices.graphs import pack
from distbn.search.problem import Rules


class Ledger(NamedTuple):
    """What one island has found."""

    front: Archive  # by MDL and errors
    guides: Archive  # whom the search follows: by what its `Aim` says
    evaluations: Ints  # one number: networks judged


class Aim(NamedTuple):
    """What the guides are chosen by."""

    mdl: bool
    error: bool
    guarded: bool  # whether the Brier score, with the toll, stands in for the errors
    toll: int  # in fixed point, on each arc that `_arcs_beyond_naive` counts


class Judge(NamedTuple):
    scorer: Scorer
    validator: Validator
    rules: Rules
    repair: Repair
    ledger: Ledger
    aim: Aim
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
def weigh(judge: Judge, graph: ParentSets) -> Point:
    """Offer a network that obeys the rules to both archives. Returns its place among the guides."""
    ledger, aim = judge.ledger, judge.aim
    ledger.evaluations[0] += 1
    mdl = -score_graph(judge.scorer, graph, judge.scores)
    errors, brier = cross_validate(judge.validator, graph)
    toll = aim.toll * _arcs_beyond_naive(graph, judge.validator.target)
    point = Point(mdl * aim.mdl, (brier + toll if aim.guarded else errors) * aim.error)
    offer(ledger.guides, graph, point)
    offer(ledger.front, graph, Point(mdl, errors))
    return point


@allocating_kernel
def make_lawful(judge: Judge, arcs: FlagMatrix, rng: Rng) -> None:
    """Mend any matrix in place, and leave its parent sets in `judge.graph`."""
    mend(arcs, judge.rules, judge.repair, judge.scorer.columns.arity, rng)
    pack(arcs, judge.graph)


@kernel
def unpack(graph: ParentSets, arcs: FlagMatrix) -> None:
    for child in range(len(arcs)):
        row = arcs[child]
        for parent in range(len(row)):
            row[parent] = False
        for slot in range(size_of(graph[child])):
            row[graph[child, slot]] = True
