"""Extended BIC (Foygel and Drton 2010): BIC, less 4γ ln(variables) for each arc."""

import math

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, bic_penalty, make_formula

GAMMA = 0.5  # bnlearn's default


class ExtendedBic(CountScore):
    def formula(self, table: Table) -> Formula:
        variables = max((table.arity > 1).sum(), 1)  # a constant column offers no arc to choose
        per_parent = 4 * GAMMA * math.log(variables)
        return make_formula(table, per_parameter=bic_penalty(table), per_parent=per_parent)
