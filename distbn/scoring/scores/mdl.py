"""Weka's MDL, negated so that higher is better here too.

It adds ½ to every count, also in cells without rows. Those are never visited, so the terms are
shifted to start at zero, and what a configuration without rows costs is part of the penalty.
"""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import STATES, Formula, bic_penalty, make_formula
from distbn.scoring.terms import x_ln_x


class Mdl(CountScore):
    def formula(self, table: Table) -> Formula:
        formula = make_formula(
            table,
            cell_terms=lambda counts: x_ln_x(counts + 1 / 2),
            configuration_terms=lambda counts, states: x_ln_x(counts + states / 2),
            per_parameter=bic_penalty(table),
        )
        halves = x_ln_x(STATES / 2)
        formula.per_configuration[:] += halves - STATES * halves[1]
        return formula
