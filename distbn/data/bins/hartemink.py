"""Hartemink's information-preserving bins (2001).

Each measurement starts in many narrow bins. Column after column, the two neighbouring bins are
joined whose joining loses the least mutual information with all other columns.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from distbn.data.numbers import Numbers
from distbn.data.table import BLANK
from distbn.errors import InputError

MOST_CELLS = 25_000_000
"""In the counts of each narrow bin against every bin and state of the table."""


def narrow_bins(cases: float, measurements: int, other_states: int, bins: int) -> int:
    """How many bins to start from: as bnlearn does, but fewer on a very wide table."""
    usual = 50 if cases > 500 else 20 if cases > 100 else 10 if cases > 50 else 5
    for start in range(max(usual, min(2 * bins, 200)), bins, -1):
        if start * measurements * (start * measurements + other_states) <= MOST_CELLS:
            return start
    raise InputError(
        f"{measurements:,} columns of measurements are too many for --binning hartemink. "
        "Choose some --columns, or use --binning quantile."
    )


def kept_edges(
    codes: Sequence[NDArray[np.uint8]],
    sizes: Sequence[int],
    wanted: Mapping[int, int],
    weights: Numbers | None,
) -> dict[int, list[int]]:
    """For each column in `wanted`, which of its edges remain once it has just so many bins.

    A column has codes below its size, or BLANK. A pair is compared on the rows that have both.
    """
    order = [*wanted, *(place for place in range(len(codes)) if place not in wanted)]
    starts = np.cumsum([0, *(sizes[place] for place in order)])
    counts = _pair_counts([codes[place] for place in order], starts, len(wanted), weights)
    owners = np.repeat(np.arange(len(order)), np.diff(starts))
    alive = np.ones(starts[-1], bool)
    for step in range(max(sizes[place] for place in wanted)):
        for column, place in enumerate(wanted):
            if sizes[place] - step <= wanted[place]:
                continue
            own, others = alive & (owners == column), alive & (owners != column)
            bins = np.flatnonzero(own)
            losses = _losses(counts[np.ix_(bins, np.flatnonzero(others))], owners[others])
            first = int(np.argmax(losses <= losses.min() + 1e-9))
            low, high = bins[first : first + 2]
            counts[low] += counts[high]
            counts[:, low] += counts[:, high]
            alive[high] = False
    return {
        place: np.flatnonzero(alive[starts[column] + 1 : starts[column + 1]]).tolist()
        for column, place in enumerate(wanted)
    }


def _pair_counts(
    codes: Sequence[NDArray[np.uint8]],
    starts: NDArray[np.intp],
    binned: int,
    weights: Numbers | None,
) -> Numbers:
    """A row for each bin of the first `binned` columns, against every column's bins and states."""
    counts, sizes = np.zeros((starts[binned], starts[-1])), np.diff(starts)
    for first, second in combinations(range(len(codes)), 2):
        if first >= binned:
            break
        both = (codes[first] != BLANK) & (codes[second] != BLANK)
        cells = codes[first][both] * sizes[second] + codes[second][both]
        block = np.bincount(
            cells, None if weights is None else weights[both], sizes[first] * sizes[second]
        ).reshape(sizes[first], sizes[second])
        rows, columns = slice(*starts[first : first + 2]), slice(*starts[second : second + 2])
        counts[rows, columns] = block
        if second < binned:
            counts[columns, rows] = block.T
    return counts


def _losses(counts: Numbers, owners: NDArray[np.intp]) -> Numbers:
    """The information that joining each bin to the next would lose, in nats over all rows."""
    totals = np.add.reduceat(counts, np.flatnonzero(np.diff(owners, prepend=-1)), axis=1)
    return _joining(counts) - _joining(totals)


def _joining(counts: Numbers) -> Numbers:
    apart = _entropy_terms(counts)
    return apart[:-1] + apart[1:] - _entropy_terms(counts[:-1] + counts[1:])


def _entropy_terms(counts: Numbers) -> Numbers:
    return (counts * np.log(np.where(counts > 0, counts, 1))).sum(axis=1)
