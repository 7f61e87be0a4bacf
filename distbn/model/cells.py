"""The user's own table as a DataFrame, and states as values of its columns' types."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa

from distbn.data.choices import DEFAULT_NA
from distbn.data.column import Column
from distbn.data.formats.file import DataFile
from distbn.data.labels import MISSING, label_of, number_in, number_label
from distbn.data.numbers import has_leading_zeros
from distbn.data.sources import Data, reopenable
from distbn.data.table import Variable
from distbn.errors import InputError

_TRUTH = {"true": True, "false": False}
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
_TOO_LONG_FOR_A_FLOAT = re.compile(r"[-+]?\d{16,}")


def check_whole(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"The {name} must be a whole number, {least} or more, not {value!r}.")


def as_rows(data: Data) -> Data:
    """Here a Series is one row, as `frame.iloc[0]` gives it. Elsewhere it is likelier a column."""
    return reopenable(data.to_dict() if isinstance(data, pd.Series) else data)


def typed_frame(data: Data) -> pd.DataFrame | None:
    """The table, if its columns have types: a DataFrame, Arrow table or Parquet file."""
    if isinstance(data, pd.DataFrame):
        return data
    if not isinstance(data, DataFile):
        table = pa.table(data)
    elif data.path.suffix.lower() == ".parquet":
        from pyarrow.parquet import ParquetFile

        table = ParquetFile(data.open_seekable()).read()
    else:
        return None

    def keep_whole(kind: pa.DataType) -> pd.ArrowDtype | None:  # or a null turns them into floats
        return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None

    frame = table.to_pandas(ignore_metadata=True, types_mapper=keep_whole)
    return frame.loc[:, ~frame.columns.str.startswith("__index_level_")]


def text_series(column: Column) -> pd.Series:
    labels = pd.Categorical.from_codes(column.codes, column.labels.tolist())
    return pd.Series(labels if column.present.all() else labels.remove_categories(MISSING))


def as_numbers(text: pd.Series, decimal: str) -> pd.Series:
    """A column of text as numbers, if it holds nothing else. Codes like `007` stay text."""
    text = text.cat.remove_unused_categories()
    labels = [_with_point(label) if decimal == "," else label for label in text.cat.categories]
    numbers = np.array([*map(number_in, labels), math.nan])
    words = {label for label, number in zip(labels, numbers, strict=False) if math.isnan(number)}
    if words - {*DEFAULT_NA} or len(words) == len(labels) or _look_like_codes(labels):
        return text
    values = pd.Series(numbers[text.cat.codes], text.index)
    is_whole = all(label.lstrip("+-").isdecimal() for label in {*labels} - words)
    return values.astype("Int64" if values.hasnans else "int64") if is_whole else values


def _with_point(label: str) -> str:
    """From a table with decimal commas, in which `1.200` is a whole number."""
    return (label.replace(".", "") if _THOUSANDS.fullmatch(label) else label).replace(",", ".")


def _look_like_codes(labels: Sequence[str]) -> bool:
    return has_leading_zeros(labels) or any(map(_TOO_LONG_FOR_A_FLOAT.fullmatch, labels))


def value_of(variable: Variable, state: int, like: pd.Series) -> object:
    """A state as a value that fits among those of a column. A bin gives a number within it."""
    seen = like.dropna().unique().tolist()
    kind = pd.api.types.infer_dtype(seen) if seen else _kind_of_states(variable)
    if state < len(variable.bins):
        number = _number_within(variable.cuts or (), state)
        return number if kind in _NUMERIC else number_label(number)
    label = variable.states[state]
    label = next((old for old, new in variable.renamed if new == label), label)
    if kind == "boolean":
        return _TRUTH.get(label.lower(), label)
    if kind in _NUMERIC and not math.isnan(number := number_in(label)):
        return int(label) if label.lstrip("-").isdecimal() else number
    return label


def _kind_of_states(variable: Variable) -> str:
    words = variable.words
    if variable.bins or not (np.isnan([*map(number_in, words)]).any() or has_leading_zeros(words)):
        return "floating"
    return "boolean" if all(word.lower() in _TRUTH for word in words) else "string"


def _number_within(cuts: Sequence[float], state: int) -> float:
    """The middle of a bin, whole if the edges are. An outer bin is as wide as the next."""
    edges = list(cuts) or [0.0]
    widths = np.diff(edges) if len(edges) > 1 else [1.0]
    edges = [edges[0] - widths[0], *edges, edges[-1] + widths[-1]]
    if state == 0 and edges[0] < 0 <= edges[1]:  # what is never negative stays so
        edges[0] = 0.0
    middle = float(f"{(edges[state] + edges[state + 1]) / 2:.15g}")
    return math.ceil(middle) if all(edge % 1 == 0 for edge in edges) else middle


def with_values(column: pd.Series, rows: np.ndarray, values: np.ndarray) -> pd.Series:
    """A copy with values at some positions, in the column's own type if that can hold them."""
    if column.dtype == "category":
        new = [each for each in dict.fromkeys(values) if each not in column.cat.categories]
        known = column.cat.add_categories(new)
        codes = known.cat.codes.to_numpy(np.int64, copy=True)
        codes[rows] = known.cat.categories.get_indexer(pd.Index(values.tolist()))
        return pd.Series(pd.Categorical.from_codes(codes, dtype=known.dtype), column.index)
    cells = column.to_numpy(object, copy=True)
    cells[rows] = values
    mixed = pd.Series(cells, column.index, object)
    with suppress(TypeError, ValueError):
        own = mixed.astype(column.dtype)
        rounded = own.dtype.kind == "f" and pd.api.types.infer_dtype(values) in _NUMERIC
        if rounded or [*map(label_of, own.iloc[rows])] == [*map(label_of, values)]:
            return own
    return mixed.infer_objects()


def column_named(frame: pd.DataFrame, name: str) -> int | None:
    """The position of a variable's column. Its name in the frame may be a number."""
    names = [label_of(each) for each in frame.columns]
    return names.index(label_of(name)) if label_of(name) in names else None
