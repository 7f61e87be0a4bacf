"""Marking a column's missing values, and giving its labels their new names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain

import numpy as np

from distbn.data.choices import Choices, Kind
from distbn.data.codebook import mistake
from distbn.data.column import Column
from distbn.data.labels import number_in, possible_words
from distbn.data.numbers import respelled
from distbn.data.variables.value_labels import as_numbers

STATA_MARKER = re.compile(r"\.[a-zA-Z_]?")
"""`.`, and `.a` to `.z`. SAS writes them in capitals, and has `._` too."""


def cleaned(column: Column, choices: Choices) -> tuple[Column, Choices]:
    """Also the choices, with the further labels that turned out to mean missing."""
    texts = column.declared.value_labels
    if texts and choices.kind in (Kind.BINNED, Kind.GAUSSIAN):
        column = as_numbers(column)
    labelled = [texts[code] for code in choices.na if code in texts]
    markers = _stata_markers(column, choices)
    na = tuple(dict.fromkeys([*choices.na, *labelled, *markers]))
    column = without_na(column, na)
    if choices.kind is not Kind.SPLIT:  # there, it is the answers that are renamed
        rename = {texts[old]: new for old, new in choices.rename.items() if old in texts}
        choices = replace(choices, rename=rename | dict(choices.rename))
        if choices.rename and not choices.known and choices.kind is not Kind.LEFT_OUT:
            choices = replace(choices, unused_names=_unused_names(column, choices))
        column = _renamed(column, choices.rename)
    return column, replace(choices, na=_with_declared_codes(na, column), markers=markers)


def without_na(column: Column, na: Collection[str]) -> Column:
    """The column with the labels in `na` made missing; `-99` also stands for `-99.0`."""
    marked = np.zeros(len(column.labels), bool)
    for label in na:
        marked |= column.labels == label
    if numeric := [number for number in map(number_in, na) if not np.isnan(number)]:
        for place in np.flatnonzero(np.isin(column.numbers, numeric)):
            label, number = column.labels[place], column.numbers[place]
            # `09` may be another code than `9`, but `(99)` and `9,999` are just other spellings.
            long_or_negative = not 0 <= number < 1000
            marked[place] |= column.decimal in label or (long_or_negative and not label.isdecimal())
    column = column.blank(marked)
    # Among numbers, NaN is how a typed format's missing value looks once it is written as text.
    nan = (column.labels == "NaN") | (column.labels == "nan")
    if nan.any() and not np.isnan(column.numbers[column.present & ~nan]).any():
        return column.blank(nan)
    return column


def _with_declared_codes(na: tuple[str, ...], column: Column) -> tuple[str, ...]:
    """A copy of the table in another format has these codes, or their labels, undeclared."""
    texts = column.declared.value_labels
    pairs = [(code, texts.get(code, code)) for code in column.declared.missing]
    unused = [pair for pair in pairs if not any(column.holds(each).any() for each in pair)]
    return tuple(dict.fromkeys([*na, *chain.from_iterable(unused)]))


def _stata_markers(column: Column, choices: Choices) -> tuple[str, ...]:
    """Among numbers, `.a` can mean nothing else. A lone `.` can, and only gets a notice."""
    labels = possible_words(column.labels)
    if not choices.na or not (dotted := np.strings.startswith(labels, ".")).any():
        return ()
    states = choices.known.states if choices.known else choices.states
    markers = sorted(filter(STATA_MARKER.fullmatch, labels[dotted].tolist()))
    numbers = int((~np.isnan(column.numbers)).sum())
    words = int(column.present.sum()) - numbers - len(markers)
    if markers == ["."] or numbers < max(words, 1):
        return ()
    return tuple(marker for marker in markers if marker not in (*states, *choices.na))


def _unused_names(column: Column, choices: Choices) -> tuple[str, ...]:
    """A table may well lack a label, but one that seems misspelt is refused."""
    labels = set(column.labels.tolist())
    held = {*labels, *choices.states, *choices.na, *column.declared.value_labels}
    unused = [o for o in choices.rename if o not in held and number_in(o) not in column.numbers]
    for old in filter(lambda old: any(map(str.isalpha, old)), unused):
        if close := get_close_matches(
            old, labels - {*choices.rename, *choices.rename.values()}, 1, 0.8
        ):
            raise mistake(column.name, "rename", f"There is no {old!r}. Did you mean {close[0]!r}?")
    return tuple(unused)


def _renamed(column: Column, rename: Mapping[str, str]) -> Column:
    if not rename:
        return column
    labels = column.labels.tolist()
    by_number = {number_in(old): new for old, new in rename.items()}
    new = [
        rename.get(label) or (plain != label and by_number.get(number_in(plain))) or label
        for label in labels
        for plain in respelled([label], column.decimal)
    ]
    order = dict.fromkeys(rename.get(label, label) for label in column.declared.order)
    return column.relabel(new).declare(replace(column.declared, order=tuple(order)))
