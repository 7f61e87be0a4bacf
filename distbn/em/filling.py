"""The expectation step: fill a table's blanks from a network, a block of rows to a task."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cluster.errors import ClusterError
from cluster.pool import Failure, InProcessPool, WorkerPool
from distbn.data.table import BLANK, Table
from distbn.em.completions import (
    Completions,
    complete,
    elimination_order,
    make_tables,
    most_completions,
)
from distbn.graph.dag import Arc
from distbn.jit import FlagMatrix, Floats, Ints
from distbn.model.inference import complete_table
from distbn.model.inference.buckets import Tables
from distbn.model.local.parents import columns_of
from distbn.model.model import Model
from distbn.search.rng import make_rng

Answer = TypeVar("Answer")

BLOCK_COMPLETIONS = 1 << 15
MOST_FILLED_CELLS = 1 << 27
"""In the completions of a table with large counts, whose rows then get fewer draws."""
MOST_FILLED_NUMBERS = 1 << 24
"""The same, if it has measurements."""


class Filled(NamedTuple):
    table: Table
    """Its `counts` are draws, which together weigh as much as the row that they complete."""
    rows: Ints
    """The row that each completes, ascending."""
    blank: FlagMatrix
    """At [variable, completion], whether the value was drawn."""
    log_likelihood: float
    """Of the observed cells."""


class Drawn(NamedTuple):
    """The completions of a block."""

    codes: NDArray[np.uint8]  # [variable, completion]
    numbers: dict[str, Floats]
    rows: Ints
    draws: Ints
    log_likelihoods: Floats  # by row


Drawing = Callable[[Table, Ints, np.random.SeedSequence], Drawn]
"""From a block, and each of its rows' draws."""


