"""cells.jsonl: a line for each cell as it ends. A cell's last line is its result."""

import json
import math
import os
import tempfile
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from distbn.campaign.records import key_of

VERSION = 1
SECONDS_BETWEEN_SYNCS = 1

Record = Mapping[str, Any]


class Journal:
    """Indexes the lines that the file had when opened and those it adds, and reads on demand."""

    def __init__(self, file: BinaryIO, check_saving: Callable[[], None] = lambda: None) -> None:
        self._file, self._check_saving, self._synced = file, check_saving, time.monotonic()
        self._offsets: dict[str, int] = {}
        self.end = 0
        self.damaged: list[int] = []  # the lines' numbers
        file.seek(0)
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):  # still being written, or its writer was killed
                break
            try:
                self._offsets[key_of(line.removeprefix(BOM_UTF8))] = self.end
            except ValueError:
                self.damaged.append(number)
            self.end += len(line)

    def all_keys(self) -> list[str]:
        return list(self._offsets)

    def get(self, key: str) -> Record | None:
        if key not in self._offsets:
            return None
        self._file.seek(self._offsets[key])
        return json.loads(self._file.readline())

    def append(self, key: str, record: Record) -> None:
        """A killed process loses no line, and a power cut those of the last second's cells."""
        line = json.dumps({"version": VERSION, "key": key, **record}, separators=(",", ":"))
        start = self._file.seek(0, os.SEEK_END)
        self._file.write(f"{line}\n".encode())
        self._file.flush()
        self._offsets[key] = start
        if time.monotonic() - self._synced >= SECONDS_BETWEEN_SYNCS:
            self.sync()
        self._check_saving()

    def take(self, other: "Journal", keys: Iterable[str]) -> None:
        """Add the other's lines of these keys, where they are new or better."""
        for key in keys:
            if (theirs := other.get(key)) and _worth(theirs) > _worth(self.get(key)):
                self.append(key, theirs)

    def sync(self) -> None:
        os.fsync(self._file.fileno())
        self._synced = time.monotonic()


def _worth(record: Record | None) -> tuple[int, float]:
    """A success beats a failure, and a failure beats one that was given less time."""
    if record is None:
        return 0, 0
    return (1, record.get("timeout") or math.inf) if "reason" in record else (2, 0)


@contextmanager
def temporary() -> Iterator[Journal]:
    with tempfile.TemporaryDirectory() as scratch, appending(Path(scratch, "lines")) as journal:
        yield journal


@contextmanager
def reading(path: Path) -> Iterator[Journal]:
    with (path if path.exists() else Path(os.devnull)).open("rb") as file:
        yield Journal(file)


@contextmanager
def appending(path: Path, check_saving: Callable[[], None] = lambda: None) -> Iterator[Journal]:
    """For the one process that holds the folder's lock."""
    with path.open("a+b") as file:
        journal = Journal(file, check_saving)
        file.truncate(journal.end)
        yield journal
        journal.sync()
