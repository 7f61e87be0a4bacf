"""K2 (Cooper and Herskovits 1992): the marginal likelihood with one pseudo-count a cell."""

import math

import numpy as np

from distbn.data.table import Table
from distbn.jit import Floats, Ints
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula

EXACT_SERIES = 100
"""From here on, the next term of the series is less than 1e-13."""


class K2(CountScore):
    resamplings = ("corrected", "bootstrap", "subsample")

    def formula(self, table: Table) -> Formula:
        return make_formula(
            table,
            cell_terms=lambda counts: _ln_gamma(counts + 1),
            configuration_terms=lambda counts, states: _ln_gamma(counts + states),
        )


def _ln_gamma(values: Floats) -> Ints:
    """By Stirling's series, since SciPy's takes longer to import than a search to run."""
    series = math.log(2 * math.pi) / 2 + (1 / 12 - 1 / 360 / values**2) / values
    logs, small = (values - 0.5) * np.log(values) - values + series, values < EXACT_SERIES
    logs[small] = list(map(math.lgamma, values[small].tolist()))
    return fixed(logs)
