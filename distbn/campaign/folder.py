"""A campaign's folder: its grid, its journal, and the one process that may write them."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import ValidationError

from cluster.errors import FolderBusy
from cluster.folder import DiskFolder
from distbn.campaign.grid import Grid
from distbn.campaign.journal import Journal, appending
from distbn.errors import InputError

GRID = "campaign.json"
JOURNAL = "cells.jsonl"
RESULTS = "results.parquet"
REPORT = "report.html"
TABLES = "tables"
PLOTS = "plots"


def read_grid(folder: Path) -> Grid:
    path = folder / GRID
    if not path.is_file():
        raise InputError(f"{folder} holds no campaign. Give the --out of `distbn campaign run`.")
    try:
        return Grid.model_validate_json(path.read_bytes())
    except ValidationError as error:
        if any(fault["loc"] == ("version",) for fault in error.errors()):
            raise InputError(f"{path} is from a later distbn. Upgrade to read it.") from None
        raise InputError(
            f"{path} is damaged. Delete it and run the spec again; {JOURNAL} keeps the cells."
        ) from None


def check_folder(folder: Path) -> None:
    """Refuse a folder in which a campaign would write over something else. Creates nothing."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --out names a folder.")
    if (folder / GRID).exists():
        read_grid(folder)
    elif not (folder / JOURNAL).exists():
        for name in (RESULTS, REPORT, TABLES, PLOTS):
            if (folder / name).exists():
                raise InputError(f"{folder} holds no campaign, but has {name}. Choose another.")


@contextmanager
def _explaining_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS):
            raise
        raise OSError(
            f"Cannot write in {folder}: {error.strerror}. The cells that were stored are intact. "
            "Fix the cause, then run the same command."
        ) from error


@contextmanager
def writing(folder: Path, grid: Grid) -> Iterator[Journal]:
    """The grid replaces the last one. The journal keeps the cells of every grid."""
    check_folder(folder)
    disk = DiskFolder(folder)
    with _explaining_write_errors(folder), ExitStack() as stack:
        try:
            stack.enter_context(disk.locked())
            journal = stack.enter_context(appending(folder / JOURNAL))
        except FolderBusy as error:
            raise InputError(f"{error} Wait for it to end, or choose another folder.") from None
        except OSError as error:
            raise InputError(f"Cannot save a campaign in {folder}: {error.strerror}.") from None
        disk.write(GRID, grid.model_dump_json(by_alias=True).encode())
        yield journal
