"""Refusing columns that are too few, too many, or not told apart by their names."""

from collections import Counter
from collections.abc import Sequence

from distbn.data.choices import Chosen, Kind
from distbn.data.column import Source, quoted
from distbn.data.options import ReadOptions
from distbn.declaration import flag
from distbn.errors import InputError, listing
from distbn.limits import MAX_DATA_CELLS, MAX_VARIABLES


def too_few_columns(source: Source, names: Sequence[str]) -> InputError:
    found = f"only one column, {quoted(names)}" if names else "none"
    advice = " If it has more, name their --separator." if source.separator else ""
    return InputError(
        f"A network needs at least two columns, but {source.title} has {found}.{advice}"
    )


def check_variables(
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
    check_names(source, names)


def check_names(source: Source, names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        message = (
            f"Several columns of {source.title} have the same name: {quoted(repeated)}. Rename or "
            f"--drop them, or pass --no-header if the first row is data. {source.header_advice}"
        )
        raise InputError(message.rstrip())
