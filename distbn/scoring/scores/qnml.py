"""Quotient normalised maximum likelihood (Silander and others 2018)."""

import math
from functools import lru_cache

import numpy as np

from distbn.data.table import Table
from distbn.jit import Ints
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula
from distbn.scoring.regret import MOST_EXACT_VALUES, approximate_regret, exact_regrets


class Qnml(CountScore):
    resamplings = ("subsample", "bootstrap")

    def formula(self, table: Table) -> Formula:
        most_cells = min(math.prod(table.arity.tolist()), MAX_TABLE_CELLS)
        return make_formula(table, regrets=_regrets(table.size, most_cells))


@lru_cache(2)  # an ensemble's members mostly have the same size
def _regrets(rows: float, most_cells: int) -> Ints:
    """Below two rows, those of one row, which are ln k.

    There the approximation would let a penalty fall as a table grows, and so break the bound.
    """
    if rows < 2:
        return fixed(np.log(np.arange(most_cells + 1).clip(1)))
    approximate = approximate_regret(rows, np.arange(MOST_EXACT_VALUES + 1, most_cells + 1))
    return fixed(np.concatenate([exact_regrets(rows), approximate]))
