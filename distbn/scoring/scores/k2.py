"""K2 (Cooper and Herskovits 1992): the marginal likelihood with one pseudo-count a cell."""

import math

import numpy as np

from distbn.data.table import Table
from distbn.jit import Floats, Ints
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula


class K2(CountScore):
    resamplings = ("corrected", "bootstrap", "subsample")

    def formula(self, table: Table) -> Formula:
        return make_formula(
            table,
            cell_terms=lambda counts: _ln_gamma(counts + 1),
            configuration_terms=lambda counts, states: _ln_gamma(counts + states),
        )


def _ln_gamma(values: Floats) -> Ints:
    """SciPy's takes longer to import than this takes to run."""
    return fixed(np.fromiter(map(math.lgamma, values.tolist()), float))
