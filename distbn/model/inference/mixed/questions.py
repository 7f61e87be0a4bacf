"""What the rest of inference asks of the filter, by the variables' names."""

import math
from collections.abc import Sequence

import numpy as np

from distbn.model.inference.mixed.packing import Packed
from distbn.model.inference.mixed.particles import Effort
from distbn.model.inference.mixed.solver import (
    FOR_DRAWS,
    FOR_ONE,
    FOR_ROUGH_ROWS,
    FOR_ROWS,
    Figures,
    Filled,
    Mask,
    Positions,
    Solved,
    Solver,
    fill,
)
from distbn.model.inference.mixture import Mixtures, Summary
from distbn.model.inference.question import Drawn, Given, joint_shape, relevant_tables
from distbn.model.model import Model
from distbn.scoring.regressions import Reals

QUICK, CAREFUL = Effort(512, 64), Effort(4_096, 1_024)
"""For the many rounds of EM, and for rows that are filled once."""
_FOR_EXPLANATION = Effort(65_536, 16_384)


def probabilities(model: Model, targets: Sequence[str]) -> Figures:
    cells = math.prod(joint_shape(model, targets))

    def joint(found: Mixtures, _: Positions) -> Reals:
        places = found.owners * cells + found.means.astype(np.intp)
        return (
            np.bincount(places, found.weights, found.number * cells)
            .astype(float)
            .reshape(-1, cells)
        )

    return Figures(cells, joint, lambda _: 0.5)


def described(summary: Summary, values: Reals | None = None) -> Figures:
    """With a value for each row, a last figure is the probability of one below it."""
    if values is None:
        return Figures(summary.size, lambda found, _: summary.figures(found), summary.scales)
    return Figures(
        summary.size + 1,
        lambda found, rows: np.column_stack([summary.figures(found), found.below(values[rows])]),
        lambda figures: np.column_stack([summary.scales(figures), np.full(len(figures), 0.5)]),
    )


def solve_one(
    model: Model, targets: Sequence[str], given: Given, wanted: Figures, drawn: Drawn, seed: int
) -> Solved:
    """With a row for each draw."""
    packed = Packed(model, relevant_tables(model, targets, given), given, drawn)
    budget = FOR_DRAWS if drawn else FOR_ONE
    return Solver(packed, packed.row(given), targets, seed).solve(wanted, budget)


def solve_rows(
    model: Model,
    targets: Sequence[str],
    rows: Reals,
    wanted: Figures,
    seed: int,
    roughly: bool = False,
) -> Solved:
    packed = Packed(model, model.dag.nodes, {}, {})
    columns = packed.columns(model.dag.nodes)
    budget = FOR_ROUGH_ROWS if roughly else FOR_ROWS
    found = Solver(packed, rows[:, columns], targets, seed).solve(wanted, budget)
    return found._replace(read=found.read[:, np.argsort(columns)] & ~np.isnan(rows))


def fill_rows(
    model: Model,
    wanted: Sequence[str],
    rows: Reals,
    draws: int | None,
    seed: int | Sequence[int],
    effort: Effort = CAREFUL,
    vague: Given | None = None,
    is_set: Mask | None = None,
) -> Filled:
    """Without a number of draws, the likeliest states, and their probability is in the likelihood.

    The blanks of a variable that is not wanted get no meaningful value.
    """
    packed = Packed(model, model.dag.nodes, vague or {}, {})
    columns, effort = packed.columns(model.dag.nodes), effort._replace(likeliest=draws is None)
    is_set = packed.outside if is_set is None else is_set[:, columns]
    found = fill(
        packed, wanted, rows[:, columns], is_set, 1 if draws is None else draws, effort, seed
    )
    return found._replace(values=found.values[..., np.argsort(columns)])


def explain(model: Model, given: Given, seed: int) -> tuple[dict[str, float], float, bool]:
    """The likeliest states with the measurements' means, their log probability, and if exact."""
    names = model.dag.nodes
    known = {name: value for name, value in given.items() if not np.ndim(value)}
    row = np.array([[known.get(name, math.nan) for name in names]], float)
    best = fill_rows(model, names, row, None, seed, _FOR_EXPLANATION, given)
    total = fill_rows(model, [], row, 0, seed, _FOR_EXPLANATION, given)
    values = dict(zip(names, best.values[0, 0].tolist(), strict=True))
    log_share = min(float(best.log_likelihoods[0]) - float(total.log_likelihoods[0]), 0.0)
    unknown = {name: value for name, value in values.items() if name not in known}
    return unknown, log_share, bool(best.exact[0] and total.exact[0])
