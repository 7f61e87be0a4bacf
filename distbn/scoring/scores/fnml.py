"""Factorised normalised maximum likelihood (Silander and others 2008).

It is the log-likelihood, less the regret of each parent configuration's own rows.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula, x_ln_x
from distbn.scoring.regret import MOST_EXACT_VALUES, approximate_regret, exact_regrets

MOST_EXACT_ROWS = 1000


class Fnml(CountScore):
    def formula(self, table: Table) -> Formula:
        terms = x_ln_x(np.arange(table.rows + 1))
        return make_formula(
            table, configuration_terms=lambda states: terms + fixed(_regrets(table.rows, states))
        )


def _regrets(rows: int, states: int) -> NDArray[np.float64]:
    """For each count from 0 to `rows`."""
    if states == 1:
        return np.zeros(rows + 1)
    counts = np.arange(2, rows + 1)
    regrets = np.concatenate([[0, math.log(states)], approximate_regret(counts, states)])
    if states <= MOST_EXACT_VALUES:
        regrets[1 : MOST_EXACT_ROWS + 1] = _exact_table()[:rows, states]
    # Both approximations are too high, so the lower one is the nearer.
    many = regrets[MOST_EXACT_ROWS + 1 :]
    np.minimum(many, _asymptotic_regret(counts[MOST_EXACT_ROWS - 1 :], states), out=many)
    return regrets


@cache
def _exact_table() -> NDArray[np.float64]:
    return np.array([exact_regrets(count) for count in range(1, MOST_EXACT_ROWS + 1)])


def _asymptotic_regret(counts: NDArray[np.int64], k: int) -> NDArray[np.float64]:
    """Szpankowski's expansion, which is best for many rows and few states."""
    ratio = k * math.exp(math.lgamma(k / 2) - math.lgamma((k - 1) / 2)) / 3
    leading = (k - 1) / 2 * np.log(counts / 2) + math.log(math.pi) / 2 - math.lgamma(k / 2)
    last = (3 + k * (k - 2) * (2 * k + 1)) / 36 - ratio**2
    return leading + ratio * np.sqrt(2 / counts) + last / counts
