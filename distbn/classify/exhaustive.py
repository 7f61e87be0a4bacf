"""`--exhaustive`: the true front, from every DAG that the rules allow."""

from itertools import product

import numpy as np

from distbn.classify.base import FrontSearch, FrontSettings
from distbn.classify.evaluation import Evaluator, evaluate_graph
from distbn.errors import InputError
from distbn.jit import Flags, kernel
from distbn.limits import MAX_EXHAUSTIVE_VARIABLES
from distbn.scoring.scorer import graph_fits
from distbn.search.matrices.graphs import Matrices, as_matrix, pack
from distbn.search.problem import Problem


class ExhaustiveSettings(FrontSettings):
    def check(self, problem: Problem) -> None:
        if problem.size > MAX_EXHAUSTIVE_VARIABLES:
            raise InputError(
                f"--exhaustive takes up to {MAX_EXHAUSTIVE_VARIABLES} variables, the target among "
                f"them, and the table has {problem.size:,}. Choose some with --columns."
            )


def every_dag(nodes: int) -> Matrices:
    """Each pair is apart or joined one way or the other. A DAG has no path of `nodes` arcs."""
    firsts, seconds = np.triu_indices(nodes, 1)
    choices = np.array(list(product(range(3), repeat=len(firsts))))
    arcs = np.zeros((len(choices), nodes, nodes), bool)
    arcs[:, firsts, seconds], arcs[:, seconds, firsts] = choices == 1, choices == 2
    return arcs[~np.linalg.matrix_power(arcs, nodes).any(axis=(1, 2))]


def allowed_dags(problem: Problem) -> Matrices:
    dags, rules = every_dag(problem.size), problem.rules
    allowed = ((dags & ~rules.optional) == as_matrix(rules.required)).all(axis=(1, 2))
    allowed &= dags.sum(axis=2).max(axis=1) <= rules.max_parents
    return dags[allowed]


@kernel
def evaluate_graphs(evaluator: Evaluator, dags: Matrices, halt: Flags) -> None:
    for member in range(len(dags)):
        if halt[0]:
            return
        pack(dags[member], evaluator.graph)
        if graph_fits(evaluator.repair.scorer, evaluator.graph):
            evaluate_graph(evaluator, evaluator.graph)


class Exhaustive(FrontSearch[ExhaustiveSettings]):
    settings_type = ExhaustiveSettings

    def run_generation(self, halt: Flags) -> None:
        evaluate_graphs(self.evaluator, allowed_dags(self.problem), halt)
