"""DataFrames, Arrow tables, and Parquet and Feather files."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from distbn.data.choices import DEFAULT_NA
from distbn.data.column import Column, Declared, Source, distinct_labels
from distbn.data.formats.file import DataFile
from distbn.data.labels import MISSING, NumberLabels, label_of
from distbn.data.numbers import Numbers
from distbn.limits import MAX_STATES

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_PANDAS_NUMBERS = re.compile(r"float(32|64)|u?int(16|32|64)", re.IGNORECASE)
_NO_NUMBER = f"^({'|'.join(map(re.escape, [MISSING, '.', *DEFAULT_NA]))})$"


def open_frame(frame: Any) -> Source:
    names = list(map(label_of, frame.columns))

    def load(positions: Sequence[int]) -> list[Column]:
        series = [column for _, column in frame.items()]
        return [_pandas_column(names[each], series[each]) for each in positions]

    def locate(row: int) -> str:
        (label,) = frame.index[row : row + 1].tolist()
        return f"the row with index {label!r}" + f" (iloc {row})" * (not frame.index.is_unique)

    return Source("the table", names, len(frame), load, locate)


def open_arrow(table: pa.Table) -> Source:
    return _arrow_source("the table", table.schema, table.num_rows, table.column)


def open_parquet(file: DataFile) -> Source:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(file.open_seekable())
    keys = parquet.schema_arrow.names

    def fetch(position: int) -> pa.ChunkedArray:
        return parquet.read([keys[position]], use_threads=False)[keys[position]]

    return _arrow_source(file.title, parquet.schema_arrow, parquet.metadata.num_rows, fetch)


def open_feather(file: DataFile) -> Source:
    stream = file.open_seekable()

    def fetch(position: int) -> pa.ChunkedArray:
        options = pa.ipc.IpcReadOptions(included_fields=[position], use_threads=False)
        return pa.ipc.open_file(stream, options=options).read_all().column(0)

    schema = pa.ipc.open_file(stream).schema
    return _arrow_source(file.title, schema, len(fetch(0)) if schema.names else 0, fetch)


def arrow_column(name: str, values: pa.ChunkedArray, nominal: bool = False) -> Column:
    """A column from chunks that share one dictionary, with no null index or unused entry."""
    chunks = [chunk for chunk in values.chunks if len(chunk)]
    if not chunks:
        return Column.of(name, [], np.empty(0, np.uint8))
    # Arrow's own `to_numpy` imports pandas, which takes longer than reading most files.
    parts: list[Any] = [np.from_dlpack(chunk.indices) for chunk in chunks]
    cells, codes = chunks[0].dictionary, np.concatenate(parts)
    if len(cells) > MAX_STATES and (numbers := _plain_numbers(cells)) is not None:
        labels = NumberLabels(cells, np.arange(len(cells), dtype=np.int32), numbers)
        return Column(name, labels, codes, nominal)
    return Column.of(name, _labels(cells), codes, nominal)


def _plain_numbers(cells: pa.Array) -> Numbers | None:
    """The number in each cell, if all are finite or a usual mark of a missing value."""
    from pyarrow.compute import replace_substring_regex

    if pa.types.is_string(cells.type) and not cells.null_count:  # or two may be MISSING
        cells = replace_substring_regex(cells, _NO_NUMBER, "nan")
    elif not (pa.types.is_float64(cells.type) or pa.types.is_integer(cells.type)):
        return None
    try:
        numbers = _to_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(numbers).any() else numbers  # Arrow reads the word `Infinity` too


def _to_numpy(floats: pa.Array) -> Numbers:
    """With NaN for null."""
    numbers = np.full(len(floats), np.nan)
    valid = np.from_dlpack(floats.is_valid().cast(pa.uint8())).view(bool)
    numbers[valid] = np.from_dlpack(floats.drop_null())
    return numbers


def _one_value_per_label(floats: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow tells -0.0 from 0.0, and null from NaN, and one NaN from another."""
    numbers = _to_numpy(pa.concat_arrays(floats.chunks)) + 0.0
    numbers[np.isnan(numbers)] = np.nan
    buffers = [None, pa.py_buffer(numbers)]
    return pa.chunked_array([pa.Array.from_buffers(pa.float64(), len(numbers), buffers)])


def _labels(values: pa.Array | pa.ChunkedArray) -> list[str]:
    try:
        return list(map(label_of, values.to_pylist()))
    except OverflowError:  # Python's dates end in the year 9999
        return list(map(_label_in_any_year, values))


def _label_in_any_year(value: pa.Scalar) -> str:
    try:
        return label_of(value.as_py())
    except OverflowError:
        return value.cast(pa.string()).as_py()


def _arrow_source(
    title: str, schema: pa.Schema, rows: int, fetch: Callable[[int], pa.ChunkedArray]
) -> Source:
    kept = [place for place, key in enumerate(schema.names) if not _PANDAS_INDEX.fullmatch(key)]
    names = [label_of(schema.field(place).name) for place in kept]

    def load(positions: Sequence[int]) -> list[Column]:
        return [_typed_column(names[each], fetch(kept[each])) for each in positions]

    return Source(title, names, rows, load, lambda row: f"row {row + 1:,} of {title}")


def _typed_column(name: str, values: pa.ChunkedArray) -> Column:
    if not pa.types.is_dictionary(values.type):
        return _plain_column(name, values)
    column = _plain_column(name, values.cast(values.type.value_type), nominal=True)
    if not values.type.ordered:
        return column
    categories = (label for chunk in values.chunks for label in _labels(_widened(chunk.dictionary)))
    return column.declare(Declared(order=distinct_labels(categories)))


def _widened(values: Any) -> Any:
    """Single precision as it is written: 0.1, not 0.10000000149."""
    single = pa.types.is_float32(values.type)
    return values.cast(pa.string()).cast(pa.float64()) if single else values


def _plain_column(name: str, values: pa.ChunkedArray, nominal: bool = False) -> Column:
    values = _widened(values)
    if pa.types.is_float64(values.type) and len(values):
        values = _one_value_per_label(values)
    try:
        encoded = values.dictionary_encode(null_encoding="encode")
    except pa.ArrowNotImplementedError:  # lists, records and extension types
        return Column.of(name, _labels(values), np.arange(len(values)))
    return arrow_column(name, encoded, nominal)


def _pandas_column(name: str, series: Any) -> Column:
    if series.dtype.name == "category":
        return _category_column(name, series.array)
    if _PANDAS_NUMBERS.fullmatch(str(series.dtype)):
        return _plain_column(name, pa.chunked_array([pa.array(series)]))
    try:
        codes, values = series.factorize()
    except TypeError:  # lists and other values that cannot be hashed
        codes, values = series.map(str, na_action="ignore").factorize()
    # Going through NumPy keeps low precision, which `tolist` would widen.
    labels = list(map(label_of, values.to_numpy() if values.dtype.kind == "f" else values.tolist()))
    if (codes < 0).any():
        codes, labels = codes + 1, [MISSING, *labels]
    return Column.of(name, labels, codes)


def _category_column(name: str, values: Any) -> Column:
    from pandas import factorize

    categories = values.categories.tolist()
    codes, used = factorize(values.codes)
    labels = [MISSING if code < 0 else label_of(categories[code]) for code in used.tolist()]
    column = Column.of(name, labels, codes, nominal=True)
    return column.declare(Declared(order=distinct_labels(categories))) if values.ordered else column
