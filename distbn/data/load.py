"""Loading chosen columns of a source, within the limits."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from distbn.data.choices import ROLES, Kind
from distbn.data.column import Column, Counts, Mask, Source, quoted
from distbn.data.design import Design, take_rows
from distbn.data.numbers import decimal_mark
from distbn.data.options import ReadOptions, listed
from distbn.data.rows.roles import Roles, role_positions
from distbn.data.rows.stray import empty_rows, stray_rows
from distbn.data.sources import Data, open_source
from distbn.data.table import Variable
from distbn.data.variables.choosing import Chosen, choose_for_learning
from distbn.data.variables.cleaning import check_assignments, cleaned, with_literal_na
from distbn.declaration import flag
from distbn.errors import InputError, listing
from distbn.limits import MAX_DATA_CELLS, MAX_VARIABLES

_CONTEXT_COLUMNS = 100


@dataclass(frozen=True)
class Observations:
    """The chosen columns, with missing values marked and only the rows that are data."""

    source: Source
    columns: list[Column]
    chosen: Chosen
    design: Design
    row_names: str | None
    """The name given to a first column that had none."""
    left_out: list[str]
    skipped: Counter[str]
    """Rows, by reason."""
    lines: int | None
    """With counts, the rows of data that the source holds."""


def load_observations(
    data: Data,
    settings: ReadOptions,
    choose: Callable[[Source, ReadOptions], Chosen] = choose_for_learning,
    in_context: bool = False,
) -> Observations:
    """`in_context` is for a network's table, whose other columns also tell which rows are data."""
    with open_source(data, settings) as source:
        special, chosen = role_positions(source, settings), choose(source, settings)
        positions = chosen_positions(source, chosen)
        _check_positions(source, positions, chosen, settings)
        check_choice(source, special)
        context = context_positions(source, positions, settings, in_context)
        looked_at = sorted({*context, *positions})
        own = positions if in_context else looked_at
        loaded = load_columns(source, own + special, settings, context)
        roles = Roles(source, loaded, settings)
    if (literal := with_literal_na(settings, loaded.values())) is not settings:
        chosen = choose(source, literal)
    elif not in_context:
        check_assignments(loaded.values(), chosen, settings)
    exist = roles.unchecked.exist
    existing, _ = take_rows([loaded[position] for position in looked_at], roles.unchecked, exist)
    clean = clean_columns(source, dict(zip(looked_at, existing, strict=True)), chosen)
    observed, skipped = _rows_of_data(source, clean, positions, chosen, roles.unchecked, settings)
    of_source = exist.copy()
    of_source[exist] = observed
    design = roles.design(of_source)
    source.notices.extend(roles.notices())
    columns = [
        replace(clean[position].take(observed, design.repeats), name=source.all_names[position])
        for position in positions
        if source.names[position] or clean[position].present.any()
    ]
    _check_names(source, [column.name for column in columns])
    used = {*positions, *special}
    return Observations(
        source,
        columns,
        chosen,
        design,
        row_names=None if source.names[0] else source.all_names[0],
        left_out=[name for place, name in enumerate(source.names) if name and place not in used],
        skipped=skipped,
        lines=int((of_source | ~exist).sum()) if roles.has_counts else None,
    )


def chosen_positions(source: Source, chosen: Chosen) -> list[int]:
    unused = (Kind.LEFT_OUT, *ROLES)
    return [place for place, name in enumerate(source.all_names) if chosen[name].kind not in unused]


def context_positions(
    source: Source, positions: Sequence[int], settings: ReadOptions, wide: bool
) -> list[int]:
    """Columns that help to tell which rows are data, whether or not they are wanted.

    A total's caption is in the first. When a network was learned, those that were then set aside
    had a say too, so a later table is looked at more widely.
    """
    names, roles = source.all_names, settings.roles.values()
    first, *others = [place for place, name in enumerate(names) if name not in roles]
    dropped = set(listed(settings.drop, names))
    room = min(_CONTEXT_COLUMNS, MAX_DATA_CELLS // max(source.rows, 1) - len(positions))
    return [
        first,
        *[place for place in others if names[place] not in dropped][: max(room, 0) * wide],
    ]


def clean_columns(
    source: Source, loaded: Mapping[int, Column], chosen: Chosen
) -> dict[int, Column]:
    """Missing codes that only the cells reveal are added to `chosen`."""
    columns = {}
    for position, column in loaded.items():
        name = source.all_names[position]
        columns[position], found = cleaned(column, chosen[name])
        if chosen[name].kind is not Kind.LEFT_OUT:
            chosen[name] = found
    return columns


def rows_not_data(
    source: Source,
    columns: Sequence[Column],
    chosen: Chosen,
    counts: Counts,
    empty: Mask,
    settings: ReadOptions,
) -> Mask:
    """Units, totals and notes. A row that holds a word which the network knows is none of them."""
    worded = [(each, known.words) for each in columns if (known := _known(each, chosen))]
    if source.separator is None:  # under an array's names, the row 0, 1, 2 repeats no header
        columns = [replace(c, name=f"x{c.name}") if c.name.isdecimal() else c for c in columns]
    while True:
        notices: list[str] = []
        stray = stray_rows(columns, counts, empty, notices, settings)
        data = np.zeros(len(stray), bool)
        for column, words in worded if stray.any() else ():
            is_word = np.array([label in words for label in column.labels.tolist()])
            data |= (is_word & np.isnan(column.numbers))[column.codes] & stray
        if not (data & ~empty).any():
            source.notices.extend(notices)
            return stray & ~data
        empty = empty | data


def _known(column: Column, chosen: Chosen) -> Variable | None:
    return chosen[column.name].known if column.name else None


def _rows_of_data(
    source: Source,
    columns: Mapping[int, Column],
    positions: Sequence[int],
    chosen: Chosen,
    whole: Design,
    settings: ReadOptions,
) -> tuple[Mask, Counter[str]]:
    """Which rows of these columns are observations, and how many of the source's are not."""
    design, empty = whole.take(whole.exist), empty_rows([columns[each] for each in positions])
    stray = rows_not_data(source, list(columns.values()), chosen, design.counts, empty, settings)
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


def _check_positions(
    source: Source, positions: Sequence[int], chosen: Chosen, settings: ReadOptions
) -> None:
    names = [source.all_names[position] for position in positions]
    if len(names) < 2 and not any(chosen[name].kind is Kind.SPLIT for name in names):
        if len(source.names) < 2:
            raise too_few_columns(source, source.all_names)
        book = ["--codebook"] if settings.codebook else []
        options = ", ".join([*map(flag, settings.roles), *book, "--columns"])
        raise InputError(
            f"A network needs at least two columns, but {options} and --drop leave "
            f"{listing(map(repr, names)) or 'none'}."
        )
    check_choice(source, positions)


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
        message = (
            f"Several columns of {source.title} have the same name: {quoted(repeated)}. Rename or "
            f"--drop them, or pass --no-header if the first row is data. {source.header_advice}"
        )
        raise InputError(message.rstrip())


def load_columns(
    source: Source, positions: Sequence[int], settings: ReadOptions, context: Sequence[int] = ()
) -> dict[int, Column]:
    """The columns by position, each with the decimal mark that those at `positions` show."""
    every = list(dict.fromkeys([*positions, *context]))
    columns = dict(zip(every, source.load(every), strict=True))
    labels = {columns[each].name: columns[each].labels for each in positions}
    decimal = settings.decimal or decimal_mark(labels, source.separator)
    return {position: replace(column, decimal=decimal) for position, column in columns.items()}
