"""Writing a command's table of labels and numbers, as CSV or Parquet by the file's name."""

import csv
import io
import logging
import re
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


def write_frame(frame: pd.DataFrame, path: Path, guard: str = "'") -> None:
    """Write categorical and numeric columns. In CSV, `guard` precedes would-be formulas."""
    with atomic(path) as draft:
        if path.suffix.lower() == ".parquet":
            frame.to_parquet(draft, index=False)
        else:
            _write_csv(_guarded(frame, guard), draft)


def _labels(frame: pd.DataFrame) -> dict[str, list[str]]:
    categorical = frame.select_dtypes("category")
    return {name: list(column.cat.categories) for name, column in categorical.items()}


def _guarded(frame: pd.DataFrame, guard: str) -> pd.DataFrame:
    labels = _labels(frame)
    guarded = {
        text: guard + text
        for text in chain(frame.columns, *labels.values())
        if text.startswith(FORMULA_SIGNS) and not _SIGN_OR_NUMBER.fullmatch(text)
    }
    if not guarded:
        return frame
    logging.getLogger("distbn").warning(
        f"Written after {_GUARD_NAMES[guard]}, so that a spreadsheet takes them as text: "
        f"{listing(map(repr, guarded))}. A .parquet file holds them as they are."
    )
    frame = frame.copy(deep=False)
    for name in labels:
        frame[name] = frame[name].cat.rename_categories(guarded)
    return frame.rename(columns=guarded)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    """By Arrow, which is several times quicker than pandas but quotes all labels or none."""
    needs_quotes = any(map(_NEEDS_QUOTES.search, chain(*_labels(frame).values())))
    options = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none"
    )
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(frame.columns)
    with pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None) as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
