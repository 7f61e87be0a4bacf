"""G² tests of independence, and the superstructure that they give."""

import numpy as np
from scipy.special import chdtri

from distbn.graph.parent_sets import no_parents
from distbn.jit import FlagMatrix, Flags, Ints
from distbn.scoring.formulas import IMPOSSIBLE, UNIT, make_formula
from distbn.scoring.scorer import compute_score
from distbn.scoring.sweep import score_extensions
from distbn.search.problem import Problem

ROWS_PER_DEGREE = 10
"""With fewer rows for each degree of freedom the test is not made, and dependence is assumed."""


class GSquare:
    """G² is twice the log-likelihood that a node gains from one more parent."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._arity = problem, problem.table.arity
        self._likelihood = make_formula("aic", problem.table.rows, 1)._replace(per_parameter=0)

    def gains(self, node: int, others: Flags, given: tuple[int, ...] = ()) -> Ints:
        """Half of G² for each of `others`, in fixed point. IMPOSSIBLE where it is not computed."""
        columns, gains = self._problem.scorer.columns, np.full(len(others), IMPOSSIBLE)
        parents = no_parents()
        parents[: len(given)] = sorted(given)
        base = compute_score(columns, self._likelihood, node, parents)
        if base != IMPOSSIBLE:
            sweep = self._problem.sweep
            score_extensions(sweep, columns, self._likelihood, node, parents, others, gains)
            gains[gains != IMPOSSIBLE] -= base
        return gains

    def independent(
        self, node: int, others: Flags, level: float, given: tuple[int, ...] = ()
    ) -> Flags:
        """Which of `others` the data cannot tell from independent of `node`, `given` these."""
        arity = self._arity
        degrees = (arity[node] - 1) * (arity - 1) * arity[list(given)].prod(dtype=float)
        tested = others & (self._problem.table.rows >= ROWS_PER_DEGREE * degrees)
        if tested.any():
            gains = self.gains(node, tested, given)
            tested &= gains != IMPOSSIBLE
            critical = chdtri(np.maximum(degrees[tested], 1), level)
            tested[tested] = 2 * gains[tested] / UNIT < critical
        return tested


def superstructure(problem: Problem, level: float) -> FlagMatrix:
    """The symmetric matrix of pairs that may have an arc and are dependent, marginally."""
    test, optional = GSquare(problem), problem.rules.optional
    pairs = np.tril(optional | optional.T)
    for node in range(problem.size):
        pairs[node] &= ~test.independent(node, pairs[node], level)
    return pairs | pairs.T