class Filler:
    """The same seeds give the same draws, whatever the pool and the order of the rows."""

    def __init__(self, table: Table, pool: WorkerPool | None = None) -> None:
        self.table, self.pool = distinct_rows(table), pool or InProcessPool()
        self._blocks: dict[int, tuple[Ints, list[slice]]] = {}
        self._orders: dict[tuple[Arc, ...], Ints] = {}

    def draws_for(self, completions: int, most: int, fewest: int = 1) -> int:
        """The draws for each case that give about so many in all. A power of two weighs exactly."""
        return min(max(1 << (completions // self.table.cases).bit_length() >> 1, fewest), most)

    def fill(self, model: Model, draws: int, seed: tuple[int, ...]) -> Filled:
        tables, rows, blanks, logs = zip(*self.map(_as_is, model, draws, seed), strict=True)
        return Filled(_joined(tables), np.concatenate(rows), np.hstack(blanks), sum(logs))

    def map(
        self,
        function: Callable[[Filled], Answer],
        model: Model,
        draws: int,
        seed: tuple[int, ...],
    ) -> Iterator[Answer]:
        """Yield what `function` makes of each filled block, in order. `draws` is for each case."""
        if draws not in self._blocks:
            self._blocks[draws] = _plan_blocks(self.table, draws)
        row_draws, blocks = self._blocks[draws]
        step = _Step(self.table, self._drawing(model, draws), row_draws, blocks, seed, function)
        pool, early, due = self.pool if len(blocks) > 1 else InProcessPool(), {}, 0
        for number, answer in pool.map(_Step.run, step, range(len(blocks))):
            if isinstance(answer, Failure):
                raise ClusterError(f"Could not fill the blanks: {answer.reason}")
            early[number] = answer
            while due in early:
                yield early.pop(due)
                due += 1

    def _drawing(self, model: Model, draws: int) -> Drawing:
        if self.table.numbers:
            return partial(_draw_values, model, draws)
        if model.dag.arcs not in self._orders:
            self._orders = {model.dag.arcs: elimination_order(model)}
        return partial(_draw_states, make_tables(model, self._orders[model.dag.arcs]))


@dataclass(frozen=True)
class _Step:
    """All that a task needs besides the number of its block."""

    table: Table
    draw: Drawing
    draws: Ints
    blocks: list[slice]
    seed: tuple[int, ...]
    function: Callable[[Filled], Any]

    def run(self, number: int) -> Any:
        rows = np.arange(self.blocks[number].start, self.blocks[number].stop)
        block, draws = self.table.take(rows), self.draws[rows]
        drawn = self.draw(block, draws, np.random.SeedSequence([*self.seed, number]))
        copies = replace(block, case_weights=block.weights / draws).take(drawn.rows)
        filled = replace(copies, codes=drawn.codes, counts=drawn.draws, numbers=drawn.numbers)
        log_likelihood = float((block.weights * drawn.log_likelihoods).sum())
        blank = copies.codes == BLANK
        return self.function(Filled(filled, rows[drawn.rows], blank, log_likelihood))


def _draw_states(tables: Tables, block: Table, draws: Ints, seed: np.random.SeedSequence) -> Drawn:
    codes = block.codes.T.copy()
    intervened = np.zeros(codes.shape, bool) if block.intervened is None else block.intervened.T
    tables = Tables._make(map(np.array, tables))  # Ray's arrays are read-only
    found = complete(tables, codes, np.ascontiguousarray(intervened), draws, make_rng(seed))
    counts, log_likelihoods = _reweigh(found, draws)
    kept = counts > 0
    return Drawn(found.codes[kept].T, {}, found.rows[kept], counts[kept], log_likelihoods)


def _draw_values(
    model: Model, at_once: int, block: Table, draws: Ints, seed: np.random.SeedSequence
) -> Drawn:
    """For a table with measurements. A row with a count is drawn for several times over."""
    incomplete = (block.codes == BLANK).any(axis=0)
    times = np.where(incomplete, draws // at_once, 0)
    asked = np.repeat(np.arange(block.rows), times)
    rows = np.repeat(np.arange(block.rows), np.maximum(times * at_once, 1))
    copies, logs = block.take(rows), np.zeros(block.rows)
    values = np.array(list(columns_of(copies).values()), float)
    if len(asked):
        found = complete_table(model, block.take(asked), at_once, int(seed.generate_state(1)[0]))
        values[:, incomplete[rows]] = found.values.reshape(-1, len(values)).T
        logs += np.bincount(asked, found.log_likelihoods / times[asked], block.rows)
    if len(whole := np.flatnonzero(~incomplete)):
        logs[whole] = complete_table(model, block.take(whole), 0, 0).log_likelihoods
    numbers = {name: values[block.names.index(name)] for name in block.numbers}
    codes = np.where(block.arity[:, None] > 0, values, 0).astype(np.uint8)
    return Drawn(codes, numbers, rows, np.where(incomplete, 1, draws)[rows], logs)


def distinct_rows(table: Table) -> Table:
    """Sorted, and each once. A row of nothing but blanks says nothing, and is left out."""
    marks = [] if table.intervened is None else [np.packbits(table.intervened, axis=0)]
    keys = np.concatenate([table.codes, *marks, *map(_ranks, table.numbers.values())]).T.copy()
    _, firsts, group = np.unique(
        keys.view(f"V{keys.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    counts = np.bincount(group, table.row_counts).astype(np.int64)
    weights = np.bincount(group, table.weights) / counts
    distinct = replace(table.take(firsts), counts=counts, case_weights=weights)
    informative = distinct.codes.min(axis=0) != BLANK
    return distinct.take(np.flatnonzero(informative)) if informative.any() else distinct


def _plan_blocks(table: Table, draws_per_case: int) -> tuple[Ints, list[slice]]:
    """Each row's draws, and blocks with about the same number of completions."""
    if table.numbers:
        draws, ends = _draws_of_values(table, draws_per_case)
    else:
        draws, ends = _draws_of_states(table, draws_per_case)
    size = min(BLOCK_COMPLETIONS, 2048 * draws_per_case)
    starts = np.flatnonzero(np.diff(ends // size, prepend=-1)).tolist()
    return draws, [slice(*ends) for ends in pairwise([*starts, table.rows])]


def _draws_of_states(table: Table, draws_per_case: int) -> tuple[Ints, Ints]:
    """Each row's draws, and the most completions up to its end."""
    draws = table.row_counts * draws_per_case
    allowed = max(MOST_FILLED_CELLS // len(table.variables), 2 * draws_per_case * table.rows)
    while (ends := most_completions(table.arity, table.codes.T, draws).cumsum())[-1] > allowed:
        draws = np.minimum(draws, draws.max() // 2)
    return draws, ends


def _draws_of_values(table: Table, draws_per_case: int) -> tuple[Ints, Ints]:
    """Every draw is a completion of its own, but for those of a row without blanks."""
    cases, incomplete = table.row_counts, (table.codes == BLANK).any(axis=0)
    allowed = max(MOST_FILLED_NUMBERS // len(table.variables), 2 * draws_per_case * table.rows)
    while (ends := np.where(incomplete, cases * draws_per_case, 1).cumsum())[-1] > allowed:
        cases = np.minimum(cases, cases.max() // 2)
    return cases * draws_per_case, ends


def _ranks(values: Floats) -> NDArray[np.uint8]:
    """As four lines of bytes, which sort as the values do in any unit."""
    ranks = np.unique(values, return_inverse=True)[1].astype(">u4")
    return ranks.view(np.uint8).reshape(-1, 4).T


def _reweigh(found: Completions, draws: Ints) -> tuple[Ints, Floats]:
    """Importance sampling, for rows that mini-buckets drew. It leaves the others as they are.

    Returns each completion's draws, and each row's log-likelihood.
    """
    starts = np.searchsorted(found.rows, np.arange(len(draws)))
    peaks = np.maximum.reduceat(found.log_weights, starts)
    weights = found.draws * np.exp((found.log_weights - peaks[found.rows]).round(6))
    means = np.add.reduceat(weights, starts) / draws
    shifts = (weights / means[found.rows] - found.draws).cumsum().round().astype(np.int64)
    return found.draws + np.diff(shifts, prepend=0), peaks + np.log(means)


def _as_is(filled: Filled) -> Filled:
    return filled


def _joined(tables: tuple[Table, ...]) -> Table:
    fields = ("codes", "counts", "case_weights", "intervened")
    parts = {name: [getattr(each, name) for each in tables] for name in fields}
    arrays = {name: np.concatenate(part, -1) for name, part in parts.items() if part[0] is not None}
    numbers = {
        name: np.concatenate([each.numbers[name] for each in tables]) for name in tables[0].numbers
    }
    return Table(tables[0].variables, numbers=numbers, **arrays)
