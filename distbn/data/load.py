"""Loading chosen columns of a source, within the limits."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from distbn.data.column import Column, Mask, Source, quoted
from distbn.data.design import Design, take_rows
from distbn.data.labels import number_in
from distbn.data.numbers import decimal_mark
from distbn.data.options import ReadOptions, named
from distbn.data.roles import Roles, role_positions
from distbn.data.rows import empty_rows, stray_rows
from distbn.data.sources import Data, open_source
from distbn.declaration import flag
from distbn.errors import InputError, listing
from distbn.limits import MAX_DATA_CELLS, MAX_VARIABLES


@dataclass(frozen=True)
class Observations:
    """The chosen columns, with missing values marked and only the rows that are data."""

    source: Source
    columns: list[Column]
    design: Design
    row_names: str | None
    """The name given to a first column that had none."""
    left_out: list[str]
    roles: list[str]
    """The columns of counts, weights and interventions."""
    skipped: Counter[str]
    """Rows, by reason."""
    lines: int | None
    """With counts, the rows of data that the source holds."""

    @property
    def known_names(self) -> list[str]:
        """Those that an option may name."""
        return [column.name for column in self.columns] + self.left_out + self.roles


def load_observations(data: Data, settings: ReadOptions) -> Observations:
    with open_source(data, settings) as source:
        special = role_positions(source, settings)
        positions = _chosen(source, special, settings)
        looked_at, roles = _load_existing(source, positions, special, settings)
    chosen, exist = looked_at[-len(positions) :], roles.unchecked.exist
    observed, skipped = _rows_of_data(source, looked_at, chosen, roles.unchecked)
    of_source = exist.copy()
    of_source[exist] = observed
    design = roles.design(of_source)
    source.notices.extend(roles.notices())
    columns = [
        replace(column.take(observed, design.repeats), name=source.all_names[position])
        for column, position in zip(chosen, positions, strict=True)
        if column.name or column.present.any()
    ]
    _check_names(source, [column.name for column in columns])
    used = {*positions, *special}
    return Observations(
        source,
        columns,
        design,
        row_names=None if source.names[0] else source.all_names[0],
        left_out=[name for place, name in enumerate(source.names) if name and place not in used],
        roles=list(settings.roles.values()),
        skipped=skipped,
        lines=int((of_source | ~exist).sum()) if roles.has_counts else None,
    )


def _load_existing(
    source: Source, positions: list[int], special: list[int], settings: ReadOptions
) -> tuple[list[Column], Roles]:
    """The first column and the chosen ones, without the rows whose count or weight is 0."""
    # A total's caption is in the first column, whether or not that is wanted.
    first = min(set(range(len(source.names))) - set(special))
    looked_at = sorted({first, *positions})
    loaded = load_columns(source, looked_at + special, settings)
    roles = Roles(source, loaded, settings)
    design = roles.unchecked
    columns, _ = take_rows([loaded[position] for position in looked_at], design, design.exist)
    return [without_na(column, settings.na) for column in columns], roles


def _rows_of_data(
    source: Source, looked_at: Sequence[Column], chosen: Sequence[Column], whole: Design
) -> tuple[Mask, Counter[str]]:
    """Which rows of these columns are observations, and how many of the source's are not."""
    design, empty = whole.take(whole.exist), empty_rows(chosen)
    stray = stray_rows(looked_at, design.counts, empty, source.notices)
    if not (observed := ~(empty | stray)).any():
        counted = " with a count or weight above 0" * (not whole.exist.all())
        raise InputError(f"There are no rows of data{counted} in {source.title}.")
    skipped = Counter({"empty": design.cases(empty), "not data": design.cases(stray)})
    if weightless := whole.cases(~whole.exist):
        skipped["no weight"] = weightless
    return observed, skipped


def too_few_columns(source: Source, names: Sequence[str]) -> InputError:
    found = f"only one column, {quoted(names)}" if names else "none"
    advice = " If it has more, name their --separator." if source.separator else ""
    return InputError(
        f"A network needs at least two columns, but {source.title} has {found}.{advice}"
    )


def _chosen(source: Source, special: list[int], settings: ReadOptions) -> list[int]:
    """The positions of the variables that --columns and --drop leave."""
    names, roles = source.all_names, set(settings.roles.values())
    if len(names) < 2:
        raise too_few_columns(source, names)
    wanted = set(named(settings.columns, names) or names) - set(named(settings.drop, names)) - roles
    positions = [position for position, name in enumerate(names) if name in wanted]
    if len(positions) < 2:
        options = ", ".join([*map(flag, settings.roles), "--columns"])
        raise InputError(
            f"A network needs at least two columns, but {options} and --drop leave "
            f"{listing(map(repr, wanted)) or 'none'}."
        )
    check_choice(source, positions)
    check_choice(source, special)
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


def load_columns(
    source: Source, positions: Sequence[int], settings: ReadOptions
) -> dict[int, Column]:
    """The columns by position, each with the table's decimal mark."""
    columns = dict(zip(positions, source.load(positions), strict=True))
    labels = {column.name: column.labels for column in columns.values()}
    decimal = settings.decimal or decimal_mark(labels, source.separator)
    return {position: replace(column, decimal=decimal) for position, column in columns.items()}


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
