"""Running the filter: once where it is exact, and otherwise in independent populations."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.model.inference.mixed.kernels import Batch, fill_rows, weigh_rows
from distbn.model.inference.mixed.packing import Packed
from distbn.model.inference.mixed.particles import Effort, Particles, make_particles
from distbn.model.inference.mixed.plan import Layout, Plan, make_plan
from distbn.model.inference.mixture import Mixtures
from distbn.model.inference.threads import in_threads
from distbn.scoring.regressions import Reals

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]


class Budget(NamedTuple):
    exact: int
    """The most configurations that are weighed exactly."""
    populations: int
    sizes: tuple[int, ...]
    """Of each population. The next is tried while an error is above `good` times its scale."""
    good: float


FOR_ONE = Budget(65_536, 32, (1_024, 8_192), 0.004)
FOR_ROWS = Budget(4_096, 8, (64, 1_024), 0.02)
FOR_ROUGH_ROWS = Budget(4_096, 4, (16, 128, 2_048), 0.1)
FOR_DRAWS = Budget(1_024, 4, (64, 256), 0.2)
BLOCK_ROWS = 4_096
_LINES = 1 << 19


class Figures(NamedTuple):
    """What is wanted of the targets."""

    size: int
    of: Callable[[Mixtures, Positions], Reals]
    """At [mixture, figure], given the row of each mixture."""
    scales: Callable[[Reals], Reals | float]


class Solved(NamedTuple):
    figures: Reals
    """At [row, figure]. NaN where the evidence is impossible."""
    errors: Reals
    read: Mask
    """At [row, variable], whether it bears on the answer."""
    mixtures: Mixtures
    """Those that were found last. With one row, its own."""


class Solver:
    """For each row, or for each draw of the parameters with a single row."""

    def __init__(self, packed: Packed, rows: Reals, targets: Sequence[str], seed: int) -> None:
        self._packed, self._rows, self._seed = packed, np.ascontiguousarray(rows), seed
        self._targets = np.array([packed.place[name] for name in targets])
        self._count = max(len(rows), len(packed.parameters))

    def solve(self, wanted: Figures, budget: Budget) -> Solved:
        figures, errors = np.zeros((2, self._count, wanted.size))
        read, last = np.zeros((self._count, len(self._packed.names)), np.bool_), list[Mixtures]()

        def solve_block(pending: Positions) -> None:
            rounds = [(Effort(budget.exact, 1), 1)]
            rounds += [(Effort(2 * size, size), budget.populations) for size in budget.sizes]
            for effort, populations in rounds:
                again = [pending[:0]]
                for rows, found in self._weigh(pending, effort, populations):
                    figures[rows], errors[rows], mixtures = _pool(found, rows, wanted, effort.size)
                    read[rows], last[:] = found.read[::populations], [mixtures]
                    is_good = (errors[rows] <= budget.good * wanted.scales(figures[rows])).all(1)
                    again.append(
                        rows[found.sampled[::populations] & ~(is_good & (populations > 1))]
                    )
                pending = np.concatenate(again)

        blocks = np.split(np.arange(self._count), range(BLOCK_ROWS, self._count, BLOCK_ROWS))
        in_threads(solve_block, blocks, f"{self._count:,} rows")
        return Solved(figures, np.nan_to_num(errors), read, last[0])

    def _weigh(
        self, rows: Positions, effort: Effort, populations: int
    ) -> Iterator[tuple[Positions, "_Weighed"]]:
        """Some of the rows at a time, each with all its populations."""
        work = _workspace(self._packed.layout, self._targets, effort)
        most = len(work[2].groups)
        lines = np.empty((max(_LINES, most * (populations + 1)), 1 + 2 * len(self._targets)))
        # Rows share their random numbers, so that no answer depends on a row's place. Draws must
        # not, or one error would shift their whole interval.
        shape = len(self._packed.parameters), populations
        seeds = np.random.default_rng([self._seed, effort.size]).bit_generator.random_raw(shape)
        # A single population may stop at any row. Several must end together.
        size = len(rows) if populations == 1 else len(lines) // (most * populations)
        while len(rows):
            items = rows[:size].repeat(populations)
            counts, sampled = np.zeros(len(items), np.int64), np.zeros(len(items), np.bool_)
            read = np.zeros((len(items), len(self._packed.names)), np.bool_)
            values, parameters = (
                each[items] if len(each) > 1 else each
                for each in (self._rows, self._packed.parameters)
            )
            own_seeds = seeds[rows[:size]] if len(seeds) > 1 else seeds
            batch = Batch(values, self._packed.outside[None], parameters, own_seeds.ravel())
            done = weigh_rows(*work, effort, batch, self._targets, lines, counts, sampled, read)
            owners = np.arange(done).repeat(counts[:done])
            found = _Weighed(
                owners, *self._columns(lines[: len(owners)]), sampled[:done], read[:done]
            )
            yield rows[: done // populations], found
            rows = rows[done // populations :]

    def _columns(self, lines: Reals) -> tuple[Reals, Reals, Reals]:
        """The log weights, the means or the cells of the joint distribution, and the deviations."""
        arity = self._packed.layout.arity[self._targets].clip(1)
        return lines[:, 0], lines[:, 1::2] @ (arity.prod() // arity.cumprod()), lines[:, 2]


class _Weighed(NamedTuple):
    """The particles of some populations."""

    owners: Positions
    logs: Reals
    means: Reals
    deviations: Reals
    sampled: Mask
    read: Mask

    def mixtures(self, together: int) -> tuple[Mixtures, Reals]:
        """One for so many populations, and the log of its weight."""
        kept, number = self.logs > -math.inf, len(self.sampled) // together
        owners, logs = self.owners[kept] // together, self.logs[kept]
        peaks = np.full(number, -math.inf)
        np.maximum.at(peaks, owners, logs)
        weights = np.exp(logs - peaks[owners])
        totals = np.bincount(owners, weights, number)
        parts = weights / totals[owners], self.means[kept], self.deviations[kept]
        with np.errstate(divide="ignore"):
            return Mixtures(number, owners, *parts), peaks + np.log(totals)


def _pool(
    found: _Weighed, rows: Positions, wanted: Figures, size: int
) -> tuple[Reals, Reals, Mixtures]:
    """The rows' figures, and their standard errors from the spread of the populations."""
    populations = len(found.sampled) // len(rows)
    mixtures, log_totals = found.mixtures(populations)
    figures = np.where(log_totals[:, None] > -math.inf, wanted.of(mixtures, rows), np.nan)
    if populations == 1:
        return figures, np.zeros(figures.shape), mixtures
    apart, own_totals = found.mixtures(1)
    own = wanted.of(apart, rows.repeat(populations)).reshape(len(rows), populations, -1)
    with np.errstate(invalid="ignore"):
        shares = np.exp(own_totals.reshape(len(rows), -1, 1) - log_totals[:, None, None])
    # The jackknife's: leaving a population out moves a figure by this much.
    moves = shares / (1 - shares).clip(0.5) * (own - figures[:, None])
    variances = (moves**2).sum(axis=1) * (populations - 1) / populations
    # As for tables: a few particles may be missing, and more if the populations' totals disagree.
    concentration = (shares**2).sum(axis=1)
    doubts = np.hypot(concentration / size, (1 - 1 / concentration / populations) ** 2)
    return figures, np.sqrt(variances + (doubts * wanted.scales(figures)) ** 2), mixtures


