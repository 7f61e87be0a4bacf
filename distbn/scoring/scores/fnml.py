"""Factorised normalised maximum likelihood (Silander and others 2008).

It is the log-likelihood, less the regret of each parent configuration's own rows.
"""

import math
from functools import cache

import numpy as np

from distbn.data.table import Table
from distbn.jit import FloatMatrix, Floats, Ints
from distbn.scoring.count_score import CountScore
from distbn.scoring.fixed_point import fixed
from distbn.scoring.formulas import Formula, make_formula
from distbn.scoring.regret import MOST_EXACT_VALUES, approximate_regret, exact_regrets
from distbn.scoring.terms import x_ln_x

MOST_EXACT_ROWS = 1000


class Fnml(CountScore):
    def formula(self, table: Table) -> Formula:
        return make_formula(table, configuration_terms=_configuration_terms)


def _configuration_terms(counts: Floats, states: int) -> Ints:
    return x_ln_x(counts) + (fixed(_regrets(counts, states)) if states > 1 else 0)


def _regrets(counts: Floats, states: int) -> Floats:
    """Between small whole counts, they are interpolated."""
    whole = np.arange(MOST_EXACT_ROWS + 1)
    if states <= MOST_EXACT_VALUES:
        few = np.append(0, _exact_table()[:, states])
    else:
        few = np.append([0, math.log(states)], approximate_regret(whole[2:], states))
    regrets, large = np.interp(counts, whole, few), counts > MOST_EXACT_ROWS
    # Both approximations are too high, so the lower one is the nearer.
    many = counts[large]
    regrets[large] = np.minimum(approximate_regret(many, states), _asymptotic_regret(many, states))
    return regrets


@cache
def _exact_table() -> FloatMatrix:
    return np.array([exact_regrets(count) for count in range(1, MOST_EXACT_ROWS + 1)])


def _asymptotic_regret(counts: Floats, k: int) -> Floats:
    """Szpankowski's expansion, which is best for many rows and few states."""
    ratio = k * math.exp(math.lgamma(k / 2) - math.lgamma((k - 1) / 2)) / 3
    leading = (k - 1) / 2 * np.log(counts / 2) + math.log(math.pi) / 2 - math.lgamma(k / 2)
    last = (3 + k * (k - 2) * (2 * k + 1)) / 36 - ratio**2
    return leading + ratio * np.sqrt(2 / counts) + last / counts
