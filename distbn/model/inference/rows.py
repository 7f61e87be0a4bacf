"""Answers for many rows, each with its own blanks.

A kernel prunes, orders and solves each row on its own, so no answer depends on another row. The
few rows that are too large for it become questions of their own.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import BLANK
from distbn.model.inference.mixture import Summary
from distbn.model.inference.question import (
    Answer,
    Given,
    Question,
    Span,
    discrete_part,
    joint_shape,
    relevant_tables,
)
from distbn.model.inference.threads import in_threads
from distbn.model.model import Model, Probabilities

if TYPE_CHECKING:
    from distbn.model.inference.buckets import RowCodes, States

Evidence = Mapping[str, NDArray[Any]]
"""For some variables, the state in each row, or -1 or BLANK where it is unobserved. For a
measurement, its number or NaN."""
Rows = NDArray[Any]
"""As `[row, variable]`, in name order: codes with BLANK, or beside measurements floats with NaN."""
Mask = NDArray[np.bool_]

ROW_CELLS = 1 << 18
"""In the messages of one row. With more, a search for a better order is worth its time."""
BLOCK_CELLS = 1 << 18
"""Rows times variables in one task."""
LARGE_AT_ONCE = 8
"""Each large row may take hundreds of megabytes."""


class RowAnswers(NamedTuple):
    probabilities: Probabilities
    """As `[row, *states]`. NaN if the evidence that bears on the targets is impossible.

    A measurement has its mean and deviation instead, on the original scale."""
    errors: Probabilities
    read: Mask
    """At `[row, variable]`, whether an observed value can bear on the answer."""


class Completions(NamedTuple):
    codes: Rows
    """As `[row, draw, variable]`. A row whose values are impossible together keeps its blanks."""
    exact: Mask


def infer_rows(
    model: Model, targets: Sequence[str], rows: Rows, seed: int = 0, roughly: bool = False
) -> RowAnswers:
    """The columns of the targets are blank. A measurement must be the only target.

    `roughly` samples less, where measurements leave no formula.
    """
    if not model.regressions:
        return _infer_from_tables(model, targets, rows, seed)
    if discrete := discrete_part(model, targets, known_in(model, rows)):
        columns, read = np.isin(model.dag.nodes, discrete.dag.nodes), np.zeros(rows.shape, np.bool_)
        codes = np.nan_to_num(rows[:, columns], nan=BLANK).astype(np.uint8, order="C")
        answers = _infer_from_tables(discrete, targets, codes, seed)
        read[:, columns] = answers.read
        return answers._replace(read=read)
    from distbn.model.inference.mixed.questions import described, probabilities, solve_rows

    shape: tuple[int, ...]
    if (first := model.variables[targets[0]]).gaussian:
        wanted, shape = described(Summary(first.transform)), (2,)
    else:
        wanted, shape = probabilities(model, targets), joint_shape(model, targets)
    figures, errors, read, _ = solve_rows(model, targets, rows, wanted, seed, roughly)
    return RowAnswers(figures.reshape(-1, *shape), errors.reshape(-1, *shape), read)


def complete_rows(
    model: Model,
    wanted: Sequence[str],
    rows: Rows,
    draws: int | None = None,
    seed: int = 0,
    likelihoods: Mapping[str, Probabilities] | None = None,
) -> Completions:
    """Fill the blanks of the wanted variables with their likeliest joint states, or with draws.

    Beside the likeliest states, a measurement gets its mean. `likelihoods` bear on every blank of
    their variable. A row's draws depend on the seed and on its number, so that equal rows get
    different ones.
    """
    if not model.regressions:
        weighed = {name: model.tables[name] * each for name, each in (likelihoods or {}).items()}
        model = replace(model, tables={**model.tables, **weighed})
        return _complete_from_tables(model, wanted, rows, draws, seed)
    from distbn.model.inference.mixed.questions import fill_rows

    values, _, exact = fill_rows(model, wanted, rows, draws, seed, vague=likelihoods)
    return Completions(np.where(np.isin(model.dag.nodes, wanted), values, rows[:, None]), exact)


def blank_of(rows: Rows) -> float:
    return BLANK if rows.dtype == np.uint8 else math.nan


def blanks_in(rows: Rows) -> Mask:
    return rows == BLANK if rows.dtype == np.uint8 else np.isnan(rows)


def known_in(model: Model, rows: Rows) -> Given:
    """Evidence on which all depends that any row's answer does: vague where only some have it."""
    blank, vague = blanks_in(rows), Span(-math.inf, math.inf)
    columns = zip(model.dag.nodes, np.count_nonzero(blank, axis=0).tolist(), strict=True)
    return {name: vague if count else 0 for name, count in columns if count < len(rows)}


def _infer_from_tables(
    model: Model, targets: Sequence[str], rows: RowCodes, seed: int
) -> RowAnswers:
    from distbn.model.inference.kernels import weigh_rows
    from distbn.model.inference.large import Solver

    shape, workspace = joint_shape(model, targets), _Workspace(model, targets)
    logs = np.zeros((len(rows), math.prod(shape)))
    read, solved = np.zeros(rows.shape, np.bool_), np.zeros(len(rows), np.bool_)
    places = np.array([model.dag.nodes.index(name) for name in targets])

    def solve_block(part: slice) -> None:
        weigh_rows(*workspace.make(), rows[part], places, logs[part], read[part], solved[part])

    def solve_large(row: States) -> Answer:
        unknown = [name for name in targets if model.arity(name) > 1]
        return Solver(model, _question(model, targets, row).factors(), unknown).joint(seed)

    in_threads(solve_block, _blocks(*rows.shape), f"{len(rows):,} rows")
    probabilities, errors = Answer.from_logs(logs)
    if not solved.all():
        distinct, inverse = np.unique(rows[~solved], axis=0, return_inverse=True)
        answers = np.array(_for_large_rows(solve_large, list(distinct)))
        probabilities[~solved], errors[~solved] = answers[inverse].swapaxes(0, 1)
    return RowAnswers(probabilities.reshape(-1, *shape), errors.reshape(-1, *shape), read)


