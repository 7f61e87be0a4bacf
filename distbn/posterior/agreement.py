"""How far independent ladders agree, which decides when a run stops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.jit import FloatMatrix, Floats, Ints
from distbn.posterior.records import Estimate

ERRORS_IN_TOLERANCE = 3
"""Ladders can agree by luck, so every standard error must also fit so often into the tolerance."""
UNDECIDED = 0.05
"""An arc nearer than this to 0 or 1 varies too seldom to have an effective sample size."""


class Agreement(NamedTuple):
    arcs: Ints
    means: FloatMatrix  # [ladder, arc]
    errors: Floats  # standard errors of the ladders' mean
    sweeps: int  # of all ladders, after their burn-in

    @property
    def gaps(self) -> Floats:
        return np.ptp(self.means, axis=0)

    @property
    def effective_sizes(self) -> Floats:
        """How many independent graphs would be as precise, or NaN for an arc that is decided."""
        means = self.means.mean(axis=0)
        undecided = (means >= UNDECIDED) & (means <= 1 - UNDECIDED)
        variances = means * (1 - means)
        sizes = np.full(len(means), np.nan)
        floor = variances / self.sweeps
        return np.divide(variances, np.maximum(self.errors**2, floor), out=sizes, where=undecided)

    @property
    def tolerance_met(self) -> float:
        """The smallest one."""
        return float(np.maximum(self.gaps, ERRORS_IN_TOLERANCE * self.errors).max(initial=0))


def compare(estimates: Sequence[Estimate]) -> Agreement:
    """An error comes from the batches within ladders or, if that is more, from between them."""
    arcs, ladders = np.unique(np.concatenate([each.arcs for each in estimates])), len(estimates)
    means, variances = np.zeros((2, ladders, len(arcs)))
    for ladder, estimate in enumerate(estimates):
        places = np.searchsorted(arcs, estimate.arcs)
        means[ladder, places], variances[ladder, places] = estimate.means, estimate.variances
    variance = np.maximum(variances.mean(axis=0), means.var(axis=0, ddof=1))
    sweeps = sum(each.sweeps for each in estimates)
    return Agreement(arcs, means, np.sqrt(variance / ladders), sweeps)
