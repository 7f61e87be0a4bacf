"""Loading chosen columns of a source, within the limits."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from distbn.data.column import Column, Source
from distbn.data.header import default_name, quoted
from distbn.data.labels import number_in
from distbn.data.numbers import decimal_mark
from distbn.data.options import ReadOptions, named
from distbn.data.rows import empty_rows, stray_rows
from distbn.data.sources import Data, open_source
from distbn.errors import InputError, listing
from distbn.limits import MAX_DATA_CELLS, MAX_VARIABLES


@dataclass(frozen=True)
class Observations:
    """The chosen columns, with missing values marked and only the rows that are data."""

    source: Source
    columns: list[Column]
    row_names: str | None
    """The name given to a first column that had none."""
    left_out: list[str]
    empty_rows: int
    stray_rows: int


def load_observations(data: Data, settings: ReadOptions) -> Observations:
    with open_source(data, settings) as source:
        names = [name or default_name(position) for position, name in enumerate(source.names)]
        positions = _chosen(source, names, settings)
        # A total's caption is in the first column, whether or not that is wanted.
        extra = [] if positions[0] == 0 else [0]
        loaded = with_decimal_mark(source, source.load(extra + positions), settings)
    loaded = [without_na(column, settings.na) for column in loaded]
    empty = empty_rows(loaded[len(extra) :])
    stray = stray_rows(loaded, empty, source.notices)
    if not (observed := ~(empty | stray)).any():
        raise InputError(f"There are no rows of data in {source.title}.")
    columns = [
        replace(column.take(observed), name=names[position])
        for column, position in zip(loaded[len(extra) :], positions, strict=True)
        if column.name or column.present.any()
    ]
    _check_names(source, [column.name for column in columns])
    chosen = set(positions)
    return Observations(
        source,
        columns,
        row_names=None if source.names[0] else names[0],
        left_out=[name for place, name in enumerate(source.names) if name and place not in chosen],
        empty_rows=int(empty.sum()),
        stray_rows=int(stray.sum()),
    )


def too_few_columns(source: Source, names: Sequence[str]) -> InputError:
    found = f"only one column, {quoted(names)}" if names else "none"
    advice = " If it has more, name their --separator." if source.separator else ""
    return InputError(
        f"A network needs at least two columns, but {source.title} has {found}.{advice}"
    )


def _chosen(source: Source, names: list[str], settings: ReadOptions) -> list[int]:
    """The positions of the columns that --columns and --drop leave."""
    if len(names) < 2:
        raise too_few_columns(source, names)
    wanted = set(named(settings.columns, names) or names) - set(named(settings.drop, names))
    positions = [position for position, name in enumerate(names) if name in wanted]
    if len(positions) < 2:
        raise InputError(
            "A network needs at least two columns, but --columns and --drop leave "
            f"{listing(map(repr, wanted)) or 'none'}."
        )
    check_choice(source, positions)
    return positions


def check_choice(source: Source, positions: Sequence[int]) -> None:
    """Refuse columns that are too many, too long, or not told apart by their names."""
    names = [name for position in positions if (name := source.names[position])]
    if len(names) > MAX_VARIABLES:
        raise InputError(
            f"There are {len(names):,} columns in {source.title}; the limit is "
            f"{MAX_VARIABLES:,}. Choose some with --columns."
        )
    if source.rows * len(names) > MAX_DATA_CELLS:
        raise InputError(
            f"There are {source.rows:,} or more rows of {len(names):,} columns in {source.title}; "
            f"the limit is {MAX_DATA_CELLS:,} cells. Use fewer rows, or choose some --columns."
        )
    _check_names(source, names)


def _check_names(source: Source, names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"Several columns of {source.title} have the same name: {quoted(repeated)}. Rename or "
            "--drop them, or pass --no-header if the first row is data."
        )


def with_decimal_mark(
    source: Source, columns: Sequence[Column], settings: ReadOptions
) -> list[Column]:
    labels = {column.name: column.labels for column in columns}
    decimal = settings.decimal or decimal_mark(labels, source.separator)
    return [replace(column, decimal=decimal) for column in columns]


def without_na(column: Column, na: Collection[str]) -> Column:
    """The column with the labels in `na` made missing; `-99` also stands for `-99.0`."""
    marked = np.zeros(len(column.labels), bool)
    for label in na:
        marked |= column.labels == label
    if numeric := [number for number in map(number_in, na) if not np.isnan(number)]:
        has_mark = np.strings.find(column.labels, column.decimal) >= 0
        marked |= has_mark & np.isin(column.numbers, numeric)
    column = column.blank(marked)
    # Among numbers, NaN is how a typed format's missing value looks once it is written as text.
    nan = (column.labels == "NaN") | (column.labels == "nan")
    if nan.any() and not np.isnan(column.numbers[column.present & ~nan]).any():
        return column.blank(nan)
    return column
