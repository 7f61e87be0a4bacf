"""Weka's MDL, negated so that higher is better here too.

It adds ½ to every count, also in cells without rows. Those are never visited, so the terms are
shifted to start at zero, and what a configuration without rows costs is part of the penalty.
"""

import math

import numpy as np

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import STATES, Formula, make_formula, x_ln_x


class Mdl(CountScore):
    def formula(self, table: Table) -> Formula:
        halves = x_ln_x(np.arange(2 * table.rows + len(STATES)) / 2)  # at 0, ½, 1...
        formula = make_formula(
            table,
            cell_terms=halves[1::2] - halves[1],
            configuration_terms=lambda states: halves[states::2][: table.rows + 1] - halves[states],
            per_parameter=math.log(table.rows) / 2,
        )
        formula.per_configuration[:] += halves[STATES] - STATES * halves[1]
        return formula
