"""A discrete variable with discrete parents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distbn.model.local.parents import Columns, Parents
from distbn.scoring.regressions import Codes, Reals


@dataclass(frozen=True, eq=False)
class ProbabilityTable:
    child: str
    parents: Parents
    probabilities: Reals
    """With an axis for each parent, then one for the child."""

    def log_densities(self, columns: Columns) -> Reals:
        cells = tuple(columns[name] for name in (*self.parents.discrete, self.child))
        return np.log(self.probabilities[cells])

    def sample(self, columns: Columns, rows: int, rng: np.random.Generator) -> NDArray[np.uint8]:
        lines = self.probabilities.reshape(self.parents.configurations, -1)
        return draw_states(lines, self.parents.groups(columns, rows), rng)


def draw_states(lines: Reals, line_of_row: Codes, rng: np.random.Generator) -> NDArray[np.uint8]:
    cumulative = lines.cumsum(axis=-1)
    # Exactly 1 at the end, so that rounding never draws an impossible last state.
    cumulative /= cumulative[:, -1:]
    draws, codes = rng.random(len(line_of_row)), np.zeros(len(line_of_row), np.uint8)
    for bounds in cumulative.T[:-1]:
        codes += draws >= bounds[line_of_row]
    return codes
