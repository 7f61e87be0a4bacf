"""Writing a command's table of labels and numbers, as CSV or Parquet by the file's name."""

import csv
import io
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from distbn.errors import InputError
from distbn.files import as_text, atomic, refuse_existing

SUFFIXES = (".csv", ".csv.gz", ".parquet")
_NO_FORMULA = re.compile(r"[-+][\d.]*([eE][-+]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse before the work is done, not after."""
    if path.is_dir() or not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"--out takes a file whose name ends in one of {', '.join(SUFFIXES)}.")
    if not overwrite:
        refuse_existing(path)


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame whose columns are categorical or numeric."""
    with atomic(path) as draft:
        if path.suffix.lower() == ".parquet":
            frame.to_parquet(draft, index=False)
        else:
            _write_csv(frame, draft)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    """By Arrow, which is several times quicker than pandas but quotes all labels or none."""
    columns = [_guarded(column) for _, column in frame.items()]
    labels = (
        label
        for column in columns
        if isinstance(column, pa.DictionaryArray)
        for label in column.dictionary.to_pylist()
    )
    quoting = "needed" if any(map(_NEEDS_QUOTES.search, labels)) else "none"
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(map(_guard, frame.columns))
    with pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None) as file:
        file.write(header.getvalue().encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
        pyarrow.csv.write_csv(pa.table(columns, list(frame.columns)), file, options)


def _guarded(column: pd.Series) -> pa.Array:
    values = pa.array(column)
    if not isinstance(values, pa.DictionaryArray):
        return values
    labels = pa.array(map(_guard, values.dictionary.to_pylist()), pa.string())
    return pa.DictionaryArray.from_arrays(values.indices, labels)


def _guard(label: str) -> object:
    """A signed number or a lone sign runs nothing, and other programs need it as it is."""
    return label if _NO_FORMULA.fullmatch(label) else as_text(label)
