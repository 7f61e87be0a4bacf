"""The marginal likelihood under Perks's (1947) prior: 1/r in each cell, with r states.

BDeu's pseudo-counts vanish as parents are added, and K2's outweigh the rows of a variable with many
states. This prior is worth `ess` rows in each configuration, however many there are.
"""

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.formulas import Formula, make_formula


class Perks(CountScore):
    uses_ess = True
    resamplings = ("corrected", "bootstrap", "subsample")

    def formula(self, table: Table) -> Formula:
        return make_formula(table, prior=self.ess, whole=True)
