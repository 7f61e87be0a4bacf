"""BGe (Geiger and Heckerman 2002; Kuipers, Moffa and Heckerman 2014), with bnlearn's prior.

It is the marginal likelihood under a normal-Wishart prior that is centred on the sample's means.
"""

import math

import numpy as np
from scipy.special import gammaln

from distbn.jit import Floats
from distbn.scoring.fixed_point import UNIT, fixed
from distbn.scoring.gaussian_score import GaussianScore
from distbn.scoring.measurements.linear import PARENTS, LinearFormula
from distbn.scoring.measurements.moments import Moments, invertible

MEAN_ROWS = 1
"""What the prior of the means is worth."""
SPARE_DEGREES = 2
"""The Wishart prior's degrees of freedom, beyond the number of variables."""
PRIOR_SQUARES = MEAN_ROWS * (SPARE_DEGREES - 1) / (MEAN_ROWS + 1)


class Bge(GaussianScore):
    """Its prior is in the columns' own units, so those matter."""

    def prior_units(self, moments: Moments) -> Floats:
        return np.ones_like(moments.scales)

    def formula(self, moments: Moments) -> LinearFormula:
        sizes, units, nodes = moments.sizes, self.prior_units(moments), len(moments.scales)
        squares = sizes[:, None, None] * moments.covariances
        # The posterior's matrix gets ones on its diagonal, so that no scale can overflow.
        log_scales = 2 * (np.log(moments.scales) - np.log(units))
        own = np.maximum(squares.diagonal(axis1=1, axis2=2), np.finfo(float).tiny)
        log_diagonals = np.logaddexp(np.log(own) + log_scales, math.log(PRIOR_SQUARES))
        shrink = np.exp((log_scales - log_diagonals) / 2)
        matrices = squares * (shrink[:, :, None] * shrink[:, None, :])
        matrices[:, range(nodes), range(nodes)] = 1
        penalties = round(self._extra_penalty * UNIT) * (PARENTS + 2)
        return LinearFormula(
            matrices=np.array([invertible(each) for each in matrices]),
            log_diagonals=log_diagonals,
            powers=(sizes + SPARE_DEGREES) / 2,
            power_step=1 / 2,
            size_terms=np.array([fixed(_size_terms(size)) for size in sizes]) - penalties,
            most_parents=np.full(len(sizes), nodes),
            marginals=np.zeros(nodes, np.int64),
            offsets=fixed(-sizes[moments.sample_of] * np.log(units)),
        )


class ScaledBge(Bge):
    """Its prior is in standard deviations, so the columns' units play no part."""

    def prior_units(self, moments: Moments) -> Floats:
        return moments.scales


def _size_terms(size: float) -> Floats:
    degrees = SPARE_DEGREES + PARENTS + 1
    constant = math.log(MEAN_ROWS / (size + MEAN_ROWS)) - size * math.log(math.pi)
    prior = (degrees + PARENTS) * math.log(PRIOR_SQUARES)
    return (constant + prior) / 2 + gammaln((size + degrees) / 2) - gammaln(degrees / 2)
