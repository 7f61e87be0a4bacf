"""G² tests of independence, for the methods that start from them."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet, as_row
from distbn.jit import Flags, Floats, Ints, kernel
from distbn.registry import find_score
from distbn.scoring.budget import Budget
from distbn.scoring.counting import Columns
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.formulas import Formula, make_formula, score_family
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import count_extensions, local_score, make_scorer, score_extensions
from distbn.scoring.soundness import most_parents
from distbn.scoring.sweep import Sweep, sweep_extensions

ROWS_PER_DEGREE = 10
"""With fewer rows for each degree of freedom the test is not made, and dependence is assumed."""


class LikelihoodRatio(ABC):
    """G² is twice the log-likelihood that a node gains from one more parent.

    The rows that set the node do not count, so with experiments a test has a direction.
    """

    def __init__(self, data: IndexedTable, budget: Budget | None = None) -> None:
        """A test counts one family, and so costs `budget` one evaluation."""
        self._arity, self._sizes = data.table.arity, _family_sizes(data.table)
        self._budget = budget

    @abstractmethod
    def _fill(self, node: int, parents: ParentSet, others: Flags, gains: Ints) -> None: ...

    def gains(self, node: int, others: Flags, given: tuple[int, ...] = ()) -> Ints:
        """Half of G² for each of `others`, in fixed point. IMPOSSIBLE where it is not computed."""
        parents, gains = as_row(given), np.full(len(others), IMPOSSIBLE)
        if not self._budget or self._budget.spend(count_extensions(node, parents, others)):
            self._fill(node, parents, others, gains)
        return gains

    def independent(
        self, node: int, others: Flags, level: float, given: tuple[int, ...] = ()
    ) -> Flags:
        """Which of `others` the data cannot tell from independent of `node`, `given` these."""
        degrees = self._degrees(node, given)
        tested = others & (self._sizes[node] >= ROWS_PER_DEGREE * degrees)
        if tested.any():
            gains = self.gains(node, tested, given)
            tested &= gains != IMPOSSIBLE
            critical = chdtri(np.maximum(degrees[tested], 1), level)
            tested[tested] = 2 * gains[tested] / UNIT < critical
        return tested

    def _degrees(self, node: int, given: tuple[int, ...]) -> Floats:
        """The parameters that each further parent adds. A measurement has no states."""
        arity, states = self._arity, self._arity[list(given)]
        configurations, measured = states[states > 0].prod(dtype=float), (states == 0).sum()
        if arity[node]:
            return (arity[node] - 1) * np.where(arity, (arity - 1) * configurations, 1)
        return configurations * np.where(arity, (arity - 1) * (measured + 2), 1)


class GSquare(LikelihoodRatio):
    """For a discrete table."""

    def __init__(self, data: IndexedTable, budget: Budget | None = None) -> None:
        super().__init__(data, budget)
        self._data, self._likelihood = data, make_formula(data.table)

    def _fill(self, node: int, parents: ParentSet, others: Flags, gains: Ints) -> None:
        data = self._data
        _fill_gains(data.sweep, data.columns, self._likelihood, node, parents, others, gains)


class RegressionTest(LikelihoodRatio):
    """For a table with measurements."""

    def __init__(self, data: IndexedTable, budget: Budget | None = None) -> None:
        super().__init__(data, budget)
        likelihood = replace(find_score("aic"), extra_penalty=-1).create(data).make_backend()
        self._scorer = make_scorer(likelihood, 1, most_parents(data.table) + 1)

    def _fill(self, node: int, parents: ParentSet, others: Flags, gains: Ints) -> None:
        score_extensions(self._scorer, node, parents, others, IMPOSSIBLE, gains)
        gains[gains != IMPOSSIBLE] -= local_score(self._scorer, node, parents)


def independence_test(data: IndexedTable, budget: Budget | None = None) -> LikelihoodRatio:
    return (RegressionTest if data.table.numbers else GSquare)(data, budget)


def _family_sizes(table: Table) -> Floats:
    """The weight of the rows that count for each variable."""
    if table.intervened is None:
        return np.full(len(table.variables), table.size)
    weights = table.weights
    return np.array([weights[~was_set].sum() for was_set in table.intervened])


@kernel
def _fill_gains(
    sweep: Sweep,
    columns: Columns,
    formula: Formula,
    node: int,
    given: ParentSet,
    others: Flags,
    gains: Ints,
) -> None:
    base = score_family(columns, formula, node, given)
    if base != IMPOSSIBLE:
        sweep_extensions(sweep, columns, formula, node, given, others, IMPOSSIBLE, gains)
        for other in range(len(gains)):
            if gains[other] != IMPOSSIBLE:
                gains[other] -= base