def _complete_from_tables(
    model: Model, wanted: Sequence[str], rows: RowCodes, draws: int | None, seed: int
) -> Completions:
    from distbn.model.inference.kernels import fill_rows

    workspace, copies, width = _Workspace(model, wanted), draws or 1, rows.shape[1]
    filled = np.zeros((len(rows), copies, width), np.uint8)
    logs, exact = np.zeros((len(rows), copies)), np.zeros(len(rows), np.bool_)

    def fill_block(part: slice) -> None:
        codes = filled[part].reshape(-1, width)
        stream = np.random.Generator(np.random.PCG64(seed).advance(part.start * copies * width))
        uniforms = stream.random(codes.shape) if draws else np.full(codes.shape, np.nan)
        fill_rows(*workspace.make(), rows[part], uniforms, codes, logs[part].ravel(), exact[part])

    def fill_large(row: int) -> None:
        filled[row], exact[row] = _complete_large(model, wanted, rows[row], draws, [seed, row])

    in_threads(fill_block, _blocks(len(rows), copies * width), f"{len(rows):,} rows")
    _for_large_rows(fill_large, np.flatnonzero(~exact).tolist())
    possible = (logs > -math.inf)[..., None]
    return Completions(np.where(possible & workspace.wanted, filled, rows[:, None]), exact)


def posterior(model: Model, targets: Sequence[str], evidence: Evidence) -> Probabilities:
    """The probabilities of `infer_rows`, for evidence by name. That of the targets is ignored."""
    return infer_rows(model, targets, row_codes(model, evidence, targets)).probabilities


def row_values(model: Model, evidence: Evidence, hidden: Sequence[str] = ()) -> Probabilities:
    """As `[row, variable]`, with NaN for all that is unobserved or hidden."""
    columns = np.full((len(model.dag.nodes), len(next(iter(evidence.values())))), np.nan)
    for name, column in zip(model.dag.nodes, columns, strict=True):
        if name in evidence and name not in hidden:
            column[:] = evidence[name]
            if not model.variables[name].gaussian:
                column[(column < 0) | (column == BLANK)] = np.nan
    return columns.T.copy()


def row_codes(model: Model, evidence: Evidence, hidden: Sequence[str] = ()) -> Rows:
    """Blank in all that is unobserved or hidden."""
    if model.regressions:
        return row_values(model, evidence, hidden)
    columns = np.full((len(model.dag.nodes), len(next(iter(evidence.values())))), BLANK, np.uint8)
    for name, column in zip(model.dag.nodes, columns, strict=True):
        if name in evidence and name not in hidden:
            np.copyto(column, evidence[name], "unsafe", where=evidence[name] >= 0)
    return columns.T.copy()


class _Workspace:
    """Makes the arrays that a kernel works in. Each task needs its own."""

    def __init__(self, model: Model, wanted: Sequence[str]) -> None:
        from distbn.model.inference.buckets import network_tables

        self.model, self.tables, chosen = model, network_tables(model), set(wanted)
        self.wanted = np.array([name in chosen for name in model.dag.nodes])

    def make(self) -> tuple[Any, Any, Any, Any, States]:
        from distbn.model.inference.buckets import in_order, make_buckets
        from distbn.model.inference.relevance import make_relevance
        from distbn.model.inference.triangulation import make_graph

        tables, variables = in_order(self.tables, self.tables.order), len(self.wanted)
        return (
            tables,
            make_buckets(tables, ROW_CELLS, ROW_CELLS),
            make_graph(variables),
            make_relevance(self.model, tables, self.wanted),
            np.zeros(variables, np.uint8),
        )


def _blocks(rows: int, width: int) -> list[slice]:
    size = max(1, BLOCK_CELLS // width)
    return [slice(start, start + size) for start in range(0, rows, size)]


def _for_large_rows(solve: Callable[[Any], Any], rows: Sequence[Any]) -> list[Any]:
    return in_threads(solve, rows, f"the {len(rows):,} rows with the most blanks", LARGE_AT_ONCE)


def _question(model: Model, targets: Sequence[str], row: States) -> Question:
    pairs = zip(model.dag.nodes, row.tolist(), strict=True)
    given = {name: state for name, state in pairs if state != BLANK}
    unknown = [name for name in targets if name not in given]
    return Question(model, given, relevant_tables(model, unknown, given))


def _complete_large(
    model: Model, wanted: Sequence[str], row: States, draws: int | None, seed: Sequence[int]
) -> tuple[NDArray[np.uint8], bool]:
    from distbn.model.inference.large import Solver

    question = _question(model, wanted, row)
    solver = Solver(model, question.factors())
    if draws:
        found = solver.draws(draws, seed)
    else:
        states, log_weight, _ = solver.likeliest()
        found = [states] if log_weight > -math.inf else None
    if found is None:
        return row, solver.exact
    names = model.dag.nodes
    filled = [[each.get(name, question.state(name) or 0) for name in names] for each in found]
    return np.array(filled, np.uint8), solver.exact
