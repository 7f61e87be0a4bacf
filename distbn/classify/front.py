"""From the islands' archives to one front, with the baselines measured beside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.classify.archive import Archive
from distbn.classify.baselines import baseline
from distbn.classify.choice import non_dominated
from distbn.classify.problem import Classification
from distbn.classify.validation import cross_validate, error_rate, mean_log_loss
from distbn.graph.dag import Dag
from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags
from distbn.record import FrontRow
from distbn.registry import BASELINES
from distbn.scoring.fixed_point import in_nats
from distbn.search.problem import Candidate


class Member(NamedTuple):
    dag: Dag
    row: FrontRow


def pool_fronts(
    problem: Classification, archives: Sequence[Archive], earlier: Sequence[Candidate] = ()
) -> list[ParentSets]:
    """The networks that no other dominates, by rising MDL."""
    graphs = [graph for archive in archives for graph in archive.graphs]
    points = [point for each in archives for point in zip(each.mdls, each.costs, strict=True)]
    for candidate in earlier:
        graphs.append(candidate.graph)
        loss = cross_validate(problem.validator, candidate.graph)
        points.append((-candidate.total, loss.log_loss if problem.log_loss else loss.errors))
    if not graphs:  # stopped before the first evaluation
        return [problem.rules.required]
    return [graphs[row].copy() for row in non_dominated(np.array(points))]  # Ray's are read-only


def measured(problem: Classification, graph: ParentSets) -> Member:
    mdl = -in_nats(problem.candidate(graph).total)
    error, dag = error_rate(problem.validator, graph), problem.dag_of(graph)
    row = FrontRow(mdl=mdl, error=error, arcs=len(dag.arcs))
    if problem.log_loss:
        row["log_loss"] = mean_log_loss(problem.validator, graph)
    return Member(dag, row)


def measured_baselines(problem: Classification, halt: Flags) -> dict[str, Member]:
    """Leaves out any that `halt` cuts short."""
    members = {}
    for name in BASELINES:
        graph = baseline(name, problem, halt)
        if not halt[0]:
            members[name] = measured(problem, graph)
    return members
