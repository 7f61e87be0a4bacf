"""cells.jsonl: a line for each cell as it ends. A cell's last line is its result."""

import json
import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

VERSION = 1
SECONDS_BETWEEN_SYNCS = 1

Record = Mapping[str, Any]

_log = logging.getLogger("distbn")


class Journal:
    """Indexes the lines that the file had when it was opened, and reads them on demand."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._synced = file, time.monotonic()
        self._offsets: dict[str, int] = {}
        self.end = self.damaged = 0
        file.seek(0)
        for line in file:
            if not line.endswith(b"\n"):  # still being written, or its writer was killed
                break
            try:
                self._offsets[json.loads(line)["key"]] = self.end
            except (ValueError, KeyError, TypeError):
                self.damaged += 1
            self.end += len(line)

    def get(self, key: str) -> Record | None:
        if key not in self._offsets:
            return None
        self._file.seek(self._offsets[key])
        return json.loads(self._file.readline())

    def append(self, key: str, record: Record) -> None:
        """A killed process loses no line, and a power cut those of the last second's cells."""
        line = json.dumps({"version": VERSION, "key": key, **record}, separators=(",", ":"))
        self._file.write(f"{line}\n".encode())
        self._file.flush()
        if time.monotonic() - self._synced >= SECONDS_BETWEEN_SYNCS:
            self.sync()

    def sync(self) -> None:
        os.fsync(self._file.fileno())
        self._synced = time.monotonic()


@contextmanager
def reading(path: Path) -> Iterator[Journal]:
    with (path if path.exists() else Path(os.devnull)).open("rb") as file:
        yield Journal(file)


@contextmanager
def appending(path: Path) -> Iterator[Journal]:
    """For the one process that holds the folder's lock."""
    with path.open("a+b") as file:
        journal = Journal(file)
        if journal.damaged:
            _log.warning("Passed over %d damaged lines of %s.", journal.damaged, path)
        file.truncate(journal.end)
        yield journal
        journal.sync()
