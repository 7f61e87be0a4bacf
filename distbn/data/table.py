"""The coded table that every run starts from."""

import hashlib
import json
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from distbn.data.labels import label_of, number_in, tidy
from distbn.data.numbers import lone_number
from distbn.errors import InputError, listing
from distbn.limits import MAX_TABLE_CELLS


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

    def code(self, value: object) -> int | None:
        """The state for a label or a number, or None if there is none."""
        if isinstance(value, str) and value in self.states:
            return self.states.index(value)
        label = label_of(value)
        if _meaning(label) in map(_meaning, self.na):
            return None
        if self.cuts is not None and not math.isnan(number := lone_number(label)):
            return bisect_left(self.cuts, number)
        if label in self.states:
            return self.states.index(label)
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
    """Immutable data: `codes[v, row]` is an index into `variables[v].states`."""

    variables: tuple[Variable, ...]
    codes: NDArray[np.uint8]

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
        return self.codes.shape[1]

    def select(self, names: Sequence[str]) -> "Table":
        """These columns, in this order."""
        index = {name: column for column, name in enumerate(self.names)}
        columns = [index[name] for name in names]
        return Table(tuple(self.variables[column] for column in columns), self.codes[columns])

    def take(self, rows: NDArray[np.int64]) -> "Table":
        """These rows, with every state kept even if none of them shows it."""
        return Table(self.variables, self.codes[:, rows])

    def fingerprint(self) -> str:
        """A SHA-256 that is the same whichever file format held the data."""
        labels = json.dumps([[variable.name, variable.states] for variable in self.variables])
        digest = hashlib.sha256(labels.encode())
        digest.update(self.codes.data)
        return digest.hexdigest()


def stratified_folds(classes: NDArray[np.uint8], folds: int, seed: int) -> NDArray[np.int64]:
    """Each row's fold. The rows are shuffled, then assigned in rotation, class after class."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return np.argsort(by_class) % folds
