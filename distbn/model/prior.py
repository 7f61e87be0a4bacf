"""What is added to counts before they become probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Prior:
    """A Dirichlet prior on each line of a table. With neither part, it is maximum likelihood."""

    ess: float = 0.0
    """Imaginary rows spread evenly over each table, as in BDeu."""
    pseudo_count: float = 0.0
    """Added to every cell."""

    def per_cell(self, cells: int) -> float:
        return self.pseudo_count + self.ess / cells

    def estimate(self, counts: NDArray[np.float64]) -> NDArray[np.float64]:
        """The posterior mean."""
        return as_shares(counts + self.per_cell(counts.size))


DEFAULT_PRIOR = Prior(ess=1.0)
"""Small, but no probability is zero."""
CLASSIFIER_PRIOR = Prior(pseudo_count=0.5)
MAXIMUM_LIKELIHOOD = Prior()


def as_shares(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each line, along the last axis, over its sum. A line of zeros becomes uniform."""
    totals = amounts.sum(axis=-1, keepdims=True)
    uniform = np.full(amounts.shape, 1 / amounts.shape[-1])
    return np.divide(amounts, totals, out=uniform, where=totals > 0)
