"""The penalised likelihoods of a mixed network. If strict, bnlearn's `bic-cg` and `aic-cg`."""

from distbn.data.table import Table
from distbn.scoring.formulas import bic_penalty
from distbn.scoring.mixed_score import MixedScore
from distbn.scoring.regressions import LEAST_FREEDOM


class Bic(MixedScore):
    def per_parameter(self, table: Table) -> float:
        return bic_penalty(table)


class PooledBic(Bic):
    """Under plain BIC, arcs into a measurement turn round just to save parameters."""

    may_pool, least_freedom = True, LEAST_FREEDOM
    logistic_slope = 1.5  # measured by benchmarks/gaussian.py


class Aic(MixedScore):
    def per_parameter(self, table: Table) -> float:
        return 1
