"""AIC (Akaike 1974): the log-likelihood, less 1 for each parameter."""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, make_formula


class Aic(CountScore):
    resamplings = ("corrected", "bootstrap", "subsample")

    def formula(self, table: Table) -> Formula:
        return make_formula(table, per_parameter=1)
