"""What the rows stand for: their counts, their weights, and what experiments set in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.column import Column, Counts, Mask
from distbn.data.numbers import Numbers
from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.limits import MAX_CASES, MAX_CASES_TIMES_BITS

_WEIGHT_BITS = 32


@dataclass(frozen=True, eq=False)
class Design:
    counts: Counts
    weights: Numbers | None = None
    """Of each of a row's cases, as the source has them."""
    is_survey: bool = False
    """Whether only the ratios of the weights mean something."""
    intervened: Mapping[str, Mask] = field(default_factory=dict)
    """For each column that an experiment set, the rows in which it did."""
    parts: Sequence[int] = ()
    """The rows of each table, if several were stacked."""
    places: NDArray[np.int64] | None = None
    """Of each row among those of its source, unless several were stacked."""

    @cached_property
    def repeats(self) -> Counts | None:
        """The counts, unless all are 1."""
        return None if (self.counts == 1).all() else self.counts

    @cached_property
    def case_weights(self) -> Numbers | None:
        """The weights as a table holds them, unless all are 1."""
        if (weights := self.weights) is None:
            return None
        if self.is_survey:  # stacked tables are samples of their own, each perhaps in its own unit
            parts = map(kish_scaled, self._by_part(weights), self._by_part(self.counts))
            weights = np.concatenate(list(parts))
        return None if (weights == 1).all() else weights

    @cached_property
    def exist(self) -> Mask:
        """The rows whose count and weight are not 0."""
        return (self.counts > 0) & (True if self.weights is None else self.weights > 0)

    def cases(self, rows: Mask) -> int:
        return int(self.counts[rows].sum())

    def take(self, rows: Mask) -> "Design":
        if rows.all():
            return self
        return replace(
            self,
            counts=self.counts[rows],
            weights=None if self.weights is None else self.weights[rows],
            intervened={name: mask[rows] for name, mask in self.intervened.items()},
            places=None if self.places is None else self.places[rows],
            parts=[int(part.sum()) for part in self._by_part(rows)] if self.parts else (),
        )

    def table(
        self,
        variables: Sequence[Variable],
        codes: NDArray[np.uint8],
        numbers: Mapping[str, Numbers] = {},
    ) -> Table:
        intervened = None
        for place, variable in enumerate(variables):
            rows = self.intervened.get(variable.name)
            if rows is None and variable.answer:
                rows = self.intervened.get(variable.answer.column)
            if rows is not None and rows.any():
                intervened = np.zeros(codes.shape, bool) if intervened is None else intervened
                intervened[place] = rows
        table = Table(
            tuple(variables), codes, self.repeats, self.case_weights, intervened, dict(numbers)
        )
        if table.weighted:
            _check_size(table)
        return table

    def _by_part(self, by_row: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(by_row, np.cumsum(self.parts[:-1], dtype=int))


def take_rows(columns: Sequence[Column], design: Design, rows: Mask) -> tuple[list[Column], Design]:
    """These rows of the columns, each with its count, and of their design."""
    design = design.take(rows)
    return [column.take(rows, design.repeats) for column in columns], design


def stack_designs(designs: Sequence[Design]) -> Design:
    weights = None
    if any(each.weights is not None for each in designs):
        weights = np.concatenate(
            [
                np.ones(len(each.counts)) if each.weights is None else each.weights
                for each in designs
            ]
        )
    intervened = {
        name: np.concatenate(
            [each.intervened.get(name, np.zeros(len(each.counts), bool)) for each in designs]
        )
        for name in {name for each in designs for name in each.intervened}
    }
    counts = [each.counts for each in designs]
    parts = list(map(len, counts))
    return Design(np.concatenate(counts), weights, designs[0].is_survey, intervened, parts)


def kish_scaled(weights: Numbers, counts: Counts) -> Numbers:
    """The weights, scaled so that their sum over the cases is Kish's effective sample size."""
    relative = _rounded(weights / weights.max())
    return _rounded(relative * (counts * relative).sum() / (counts * relative**2).sum())


def check_cases(cases: float) -> None:
    if cases > MAX_CASES:
        raise InputError(
            f"The counts or weights add up to more than {MAX_CASES:,} rows, which is the limit. "
            "If they say how much of a population a row represents, name their column with "
            "--survey-weights."
        )


def _rounded(weights: Numbers) -> Numbers:
    """Without the last bits, which depend on the weights' unit and on the order of a sum."""
    fractions, exponents = np.frexp(weights.clip(np.finfo(np.float64).tiny))
    return np.ldexp(np.ldexp(fractions, _WEIGHT_BITS).round(), exponents - _WEIGHT_BITS)


def _check_size(table: Table) -> None:
    check_cases(cases := max(table.cases, table.size))
    if cases * (bits := np.log2(table.arity.clip(1)).sum()) > MAX_CASES_TIMES_BITS:
        raise InputError(
            f"The counts add up to {cases:,.0f} rows, but with these variables and states the "
            f"limit is {int(MAX_CASES_TIMES_BITS / bits):,}. Choose fewer --columns or --bins."
        )
