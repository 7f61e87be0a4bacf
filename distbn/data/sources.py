"""Opening a table, whichever form it has."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from cluster.folder import title_of
from distbn.data.column import Source
from distbn.data.formats.arff_file import open_arff
from distbn.data.formats.delimited import open_delimited
from distbn.data.formats.file import DataFile
from distbn.data.formats.frames import open_arrow, open_feather, open_frame, open_parquet
from distbn.data.formats.statistical import STATISTICAL_FORMATS, open_statistical
from distbn.data.formats.workbook import open_workbook
from distbn.data.options import ReadOptions
from distbn.errors import InputError

Data = str | os.PathLike[str] | Any
"""A path, a DataFrame, a list of rows, or an Arrow table or anything that converts to one."""

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = (
    "CSV or other delimited text, Parquet, Feather, a workbook, ARFF, or a Stata, SPSS or SAS file"
)
_OTHER_SUFFIXES = {
    *(".7z", ".bz2", ".json", ".jsonl", ".pdf", ".pkl", ".rda", ".rdata", ".rds", ".sas7bcat"),
    *(".tar", ".xz", ".zip", ".zst"),
}


@contextmanager
def open_source(data: Data, settings: ReadOptions) -> Iterator[Source]:
    """Yield the source for `data`. Inside the block, a damaged file raises an InputError."""
    if isinstance(data := reopenable(data), DataFile):
        with _naming(data.title):
            yield _open_file(data, settings)
    else:
        source = _open_in_memory(data)
        _refuse_layout(settings, "Rearrange the table itself, as with frame.iloc[1:] or frame.T.")
        yield source


def reopenable(data: Data) -> Data:
    """For a caller that opens it twice: a pipe is read, and a URI fetched, only now."""
    if not isinstance(data, str | os.PathLike):
        return as_table(data)
    with _naming(title_of(data)):
        return DataFile(data)


@contextmanager
def _naming(title: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {title}: {str(error).strip()}") from None


def as_table(data: Data) -> Data:
    """A DataFrame for a list of rows, one row or a dict of columns. Other data as they are."""
    if not isinstance(data, list | tuple | Mapping):
        return data
    import pandas as pd

    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        data = [data]
    cells = data if isinstance(data, Mapping) else list(map(_by_name, data))
    try:
        return pd.DataFrame(cells, dtype=object).convert_dtypes()
    except ValueError as error:
        raise InputError(f"The data do not make a table: {error}.") from None


def _by_name(row: Any) -> dict[Any, Any]:
    """A dict, or a row of a frame: a Series or a named tuple."""
    if hasattr(row, "_asdict"):
        return row._asdict()
    if not hasattr(row, "items"):
        raise InputError(
            "Each row in a list must be a dict from the variables' names to values, "
            f"not {type(row).__name__}."
        )
    return dict(row.items())


def _open_in_memory(data: Any) -> Source:
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return open_frame(data)
    if isinstance(data, pa.Table):
        return open_arrow(data)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return open_arrow(pa.table(data))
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
    if signature == _PARQUET and suffix not in (".csv", ".tsv", ".txt"):
        suffix = ".parquet"
    if suffix not in (".parquet", ".feather", ".arrow", ".arff", *STATISTICAL_FORMATS):
        return open_delimited(file, settings)
    _refuse_layout(settings, f"{file.title} has names and rows of its own, so leave that out.")
    if suffix in STATISTICAL_FORMATS:
        return open_statistical(file, suffix, settings.encoding)
    if suffix == ".arff":
        return open_arff(file, settings.encoding)
    return open_parquet(file) if suffix == ".parquet" else open_feather(file)


def _refuse_layout(settings: ReadOptions, advice: str) -> None:
    changes = {
        "--header-row": settings.header_row not in (None, 1),
        "--skip-rows": settings.skip_rows,
        "--transpose": settings.transpose,
    }
    for option, given in changes.items():
        if given:
            raise InputError(f"{option} is for text files and workbooks. {advice}")
