"""Loading chosen columns of a source, within the limits."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from distbn.data.checks import check_choice, check_names, check_variables
from distbn.data.choices import ROLES, Chosen, Kind
from distbn.data.column import Column, Source
from distbn.data.design import Design, take_rows
from distbn.data.numbers import decimal_mark
from distbn.data.options import ReadOptions
from distbn.data.rows.roles import Roles, role_positions
from distbn.data.rows.selection import context_positions, rows_of_data
from distbn.data.sources import Data, open_source
from distbn.data.variables.choosing import choose_for_learning
from distbn.data.variables.cleaning import cleaned
from distbn.data.variables.missing_codes import check_assignments, with_literal_na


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
        with_role, chosen = role_positions(source, settings), choose(source, settings)
        positions = chosen_positions(source, chosen)
        check_variables(source, positions, chosen, settings)
        check_choice(source, with_role)
        context = context_positions(source, positions, settings, wide=in_context)
        looked_at = sorted({*context, *positions})
        show_decimal_mark = (positions if in_context else looked_at) + with_role
        loaded = load_columns(source, show_decimal_mark, settings, context)
        roles = Roles(source, loaded, settings)

    # Only the cells tell whether `--na a=b` names a column or a label.
    if (literal := with_literal_na(settings, loaded.values())) is not settings:
        chosen = choose(source, literal)
    elif not in_context:
        check_assignments(loaded.values(), chosen, settings)

    # A row of weight 0 goes first, so that its labels have no say in what is a heading or a total.
    exist = roles.unchecked.exist
    existing, _ = take_rows([loaded[position] for position in looked_at], roles.unchecked, exist)
    clean = clean_columns(source, dict(zip(looked_at, existing, strict=True)), chosen)
    observed, skipped = rows_of_data(source, clean, positions, chosen, roles.unchecked, settings)
    of_source = exist.copy()
    of_source[exist] = observed
    design = roles.design(of_source)
    source.notices.extend(roles.notices())

    columns = [
        replace(clean[position].take(observed, design.repeats), name=source.all_names[position])
        for position in positions
        if source.names[position] or clean[position].present.any()
    ]
    check_names(source, [column.name for column in columns])
    used = {*positions, *with_role}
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


def load_columns(
    source: Source, positions: Sequence[int], settings: ReadOptions, context: Sequence[int] = ()
) -> dict[int, Column]:
    """The columns by position, each with the decimal mark that those at `positions` show."""
    every = list(dict.fromkeys([*positions, *context]))
    columns = dict(zip(every, source.load(every), strict=True))
    labels = {columns[each].name: columns[each].labels for each in positions}
    decimal = settings.decimal or decimal_mark(labels, source.separator)
    return {position: replace(column, decimal=decimal) for position, column in columns.items()}
