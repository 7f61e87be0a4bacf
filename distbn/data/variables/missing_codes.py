"""Which labels --na makes missing in which column."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from distbn.data.choices import DEFAULT_NA, ROLES, Choices, Chosen
from distbn.data.column import Column
from distbn.data.labels import tidy
from distbn.data.options import ReadOptions, is_assignment, listed
from distbn.errors import InputError, unknown


def add_missing_codes(chosen: Chosen, settings: ReadOptions, every_column: bool) -> None:
    """With `every_column`, a column that --na names must be there."""
    shared = []
    for name, code in _missing_codes(settings.column_na, chosen):
        if name is None:
            shared.append(code)
        elif name in chosen:
            if chosen[name].kind in ROLES:
                raise InputError(f"--na does not apply to {name!r}, which is no variable.")
            chosen[name] = replace(chosen[name], na=(*chosen[name].na, code))
        elif every_column:
            raise InputError(f"--na: {unknown('column', name, chosen)}")
    # The many columns of a gene table share their choices, so each is completed once.
    distinct = {id(choices): choices for choices in chosen.values()}
    completed = {key: _with_codes(each, shared or settings.na) for key, each in distinct.items()}
    chosen.update({name: completed[id(choices)] for name, choices in chosen.items()})


def _with_codes(choices: Choices, shared: Sequence[str]) -> Choices:
    """A label that is listed as a state is not missing just because `NA` is by default."""
    states = choices.known.states if choices.known else choices.states
    kept = [label for label in shared if not (label in DEFAULT_NA and label in states)]
    return replace(choices, na=tuple(dict.fromkeys([*kept, *choices.na])))


def _missing_codes(
    entries: Iterable[str | Mapping[str, Sequence[str]]], names: Collection[str]
) -> Iterator[tuple[str | None, str]]:
    """Each code with its column, or with None if it is for all of them.

    In `age=998,999,hours=-1`, a code belongs to the last column named. `a=b` is a plain label if no
    column is called `a`. `with_literal_na` has the last word, since it sees the cells.
    """
    for entry in entries:
        if isinstance(entry, Mapping):
            yield from ((name, code) for name, codes in entry.items() for code in codes)
            continue
        # A name may itself hold commas and equals signs.
        column = max(
            (name for name in names if entry.startswith(f"{name}=")), key=len, default=None
        )
        for part in entry.removeprefix(f"{column}=" if column else "").split(","):
            name, equals, code = map(tidy, part.partition("="))
            column, code = (name, code) if equals and name in names else (column, tidy(part))
            if code:
                yield (None if is_assignment(code) else column), code


def with_literal_na(settings: ReadOptions, columns: Collection[Column]) -> ReadOptions:
    """`--na a=b` is a label for every column if a cell holds that, even beside a column `a`."""
    texts = [entry for entry in settings.column_na if isinstance(entry, str)]
    labels = listed(texts, ())
    doubtful = list(filter(is_assignment, labels))
    if not doubtful or not all(_is_held(each, columns) for each in doubtful):
        return settings
    others = tuple(entry for entry in settings.column_na if not isinstance(entry, str))
    return settings.model_copy(update={"na": tuple(labels), "column_na": others})


def check_assignments(
    columns: Collection[Column], chosen: Mapping[str, Choices], settings: ReadOptions
) -> None:
    """Refuse `--na a=b` if `a` is no column and no cell holds that text, as after a slip."""
    if not any(isinstance(entry, str) for entry in settings.column_na):
        return
    for code in filter(is_assignment, set.intersection(*(set(c.na) for c in chosen.values()))):
        if not _is_held(code, columns):
            raise InputError(f"--na {code}: {unknown('column', code.partition('=')[0], chosen)}")


def _is_held(label: str, columns: Collection[Column]) -> bool:
    return any((column.labels == label).any() for column in columns)
