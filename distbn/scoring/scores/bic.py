"""BIC (Schwarz 1978): the log-likelihood, less ½ ln(rows) for each parameter."""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, bic_penalty, make_formula


class Bic(CountScore):
    def formula(self, table: Table) -> Formula:
        return make_formula(table, per_parameter=bic_penalty(table))
