"""BDs (Scutari 2016): BDeu with the prior spread only over the configurations that occur."""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, make_formula


class Bds(CountScore):
    uses_ess = True

    def formula(self, table: Table) -> Formula:
        return make_formula(table, prior=self.ess, sparse=True)