class Filled(NamedTuple):
    values: Reals
    """At [row, draw, variable], a state's code or a number. NaN stays in an impossible row."""
    log_likelihoods: Reals
    """Of each row's observed values."""
    exact: Mask


def fill(
    packed: Packed,
    wanted: Sequence[str],
    rows: Reals,
    is_set: Mask,
    draws: int,
    effort: Effort,
    seed: int | Sequence[int],
) -> Filled:
    """Each row has its own random numbers, so that equal rows get different draws."""
    rows, places = (
        np.ascontiguousarray(rows),
        np.array([packed.place[name] for name in wanted], int),
    )
    is_set = np.ascontiguousarray(np.broadcast_to(is_set, rows.shape)).copy()
    values, logs = rows[:, None].repeat(draws, axis=1), np.zeros(len(rows))
    sampled = np.zeros(len(rows), np.bool_)
    seeds = np.random.default_rng(seed).bit_generator.random_raw(len(rows))

    def fill_block(part: slice) -> None:
        batch = Batch(rows[part], is_set[part], packed.parameters, seeds[part])
        work, copies = (
            _workspace(packed.layout, places, effort),
            values[part].reshape(-1, rows.shape[1]),
        )
        fill_rows(*work, effort, batch, copies, logs[part], sampled[part])

    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(rows), BLOCK_ROWS)]
    in_threads(fill_block, blocks, f"{len(rows):,} rows")
    impossible = ~(logs > -math.inf)
    values[impossible], logs[impossible] = rows[impossible, None], -math.inf
    return Filled(values, logs, ~sampled)


def _workspace(layout: Layout, wanted: Positions, effort: Effort) -> tuple[Layout, Plan, Particles]:
    plan = make_plan(np.isin(np.arange(len(layout.arity)), wanted))
    return layout, plan, make_particles(layout.arity, effort)
