"""A column as every format delivers it: its distinct labels, and an index for each row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.labels import MISSING, Labels, label_of, with_missing
from distbn.data.numbers import Numbers, numbers_in
from distbn.errors import listing

Mask = NDArray[np.bool_]
Codes = NDArray[np.integer]
Counts = NDArray[np.int64]

_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Declared:
    """What a source says about a column, besides its values."""

    label: str = ""
    """The variable label, such as the text of a question."""
    order: tuple[str, ...] = ()
    """Distinct labels in their declared order, or none. It may list some that no row holds."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """The label of each labelled code, as in `{"9": "refused"}`."""
    missing: tuple[str, ...] = ()
    """Codes for no answer. The reader has already made their cells missing."""
    holds_codes: bool = False
    """SPSS's level `nominal`. It is often set carelessly, so it only leads to a notice."""


@dataclass(frozen=True, eq=False)
class Column:
    """Row `i` holds `labels[codes[i]]`. Labels are distinct, and some row holds each of them.

    Cleaning and typing look at the labels alone, so their cost does not grow with the rows.
    """

    name: str
    labels: Labels
    codes: Codes
    nominal: bool = False
    """Whether the source declares it categorical, as pandas and ARFF can."""
    decimal: str = "."
    """The decimal mark of its table."""
    repeats: Counts | None = None
    """How many times each row counts, if not once."""
    declared: Declared = field(default_factory=Declared)

    @classmethod
    def of(cls, name: str, labels: Sequence[str], codes: Codes, nominal: bool = False) -> "Column":
        """A column from labels that may repeat."""
        if len(set(labels)) < len(labels):
            index = {label: code for code, label in enumerate(dict.fromkeys(labels))}
            codes = _compact(np.array([index[label] for label in labels]), len(index))[codes]
            labels = list(index)
        texts = np.array(labels, np.dtypes.StringDType())
        return cls(name, texts, _compact(codes, len(texts)), nominal)

    @cached_property
    def counts(self) -> Counts:
        """The rows that hold each label, with their repeats."""
        return np.bincount(self.codes, self.repeats, len(self.labels)).astype(np.int64)

    @cached_property
    def present(self) -> Mask:
        """For each label, whether it is a value."""
        return self.labels != MISSING

    @cached_property
    def numbers(self) -> Numbers:
        """The number that each label spells, or NaN."""
        return numbers_in(self.labels, self.decimal)

    @property
    def missing_count(self) -> int:
        return int(self.counts[~self.present].sum())

    def declare(self, declared: Declared) -> "Column":
        return replace(self, declared=declared)

    def cell(self, row: int) -> str:
        return self.labels[self.codes[row]]

    def holds(self, label: str) -> Mask:
        """For each row, whether it holds this label."""
        found = np.flatnonzero(self.labels == label)
        return self.codes == int(found[0]) if len(found) else np.zeros(len(self.codes), bool)

    def blank(self, labels: Mask) -> "Column":
        """The column with these labels made missing."""
        if not labels.any():
            return self
        missing = labels | ~self.present
        merged = np.where(missing, missing.argmax(), np.arange(len(missing)))
        return self._holding(with_missing(self.labels, missing), merged[self.codes], self.repeats)

    def relabel(self, labels: Sequence[str]) -> "Column":
        merged = Column.of(self.name, labels, self.codes)
        return replace(self, labels=merged.labels, codes=merged.codes)

    def take(self, rows: Mask, repeats: Counts | None = None) -> "Column":
        """These rows. `repeats` has an entry for each, and all columns of a table share it."""
        if rows.all():
            return self if repeats is self.repeats else replace(self, repeats=repeats)
        return self._holding(self.labels, self.codes[rows], repeats)

    def _holding(self, labels: Labels, codes: Codes, repeats: Counts | None) -> "Column":
        """Without the labels that no row holds."""
        held = np.bincount(codes, minlength=len(labels)) > 0
        renumbered = _compact(held.cumsum() - 1, int(held.sum()))
        return replace(self, labels=labels[held], codes=renumbered[codes], repeats=repeats)


@dataclass(frozen=True)
class Source:
    """A table whose names and size are known, so that it can be refused before it is loaded."""

    title: str
    """What messages call it."""
    names: list[str]
    """Empty for a column that has none."""
    rows: int
    """An upper bound."""
    load: Callable[[Sequence[int]], list[Column]]
    """Read the columns at these positions."""
    locate: Callable[[int], str]
    """Where the user finds the row with this index, such as `line 12 of survey.csv`."""
    separator: str | None = None
    notices: list[str] = field(default_factory=list)
    load_weights: Callable[[], Column | None] = lambda: None
    """Read the weights that the format itself gives its rows."""
    header_advice: str = ""
    """A sentence for the error, should the names be refused."""

    @cached_property
    def all_names(self) -> list[str]:
        """With a default for a column that has none."""
        return [name or default_name(position) for position, name in enumerate(self.names)]


def columns_of(
    rows: Iterable[Sequence[str]], names: Sequence[str], positions: Sequence[int]
) -> list[Column]:
    """Turn rows of text into columns, a batch at a time so that few cells exist at once."""
    indexes: list[dict[str, int]] = [defaultdict(count().__next__) for _ in positions]
    parts: list[list[Codes]] = [[np.empty(0, np.uint8)] for _ in positions]
    remaining = iter(rows)
    while batch := list(islice(remaining, max(1, _BATCH_CELLS // len(names)))):
        cells = list(zip(*batch, strict=True))
        for position, index, part in zip(positions, indexes, parts, strict=True):
            codes = np.fromiter(map(index.__getitem__, cells[position]), np.uint32, len(batch))
            part.append(_compact(codes, len(index)))
    return [
        Column.of(names[position], list(map(label_of, index)), np.concatenate(part))
        for position, index, part in zip(positions, indexes, parts, strict=True)
    ]


def column_of(name: str, values: Sequence[Any], spell: Callable[[Any], str] = label_of) -> Column:
    """A column from its cells. Each different value is spelt just once."""
    index: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, values), np.uint32, len(values))
    return Column.of(name, list(map(spell, index)), codes)


def distinct_labels(values: Iterable[object]) -> tuple[str, ...]:
    """In the order in which they first appear."""
    return tuple(filter(None, dict.fromkeys(map(label_of, values))))


def default_name(position: int) -> str:
    """V1, V2 and so on, as in R."""
    return f"V{position + 1}"


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """Cells for a message."""
    return listing((repr(text if len(text) <= 40 else text[:39] + "…") for text in texts), most)


def _compact(codes: Codes, labels: int) -> Codes:
    return codes.astype(np.min_scalar_type(labels), copy=False)
