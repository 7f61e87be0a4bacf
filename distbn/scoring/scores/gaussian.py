"""The penalised likelihoods of a linear Gaussian network: bnlearn's `bic-g` and `aic-g`."""

from distbn.scoring.formulas import bic_penalty
from distbn.scoring.gaussian_score import GaussianScore
from distbn.scoring.measurements.linear import LinearFormula, likelihood_formula
from distbn.scoring.measurements.moments import Moments


class Bic(GaussianScore):
    def formula(self, moments: Moments) -> LinearFormula:
        return likelihood_formula(moments, bic_penalty(self._indexed.table) + self._extra_penalty)


class Aic(GaussianScore):
    def formula(self, moments: Moments) -> LinearFormula:
        return likelihood_formula(moments, 1 + self._extra_penalty)
