"""Opening a table, whichever form it has."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from cluster.folder import title_of
from distbn.data.column import Source
from distbn.data.formats.arff_file import open_arff
from distbn.data.formats.delimited import open_delimited
from distbn.data.formats.file import DataFile
from distbn.data.formats.frames import open_arrow, open_frame, open_parquet
from distbn.data.formats.workbook import open_workbook
from distbn.data.options import ReadOptions
from distbn.errors import InputError

Data = str | os.PathLike[str] | Any
"""A path, a pandas DataFrame, or an Arrow table or anything that converts to one."""

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = "CSV or other delimited text, Parquet, xlsx, xls, ods or ARFF, plain or gzipped"
_OTHER_SUFFIXES = {
    *(".7z", ".arrow", ".bz2", ".dta", ".feather", ".json", ".jsonl", ".pdf", ".pkl", ".rda"),
    *(".rdata", ".rds", ".sas7bdat", ".sav", ".tar", ".xz", ".zip", ".zst"),
}


@contextmanager
def open_source(data: Data, settings: ReadOptions) -> Iterator[Source]:
    """Yield the source for `data`. Inside the block, a damaged file raises an InputError."""
    if isinstance(data, str | os.PathLike):
        try:
            yield _open_file(DataFile(data), settings)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {title_of(data)}: {str(error).strip()}") from None
    elif "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        yield open_frame(data)
    elif isinstance(data, pa.Table):
        yield open_arrow(data)
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        yield open_arrow(pa.table(data))
    else:
        kind = type(data).__name__
        raise InputError(f"The data must be a path, a DataFrame or an Arrow table, not {kind}.")


def _open_file(file: DataFile, settings: ReadOptions) -> Source:
    suffix = Path(file.path.name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_SUFFIXES:
        raise InputError(f"Cannot read {suffix} files. Save {file.title} as {_FORMATS}.")
    with file.open() as stream:
        signature = stream.read(4)
    if not signature:
        raise InputError(f"{file.title} is empty.")
    if signature in _WORKBOOKS or suffix == ".xlsx":
        return open_workbook(file, settings)
    if suffix == ".parquet" or (signature == _PARQUET and suffix not in (".csv", ".tsv", ".txt")):
        return open_parquet(file)
    if suffix == ".arff":
        return open_arff(file, settings.encoding)
    return open_delimited(file, settings)
