"""G² tests of independence, for the methods that start from them."""

import numpy as np
from scipy.special import chdtri

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet, as_row
from distbn.jit import Flags, Floats, Ints, kernel
from distbn.scoring.counting import Columns
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.formulas import Formula, make_formula, score_family
from distbn.scoring.score import IndexedTable
from distbn.scoring.sweep import Sweep, sweep_extensions

ROWS_PER_DEGREE = 10
"""With fewer rows for each degree of freedom the test is not made, and dependence is assumed."""


class GSquare:
    """G² is twice the log-likelihood that a node gains from one more parent.

    The rows that set the node do not count, so with experiments a test has a direction.
    """

    def __init__(self, data: IndexedTable) -> None:
        self._data, self._arity = data, data.table.arity
        self._likelihood, self._sizes = make_formula(data.table), _family_sizes(data.table)

    def gains(self, node: int, others: Flags, given: tuple[int, ...] = ()) -> Ints:
        """Half of G² for each of `others`, in fixed point. IMPOSSIBLE where it is not computed."""
        data, gains = self._data, np.full(len(others), IMPOSSIBLE)
        _fill_gains(data.sweep, data.columns, self._likelihood, node, as_row(given), others, gains)
        return gains

    def independent(
        self, node: int, others: Flags, level: float, given: tuple[int, ...] = ()
    ) -> Flags:
        """Which of `others` the data cannot tell from independent of `node`, `given` these."""
        arity = self._arity
        degrees = (arity[node] - 1) * (arity - 1) * arity[list(given)].prod(dtype=float)
        tested = others & (self._sizes[node] >= ROWS_PER_DEGREE * degrees)
        if tested.any():
            gains = self.gains(node, tested, given)
            tested &= gains != IMPOSSIBLE
            critical = chdtri(np.maximum(degrees[tested], 1), level)
            tested[tested] = 2 * gains[tested] / UNIT < critical
        return tested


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
