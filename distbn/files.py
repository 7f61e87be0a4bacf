"""Handling files so that no work is lost, memory suffices and users' text stays text."""

import csv
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from distbn.errors import InputError

FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
MAX_UNPACKED_BYTES = 1 << 30
"""Of a gzipped file that must be held in memory to be read."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")


def check_unpacked_size(stream: BufferedIOBase, title: str) -> None:
    """Count the bytes without keeping them, since a small file may expand beyond the memory."""
    size = 0
    while block := stream.read(1 << 20):
        if (size := size + len(block)) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{title} expands beyond the limit of {MAX_UNPACKED_BYTES:,} bytes. If that is "
                "its true size, unpack it first."
            )


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running a name or label as a formula, by a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_SIGNS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file meant for people."""
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)
