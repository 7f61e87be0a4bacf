"""The coded table that every run starts from."""

import hashlib
import json
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.labels import label_of, natural_order, number_in, tidy
from distbn.data.numbers import Numbers, bound_in, lone_number
from distbn.data.transform import NormalScores
from distbn.errors import InputError, listing
from distbn.limits import MAX_STATES, MAX_TABLE_CELLS

BLANK = MAX_STATES
"""The code of a cell that `--missing em` is to fill. It is no state of any variable."""


class Answer(NamedTuple):
    """One of the answers that the cells of a multi-select column list."""

    column: str
    separator: str
    text: str


@dataclass(frozen=True)
class Variable:
    """A column's states: bins first, if it has any, then labels, then the state for missing."""

    name: str
    states: tuple[str, ...]
    cuts: tuple[float, ...] | None = None
    """Interior bin edges, ascending. State `i` holds `cuts[i - 1] < number <= cuts[i]`."""
    missing: int | None = None
    """The state that stands for a missing value."""
    na: tuple[str, ...] = field(default=(), compare=False)
    """Labels that the user said mean missing, such as `-99`. They do in later tables too."""
    gaussian: bool = False
    """Whether it is a measurement that stays a number. It then has no states."""
    transform: NormalScores | None = None
    """Of a Gaussian variable. Tables then hold its scores, and users give and get its values."""
    label: str = field(default="", compare=False)
    """What the name stands for, such as the question that was asked."""
    renamed: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Labels as tables write them, each with the label that it is read as."""
    answer: Answer | None = field(default=None, compare=False)
    """What the variable is `yes` for, if it was split from a multi-select column."""
    ordered: bool = field(default=False, compare=False)
    """Whether the order of its labels was declared."""
    declared_order: tuple[str, ...] = field(default=(), compare=False)
    """That order, while `states` are held in another."""

    @property
    def bins(self) -> tuple[str, ...]:
        return () if self.cuts is None else self.states[: len(self.cuts) + 1]

    @property
    def words(self) -> tuple[str, ...]:
        """The states that are neither bins nor the one for missing."""
        return self.states[len(self.bins) : self.missing]

    def in_natural_order(self) -> "Variable":
        if not self.ordered or self.declared_order:
            return self
        return self._with_words(sorted(self.words, key=natural_order), declared_order=self.words)

    def in_declared_order(self) -> "Variable":
        if not self.declared_order:
            return self
        return self._with_words(sorted(self.words, key=self.declared_order.index), ())

    def _with_words(self, words: Sequence[str], declared_order: tuple[str, ...]) -> "Variable":
        states = (*self.bins, *words, *self.states[len(self.bins) + len(words) :])
        return replace(self, states=states, declared_order=declared_order)

    def code(self, value: object) -> int | None:
        """The state for a label, a number or a censored value, or None if no one state is."""
        if isinstance(value, str) and value in self.states:
            return self.states.index(value)
        label = label_of(value)
        if _meaning(label) in map(_meaning, self.na):
            return None
        if label not in self.states:
            new_names = (new for old, new in self.renamed if _meaning(old) == _meaning(label))
            label = next(new_names, label)
        if self.cuts is not None and not math.isnan(number := lone_number(label)):
            return bisect_left(self.cuts, number)
        if label in self.states:
            return self.states.index(label)
        if self.cuts is not None and (bound := bound_in(label)):
            return bins[0] if len(bins := bound.bins(self.cuts)) == 1 else None
        meaning = _meaning(label)
        matches = [code for code, state in enumerate(self.states) if _meaning(state) == meaning]
        return matches[0] if len(matches) == 1 else None


def table_shape(family: Sequence[Variable]) -> tuple[int, ...]:
    """The shape of the table of the last variable given the others, if it is within the limit."""
    *parents, child = family
    shape = tuple(len(variable.states) for variable in family)
    if (cells := math.prod(shape)) > MAX_TABLE_CELLS:
        raise InputError(
            f"The table of {child.name!r} given {listing(parent.name for parent in parents)} "
            f"would hold {cells:,} probabilities; the limit is {MAX_TABLE_CELLS:,}. "
            "Give it fewer parents, or merge states."
        )
    return shape


def _meaning(label: str) -> str | Decimal:
    """Spreadsheets and pandas respell `TRUE` as `True` and `1` as `1.0`."""
    if label.lower() in ("true", "false"):
        return label.lower()
    if math.isnan(number := number_in(label)):
        return tidy(label)
    return Decimal(label if label.isdecimal() else number)  # long keys do not fit a float


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable data: `codes[v, row]` is an index into `variables[v].states`, or BLANK."""

    variables: tuple[Variable, ...]
    codes: NDArray[np.uint8]
    counts: NDArray[np.int64] | None = None
    """How many cases each row stands for, at least one, as if it were repeated."""
    case_weights: NDArray[np.float64] | None = None
    """What each of a row's cases weighs, more than zero."""
    intervened: NDArray[np.bool_] | None = None
    """At [variable, row], whether an experiment set the value."""
    numbers: Mapping[str, Numbers] = field(default_factory=dict)
    """The values of each Gaussian variable. Its codes are 0, or BLANK where a value is NaN."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", np.ascontiguousarray(self.codes))
        self.codes.flags.writeable = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def arity(self) -> NDArray[np.int64]:
        return np.array([len(variable.states) for variable in self.variables], np.int64)

    @property
    def rows(self) -> int:
        """Those that are stored. Statistics need `size`."""
        return self.codes.shape[1]

    @property
    def weighted(self) -> bool:
        return self.counts is not None or self.case_weights is not None

    @property
    def row_counts(self) -> NDArray[np.int64]:
        return np.ones(self.rows, np.int64) if self.counts is None else self.counts

    @property
    def weights(self) -> NDArray[np.float64]:
        """What each row adds to a count."""
        counts = self.row_counts.astype(np.float64)
        return counts if self.case_weights is None else counts * self.case_weights

    @cached_property
    def cases(self) -> int:
        return int(self.row_counts.sum())

    @cached_property
    def size(self) -> float:
        """The sample size: the sum of the weights."""
        return float(self.weights.sum())

    @cached_property
    def has_blanks(self) -> bool:
        return bool(self.codes.max(initial=0) == BLANK)

    def intervention_targets(self) -> list[list[str]]:
        """The distinct sets of variables that experiments set together."""
        if self.intervened is None:
            return []
        patterns, names = np.unique(self.intervened, axis=1).T, np.array(self.names, object)
        return sorted(sorted(names[each]) for each in patterns if each.any())

    def select(self, names: Sequence[str]) -> "Table":
        """These columns, in this order."""
        index = {name: column for column, name in enumerate(self.names)}
        columns = [index[name] for name in names]
        return replace(
            self,
            variables=tuple(self.variables[column] for column in columns),
            codes=self.codes[columns],
            intervened=None if self.intervened is None else self.intervened[columns],
            numbers={name: self.numbers[name] for name in names if name in self.numbers},
        )

    def take(self, rows: NDArray[np.int64]) -> "Table":
        """These rows, with every state kept even if none of them shows it."""
        by_row = {name: array[..., rows] for name, array in self._design().items()}
        numbers = {name: values[rows] for name, values in self.numbers.items()}
        return Table(self.variables, self.codes[:, rows], numbers=numbers, **by_row)

    def with_counts(self, counts: NDArray[np.int64]) -> "Table":
        """Each row for so many cases, and without the rows that have none."""
        return replace(self, counts=counts).take(np.flatnonzero(counts))

    def in_natural_order(self) -> "Table":
        """The table as if no order of states were declared, though its variables remember it.

        Random draws, folds and ties depend on the codes, so searches work on this one.
        """
        return self._reordered([variable.in_natural_order() for variable in self.variables])

    def in_declared_order(self) -> "Table":
        return self._reordered([variable.in_declared_order() for variable in self.variables])

    def _reordered(self, variables: Sequence[Variable]) -> "Table":
        if all(new is old for new, old in zip(variables, self.variables, strict=True)):
            return self
        codes = self.codes.copy()
        for column, old, new in zip(codes, self.variables, variables, strict=True):
            if old.states != new.states:
                recoded = np.full(BLANK + 1, BLANK, np.uint8)
                recoded[: len(old.states)] = list(map(new.states.index, old.states))
                column[:] = recoded[column]
        return replace(self, variables=tuple(variables), codes=codes)

    def fingerprint(self) -> str:
        """A SHA-256 that is the same in any file format, and for any declared order of states."""
        table = self.in_natural_order()
        labels = json.dumps([[variable.name, variable.states] for variable in table.variables])
        digest = hashlib.sha256(labels.encode())
        digest.update(table.codes.data)
        digest.update(self.design_digest)
        for name in sorted(self.numbers):
            digest.update(self.numbers[name].tobytes())
        return digest.hexdigest()

    @cached_property
    def design_digest(self) -> bytes:
        """Of the counts, weights and interventions. Empty if there are none."""
        parts = (name.encode() + array.tobytes() for name, array in self._design().items())
        return b"".join(hashlib.sha256(part).digest() for part in parts)

    def _design(self) -> dict[str, NDArray[Any]]:
        arrays = {name: getattr(self, name) for name in ("counts", "case_weights", "intervened")}
        return {name: array for name, array in arrays.items() if array is not None}


def stratified_folds(classes: NDArray[np.uint8], folds: int, seed: int) -> NDArray[np.int64]:
    """Each row's fold. The rows are shuffled, then assigned in rotation, class after class."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return np.argsort(by_class) % folds
