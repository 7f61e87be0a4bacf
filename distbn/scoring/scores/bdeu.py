"""BDeu (Buntine 1991): the marginal likelihood under a uniform prior worth `ess` rows."""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, make_formula


class Bdeu(CountScore):
    uses_ess = True

    def formula(self, table: Table) -> Formula:
        return make_formula(table, prior=self.ess)
