"""Which rows a member learns from. A row may stand for several cases, and cases are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

SUBSAMPLE_SHARE = 0.8
MOST_LISTED_CASES = 100_000
"""Up to this many, counted cases are drawn just as the rows of the expanded table would be."""


class Sample(NamedTuple):
    rows: Ints
    counts: Ints | None = None
    """In place of the rows' own."""


class Resampler(Protocol):
    def draw(self, position: int, rng: np.random.Generator) -> Sample:
        """For the member at `position` in the run."""


@dataclass(frozen=True)
class Bootstrap:
    """As many rows as there are, drawn with replacement."""

    rows: int

    def draw(self, position: int, rng: np.random.Generator) -> Sample:
        return Sample(np.sort(rng.integers(self.rows, size=self.rows)))

    def draw_counts(self, counts: Ints, rng: np.random.Generator) -> Ints:
        return rng.multinomial(self.rows, counts / self.rows)


@dataclass(frozen=True)
class Subsample:
    """Most of the rows, none of them twice."""

    rows: int

    def draw(self, position: int, rng: np.random.Generator) -> Sample:
        return Sample(np.sort(rng.permutation(self.rows)[: ceil(SUBSAMPLE_SHARE * self.rows)]))

    def draw_counts(self, counts: Ints, rng: np.random.Generator) -> Ints:
        return rng.binomial(counts, SUBSAMPLE_SHARE)


@dataclass(frozen=True)
class Counted:
    """Resamples the cases of a frequency table, in a time that does not grow with their number."""

    cases: Bootstrap | Subsample
    counts: Ints

    def draw(self, position: int, rng: np.random.Generator) -> Sample:
        rows = np.arange(len(self.counts))
        if self.cases.rows > MOST_LISTED_CASES:
            return Sample(rows, self.cases.draw_counts(self.counts, rng))
        drawn = np.repeat(rows, self.counts)[self.cases.draw(position, rng).rows]
        return Sample(rows, np.bincount(drawn, minlength=len(rows)))


@dataclass(frozen=True)
class Blocks:
    """The caller's own samples, as consecutive blocks of rows. Each member gets one."""

    sizes: Sequence[int]

    def draw(self, position: int, rng: np.random.Generator) -> Sample:
        return Sample(sum(self.sizes[:position]) + np.arange(self.sizes[position]))
