"""A campaign's folder, on a disk or at a URI: its files, and the one process that writes them."""

import errno
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from pydantic import ValidationError

from cluster.errors import FolderBusy, cause_of
from cluster.folder import Location, inside, title_of
from cluster.storage import open_folder
from distbn.campaign.grid import Grid
from distbn.campaign.journal import Journal, appending, reading, temporary
from distbn.errors import InputError, listing

GRID = "campaign.json"
JOURNAL = "cells.jsonl"
RESULTS = "results.parquet"
REPORT = "report.html"
TABLES = "tables"
PLOTS = "plots"
SHARDS = "shards"

_log = logging.getLogger("distbn")


def names_in(folder: Location) -> list[str]:
    try:
        return open_folder(folder).names()
    except NotADirectoryError as error:
        raise InputError(f"{error.filename} is a file, or lies in one. Name a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {title_of(folder)}: {cause_of(error)}.") from None


def read_grid(folder: Location) -> Grid:
    title, path = title_of(folder), title_of(inside(folder, GRID))
    if GRID not in (names := names_in(folder)):
        if SHARDS in names:
            raise InputError(f"{title} holds only shards. Join them with `distbn campaign merge`.")
        raise InputError(f"{title} holds no campaign. Give the --out of `distbn campaign run`.")
    try:
        return Grid.model_validate_json(open_folder(folder).read(GRID))
    except ValidationError as error:
        if any(fault["loc"] == ("version",) for fault in error.errors()):
            raise InputError(f"{path} is from a later distbn. Upgrade to read it.") from None
        raise InputError(
            f"{path} is damaged. Delete it and run the spec again; {JOURNAL} keeps the cells."
        ) from None


def check_folder(folder: Location) -> Grid | None:
    """Refuse a folder in which a campaign would write over something else. Creates nothing.

    Returns the grid that it holds, if any.
    """
    if GRID in (names := names_in(folder)):
        return read_grid(folder)
    for name in (RESULTS, REPORT, TABLES, PLOTS):
        if name in names and JOURNAL not in names:
            raise InputError(
                f"{title_of(folder)} holds no campaign, but has {name}. Choose another."
            )
    return None


@contextmanager
def stored_in(*folders: Location) -> Iterator[Journal]:
    """The folders' journals as one, to read. They may be written meanwhile."""
    if len(folders) == 1:
        with open_folder(folders[0]).local_copy(JOURNAL) as path, reading(path) as journal:
            _warn_of_damage(folders[0], journal)
            yield journal
    else:
        with temporary() as journal:
            copy_lines(folders, journal)
            yield journal


def copy_lines(folders: Sequence[Location], journal: Journal) -> None:
    for folder in folders:
        with stored_in(folder) as other:
            journal.take(other, other.all_keys())


@contextmanager
def writing(folder: Location, grid: Grid) -> Iterator[Journal]:
    """The grid replaces the last one. The journal keeps the cells of every grid."""
    check_folder(folder)
    store = open_folder(folder)
    with _explaining_write_errors(store.title), ExitStack() as stack:
        try:
            stack.enter_context(store.locked())
            path, check = stack.enter_context(store.growing(JOURNAL))
            journal = stack.enter_context(appending(path, check))
        except FolderBusy as error:
            raise InputError(f"{error} Wait for it to end, or choose another folder.") from None
        except OSError as error:
            raise InputError(
                f"Cannot save a campaign in {store.title}: {cause_of(error)}."
            ) from None
        _warn_of_damage(folder, journal)
        store.write(GRID, grid.model_dump_json(by_alias=True).encode())
        yield journal


def _warn_of_damage(folder: Location, journal: Journal) -> None:
    if journal.damaged:
        _log.warning(
            "Passed over damaged lines of %s: %s. Delete them to end this warning.",
            title_of(inside(folder, JOURNAL)),
            listing(map(str, journal.damaged)),
        )


@contextmanager
def _explaining_write_errors(title: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO):
            raise
        raise OSError(
            f"Cannot write in {title}: {cause_of(error)}. The cells that were stored are intact. "
            "Fix the cause, then run the same command."
        ) from error
