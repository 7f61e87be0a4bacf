"""From the islands' archives to one front, with the baselines measured beside it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from distbn.classify.archive import Archive
from distbn.classify.baselines import baseline
from distbn.classify.choice import choose, non_dominated
from distbn.classify.problem import Classification
from distbn.classify.registry import BASELINES
from distbn.classify.validation import cross_validate
from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags
from distbn.run.pareto.result import Front, Member
from distbn.search.problem import in_nats


def pooled_front(problem: Classification, archives: Sequence[Archive], objective: str) -> Front:
    """A search for one objective alone keeps only its best."""
    graphs = np.concatenate([archive.graphs for archive in archives])
    if not len(graphs):  # stopped before the first evaluation
        return Front(replace(problem), [measured(problem, problem.rules.required)])
    points = np.concatenate([np.column_stack([each.mdls, each.costs]) for each in archives])
    kept = non_dominated(points)
    if objective != "both":
        kept = kept[[choose(points[kept], objective)]]
    members = [_member(problem, graphs[row], *points[row].tolist()) for row in kept]
    return Front(replace(problem), members)  # a copy, so that a result holds on to no caches


def measured_baselines(problem: Classification, halt: Flags) -> dict[str, Member]:
    """Leaves out any that `halt` cuts short."""
    members = {}
    for name in BASELINES:
        graph = baseline(name, problem, halt)
        if not halt[0]:
            members[name] = measured(problem, graph)
    return members


def measured(problem: Classification, graph: ParentSets) -> Member:
    errors = cross_validate(problem.validator, graph).errors
    return _member(problem, graph, -problem.candidate(graph).total, errors)


def _member(problem: Classification, graph: ParentSets, mdl: int, errors: int) -> Member:
    return Member(problem.dag_of(graph), in_nats(mdl), errors / problem.table.rows)
