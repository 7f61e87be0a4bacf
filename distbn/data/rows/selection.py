"""Choosing the rows that are observations, alike for learning and for an existing network."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from distbn.data.choices import Chosen
from distbn.data.column import Column, Counts, Mask, Source
from distbn.data.design import Design
from distbn.data.options import ReadOptions, listed
from distbn.data.rows.stray import empty_rows, stray_rows
from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.limits import MAX_DATA_CELLS

_CONTEXT_COLUMNS = 100


def context_positions(
    source: Source, positions: Sequence[int], settings: ReadOptions, wide: bool
) -> list[int]:
    """Columns that help to tell which rows are data, whether or not they are wanted.

    A total's caption is in the first. When a network was learned, those that were then set aside
    had a say too, so a later table is looked at more widely.
    """
    names, roles = source.all_names, settings.roles.values()
    first, *others = [place for place, name in enumerate(names) if name not in roles]
    if not wide:
        return [first]
    dropped = set(listed(settings.drop, names))
    room = min(_CONTEXT_COLUMNS, MAX_DATA_CELLS // max(source.rows, 1) - len(positions))
    return [first, *[place for place in others if names[place] not in dropped][: max(room, 0)]]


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


def with_margins(stray: Mask, empty: Mask) -> Mask:
    """The stray rows, and the empty ones that set them off above and below the data."""
    data = np.flatnonzero(~(stray | empty))
    skipped = stray.copy()
    if len(data):
        for margin in (slice(data[0]), slice(data[-1] + 1, None)):
            skipped[margin] = stray[margin].any()
    return skipped


def _known(column: Column, chosen: Chosen) -> Variable | None:
    return chosen[column.name].known if column.name else None


def rows_of_data(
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
        counted = "" if whole.exist.all() else " with a count or weight above 0"
        raise InputError(f"There are no rows of data{counted} in {source.title}.")
    skipped = Counter({"empty": design.cases(empty), "not data": design.cases(stray)})
    if weightless := whole.cases(~whole.exist):
        skipped["no weight"] = weightless
    return observed, skipped
