"""K2 (Cooper and Herskovits 1992): the marginal likelihood with one pseudo-count a cell."""

import math

import numpy as np

from distbn.data.table import Table
from distbn.limits import MAX_STATES
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula


class K2(CountScore):
    resamplings = ("corrected", "bootstrap", "subsample")

    def formula(self, table: Table) -> Formula:
        ln_factorial = fixed(np.array([math.lgamma(n + 1) for n in range(table.rows + MAX_STATES)]))
        return make_formula(
            table,
            cell_terms=ln_factorial,
            configuration_terms=lambda states: (
                ln_factorial[states - 1 : states + table.rows] - ln_factorial[states - 1]
            ),
        )
