"""Which rows a member learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

SUBSAMPLE_SHARE = 0.8


class Resampler(Protocol):
    def draw(self, position: int, rng: np.random.Generator) -> Rows:
        """The rows for the member at `position` in the run."""


@dataclass(frozen=True)
class Bootstrap:
    """As many rows as there are, drawn with replacement."""

    rows: int

    def draw(self, position: int, rng: np.random.Generator) -> Rows:
        return np.sort(rng.integers(self.rows, size=self.rows))


@dataclass(frozen=True)
class Subsample:
    """Most of the rows, none of them twice."""

    rows: int

    def draw(self, position: int, rng: np.random.Generator) -> Rows:
        return np.sort(rng.permutation(self.rows)[: ceil(SUBSAMPLE_SHARE * self.rows)])


@dataclass(frozen=True)
class Blocks:
    """The caller's own samples, as consecutive blocks of rows. Each member gets one."""

    sizes: Sequence[int]

    def draw(self, position: int, rng: np.random.Generator) -> Rows:
        return sum(self.sizes[:position]) + np.arange(self.sizes[position])
