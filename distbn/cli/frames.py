"""Writing a command's table of labels and numbers, as CSV or Parquet by the file's name."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from distbn.errors import InputError, listing
from distbn.files import FORMULA_SIGNS, atomic, refuse_existing
from distbn.model.export import refuse_uri

SUFFIXES = (".csv", ".csv.gz", ".parquet")
# These run nothing in a spreadsheet, and other programs need them as they are.
_SIGN_OR_NUMBER = re.compile(r"[-+][\d.]*([eE][-+]?\d+)?")
_GUARD_NAMES = {"'": "an apostrophe", "\u00a0": "a no-break space"}
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse before the work is done, not after."""
    refuse_uri(path)
    if path.is_dir() or not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"--out takes a file whose name ends in one of {', '.join(SUFFIXES)}.")
    if not overwrite:
        refuse_existing(path)


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def write_frame(frame: pd.DataFrame, path: Path, guard: str = "'") -> None:
    """In CSV, `guard` precedes would-be formulas."""
    if is_parquet(path) and len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"Parquet cannot hold two columns called {twice[0]!r}. Write a .csv file.")
    with atomic(path) as draft:
        if is_parquet(path):
            frame.to_parquet(draft, index=False)
        else:
            columns = [_plain(column) for _, column in frame.items()]
            _write_csv(*_guarded(list(frame.columns), columns, guard), draft)


def _plain(column: pd.Series) -> pd.Series:
    """Numbers as they are, and all else as categories of text."""
    if column.dtype.kind in "iuf":
        return column
    if column.dtype != "category":
        column = column.astype("string").astype("category")
    return column.cat.rename_categories(str)


def _labels(columns: Sequence[pd.Series]) -> Iterator[str]:
    return chain.from_iterable(each.cat.categories for each in columns if each.dtype == "category")


def _guarded(
    names: list[str], columns: list[pd.Series], guard: str
) -> tuple[list[str], list[pd.Series]]:
    guarded = {
        text: guard + text
        for text in chain(names, _labels(columns))
        if text.startswith(FORMULA_SIGNS) and not _SIGN_OR_NUMBER.fullmatch(text)
    }
    if not guarded:
        return names, columns
    logging.getLogger("distbn").warning(
        f"Written after {_GUARD_NAMES[guard]}, so that a spreadsheet takes them as text: "
        f"{listing(map(repr, guarded))}. A .parquet file holds them as they are."
    )
    return [guarded.get(name, name) for name in names], [
        each.cat.rename_categories(guarded) if each.dtype == "category" else each
        for each in columns
    ]


def _write_csv(names: list[str], columns: list[pd.Series], path: Path) -> None:
    """By Arrow, which is several times quicker than pandas but quotes all labels or none."""
    needs_quotes = any(map(_NEEDS_QUOTES.search, _labels(columns)))
    options = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none"
    )
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(names)
    table = pa.table([pa.array(column) for column in columns], names=names)
    with pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None) as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(table, file, options)
