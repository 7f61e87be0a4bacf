"""Columns whose codes have labels, such as 1 for `agree` and 999 for `refused`."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from shlex import quote

import numpy as np

from distbn.data.column import Column, distinct_labels, quoted
from distbn.data.labels import natural_order, number_in
from distbn.data.variables.kinds import is_measurement
from distbn.errors import listing

_NO_ANSWER = re.compile(r"9+[5-9]|77+|88+")
"""The codes that surveys keep for `refused`, `don't know` and the like."""


def with_value_labels(column: Column, labels: Mapping[str, str], notices: list[str]) -> Column:
    """The column with each code's label in its place, and the codes' order as theirs."""
    labels = {code: label for code, label in labels.items() if code and label}
    if not labels:
        return column
    held = column.labels.tolist()
    texts = [labels.get(code, code) for code in held]
    codes = sorted({*held, *labels}, key=natural_order)
    order = distinct_labels(labels.get(code, code) for code in codes)
    labelled = column.relabel(texts)
    labelled = labelled.declare(replace(column.declared, order=order, value_labels=labels))
    found = []
    if is_measurement(labelled) and (points := _points_of_scale(labelled)):
        # From the codes again, since one label may have stood for several.
        texts = [code if code in points else labels.get(code, code) for code in held]
        labelled = column.relabel(texts).declare(labelled.declared)
        if used := [code for code in codes if code in points and code in held]:
            found.append(_points_notice(column.name, used, labels))
    if shared := [text for text, count in Counter(texts).items() if count > 1]:
        found.append(
            f"In {column.name!r}, several codes have the same label, and became one state: "
            f"{quoted(shared)}."
        )
    notices.extend(notice for notice in found if notice not in notices)
    return labelled


def as_numbers(column: Column) -> Column:
    """The column with codes for labels again, but for those like `refused`: to be binned."""
    labels, points = column.declared.value_labels, _points_of_scale(column)
    codes = {labels[code]: code for code in points if np.isnan(number_in(labels[code]))}
    return column.relabel([codes.get(label, label) for label in column.labels.tolist()])


def as_codes(column: Column) -> Column:
    """The column as it would be without its value labels."""
    codes = {label: code for code, label in column.declared.value_labels.items()}
    if not codes:
        return column
    return column.relabel([codes.get(label, label) for label in column.labels.tolist()])


def _points_of_scale(column: Column) -> list[str]:
    """The labelled codes that are amounts, such as 0 for `none` or 89 for `89 or older`."""
    labels = column.declared.value_labels
    is_labelled = np.isin(column.labels, list(labels.values()))
    plain = column.numbers[np.isfinite(column.numbers) & ~is_labelled]
    codes = [code for code in labels if not _NO_ANSWER.fullmatch(code)]
    if len(plain) < 2:
        return [code for code in codes if number_in(code) >= 0]
    low, high = plain.min(), plain.max()
    margin = max((high - low) / 4, 1)
    least = low - margin if low < 0 else max(low - margin, 0)
    return [code for code in codes if least <= number_in(code) <= high + margin]


def _points_notice(name: str, codes: list[str], labels: Mapping[str, str]) -> str:
    described = listing(f"{code} ({labels[code]!r})" for code in codes)
    return (
        f"{name!r} is a measurement, so these labelled codes stay numbers: {described}. If one "
        f"means missing, pass it as in --na {quote(f'{name}={codes[0]}')}."
    )
