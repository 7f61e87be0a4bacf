"""One question, cut down to the factors that can change its answer."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.errors import InputError, listing
from distbn.graph.dag import Dag
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.inference.elimination import Factor
from distbn.model.model import Model, Probabilities
from distbn.model.prior import as_shares
from distbn.scoring.regressions import Linear, Logistic


class Span(NamedTuple):
    """A range of a measurement, on the model's scale."""

    low: float
    high: float


Observation = int | NDArray[np.float64] | float | Span
"""A state or a likelihood for each state. Of a measurement, a number or a range."""
Given = Mapping[str, Observation]
Drawn = Mapping[str, Probabilities | Linear | Logistic]
"""Other parameters for some variables, with a first axis for the draws."""


class Answer(NamedTuple):
    probabilities: Probabilities
    """NaN where the evidence is impossible."""
    errors: Probabilities
    """The standard error of each: zero if it is exact, and never zero if it is sampled."""

    @property
    def exact(self) -> bool:
        return not self.errors.any()

    @classmethod
    def from_logs(cls, logs: NDArray[np.float64]) -> "Answer":
        """The exact answers whose log weights are `[row, *states]`."""
        axes = tuple(range(1, logs.ndim))
        with np.errstate(invalid="ignore"):
            weights = np.exp(logs - logs.max(axes, keepdims=True))
        return cls(weights / weights.sum(axes, keepdims=True), np.zeros(logs.shape))


@dataclass(frozen=True)
class Question:
    """Some tables of a network, with the evidence entered."""

    model: Model
    given: Given
    tables: Sequence[str]

    def state(self, name: str) -> int | None:
        return _state(self.model, self.given, name)

    def factors(
        self, draws: Mapping[str, Probabilities] | None = None, batch: slice = slice(None)
    ) -> list[Factor]:
        """`draws` replace tables of the model, and have a first axis from which `batch` chooses."""
        factors = []
        for name in self.tables:
            drawn = draws[name][batch] if draws and name in draws else self.model.tables[name][None]
            states = {each: self.state(each) for each in self.model.family(name)}
            scope = tuple(each for each, state in states.items() if state is None)
            part = drawn[:, *(slice(None) if state is None else state for state in states.values())]
            if np.ndim(likelihood := self.given.get(name, 0)):
                part = part * (likelihood if name in scope else np.sum(likelihood))
            with np.errstate(divide="ignore"):
                factors.append(Factor(scope, np.log(np.moveaxis(part, 0, -1), order="C")))
        return factors


def joint_shape(model: Model, targets: Sequence[str]) -> tuple[int, ...]:
    shape = tuple(map(model.arity, targets))
    if math.prod(shape) > MAX_INFERENCE_CELLS:
        raise InputError(
            f"The joint distribution of {listing(targets)} has more than "
            f"{MAX_INFERENCE_CELLS:,} probabilities. Ask about fewer variables at once."
        )
    return shape


def relevant_tables(
    model: Model, targets: Sequence[str], given: Given, also: Collection[str] = ()
) -> list[str]:
    """Those joined through unobserved variables to the targets, or to the tables in `also`."""
    needed, mentions = ancestors(model, [*targets, *given]), defaultdict(list)
    for table in needed:
        for name in model.family(table):
            if _state(model, given, name) is None:
                mentions[name].append(table)
    found = {*targets, *needed.intersection(also)}
    pending = list(found)
    while pending:
        for name in model.family(pending.pop()):
            pending += (new := set(mentions.pop(name, ())) - found)
            found |= new
    return sorted(found)


def discrete_part(model: Model, targets: Sequence[str], given: Given) -> Model | None:
    """A network of tables alone that gives the same answer. None if a regression bears on it."""
    if not model.regressions:
        return model
    if not model.regressions.keys().isdisjoint(relevant_tables(model, targets, given)):
        return None
    variables = {name: each for name, each in model.variables.items() if not each.gaussian}
    dag = Dag(variables, [arc for arc in model.dag.arcs if arc[1] in model.tables])
    uniform = {name: as_shares(np.ones(model.arity(name))) for name in variables}
    return replace(
        model, variables=variables, dag=dag, tables=uniform | {**model.tables}, regressions={}
    )


def ancestors(model: Model, names: Iterable[str]) -> set[str]:
    """With the variables themselves. The tables of all others sum to one."""
    found = set(names)
    for child in reversed(model.dag.topological_order):
        if child in found:
            found.update(model.dag.parents[child])
    return found


def _state(model: Model, given: Given, name: str) -> int | None:
    """None if it is unknown. One with a single state is always known, and a number counts as 0."""
    if isinstance(value := given.get(name), int | np.integer):
        return int(value)
    if isinstance(value, float):
        return 0
    return 0 if model.arity(name) == 1 else None
