"""Answers to one question. A small one is solved in NumPy, which has nothing to compile or load."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from distbn.model.inference.elimination import eliminate, plan_elimination
from distbn.model.inference.mixture import Mixtures, Summary
from distbn.model.inference.question import (
    Answer,
    Drawn,
    Given,
    Question,
    ancestors,
    discrete_part,
    joint_shape,
    relevant_tables,
)
from distbn.model.model import Model, Probabilities

SMALL_CELLS = 3_000_000
"""NumPy gets through these in less time than it takes to load the kernels."""
SMALL_CELLS_OF_DRAWS = 50_000_000


class Explanation(NamedTuple):
    states: Mapping[str, float]
    """Of every variable whose state was not given. A measurement has its mean, given those."""
    log_probability: float
    """Given the evidence. NaN if that is impossible."""
    exact: bool
    """If not, the states are the best that a search found, or their probability is an estimate."""

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def infer(model: Model, targets: Sequence[str], given: Given, seed: int = 0) -> Answer:
    """The joint distribution of the targets, as `[*states]`."""
    return Answer._make(each[0] for each in infer_draws(model, targets, given, {}, seed))


def infer_draws(
    model: Model, targets: Sequence[str], given: Given, drawn: Drawn, seed: int = 0
) -> Answer:
    """The same as `[draw, *states]`, with the parameters of some variables replaced."""
    if discrete := discrete_part(model, targets, given):
        tables = {name: each for name, each in drawn.items() if isinstance(each, np.ndarray)}
        states = {name: each for name, each in given.items() if name in discrete.variables}
        return _from_tables(discrete, targets, states, tables, seed)
    from distbn.model.inference.mixed.questions import probabilities, solve_one

    found = solve_one(model, targets, given, probabilities(model, targets), drawn, seed)
    return Answer._make(each.reshape(-1, *joint_shape(model, targets)) for each in found[:2])


def describe(
    model: Model, target: str, given: Given, summary: Summary, drawn: Drawn, seed: int = 0
) -> tuple[Probabilities, Probabilities, Mixtures]:
    """A measurement's figures and their standard errors as `[draw, figure]`, and its mixture."""
    from distbn.model.inference.mixed.questions import described, solve_one

    found = solve_one(model, [target], given, described(summary), drawn, seed)
    return found.figures, found.errors, found.mixtures


def _from_tables(
    model: Model,
    targets: Sequence[str],
    given: Given,
    tables: Mapping[str, Probabilities],
    seed: int,
) -> Answer:
    shape, draws = joint_shape(model, targets), max(map(len, tables.values()), default=1)
    # Evidence may be impossible far from the targets, but only through a table with a zero.
    zeros = [name for name, table in model.tables.items() if not table.all()]
    zeros += [name for name, value in given.items() if np.ndim(value) and not np.any(value)]
    question = Question(model, given, relevant_tables(model, targets, given, also=zeros))
    unknown = [name for name in targets if question.state(name) is None]
    if (answer := _solve_small(question, unknown, tables, draws)) is None:
        from distbn.model.inference.large import solve_draws

        answer = solve_draws(question, unknown, tables, seed)
    return Answer._make(each.reshape(draws, *shape) for each in answer)


def most_probable(model: Model, given: Given, seed: int = 0) -> Explanation:
    """The likeliest states of all variables together."""
    if model.regressions:
        from distbn.model.inference.mixed.questions import explain

        return Explanation(*explain(model, given, seed))
    from distbn.model.inference.large import Solver

    question = Question(model, given, model.dag.nodes)
    evidence = Question(model, given, sorted(ancestors(model, given)))
    log_evidence, exact_evidence = Solver(model, evidence.factors()).log_total(seed)
    found, log_joint, exact = Solver(model, question.factors()).likeliest()
    free = [name for name in model.dag.nodes if name not in given or np.ndim(given[name])]
    log_probability = min(log_joint - log_evidence, 0.0) if log_joint > -math.inf else math.nan
    states = {name: found.get(name, 0) for name in free}
    return Explanation(states, log_probability, exact and exact_evidence)


def _solve_small(
    question: Question, targets: Sequence[str], tables: Mapping[str, Probabilities], draws: int
) -> Answer | None:
    scopes = [factor.scope for factor in question.factors()]
    most_cells = min(SMALL_CELLS, SMALL_CELLS_OF_DRAWS // draws)
    plan = plan_elimination(scopes, targets, question.model.arity, most_cells)
    if plan is None or plan.cells > most_cells:
        return None
    logs, size = np.empty((draws, *map(question.model.arity, targets))), SMALL_CELLS // plan.cells
    for batch in (slice(start, start + size) for start in range(0, draws, size)):
        joint = eliminate(question.factors(tables, batch), plan.order, targets)
        logs[batch] = np.moveaxis(joint.logs, -1, 0)
    return Answer.from_logs(logs)
