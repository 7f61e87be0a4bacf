"""Folders whose files are written atomically, and the locations that name them."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from cluster.errors import FolderBusy

Location = str | os.PathLike[str]

TEMPORARY = ".draft"
"""On a disk one name is safe under the lock, and the next write replaces what a killed one left."""
LOCK = ".lock"

_SCHEME = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)[^/:]*:[^?]*@")


def is_uri(location: object) -> bool:
    return isinstance(location, str) and bool(_SCHEME.match(location))


def title_of(location: Location) -> str:
    """The location as it may be shown or stored. A URI can hold a key, and a token after `?`."""
    if not is_uri(location):
        return str(location)
    return _CREDENTIALS.sub("", str(location)).partition("?")[0]


class Folder(ABC):
    """A file's name may have slashes in it. Every error is an `OSError`."""

    title: str

    @abstractmethod
    def names(self, subfolder: str = "") -> list[str]:
        """What is directly in `subfolder`, sorted. Empty if there is no such folder."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def write(self, name: str, content: bytes) -> None:
        """Add or replace a file atomically. The caller must hold the lock."""

    @abstractmethod
    def delete(self, name: str) -> None: ...

    @abstractmethod
    def locked(self) -> AbstractContextManager[None]:
        """Create the folder and be its only writer, or raise `FolderBusy`."""

    def busy(self) -> FolderBusy:
        return FolderBusy(f"Another process is writing {self.title}.")


class DiskFolder(Folder):
    def __init__(self, path: Path) -> None:
        self.title = str(path)
        self.path = path.absolute()

    def names(self, subfolder: str = "") -> list[str]:
        try:
            return sorted(path.name for path in (self.path / subfolder).iterdir())
        except FileNotFoundError:
            return []

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        temporary, target = self.path / TEMPORARY, self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # or a power cut could leave the renamed file empty
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, and drops it however its owner ends."""
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / LOCK).acquire(blocking=False)
        except Timeout:
            raise self.busy() from None
        with lock:
            try:
                yield
            finally:
                with suppress(OSError):  # filelock notices if it has locked a deleted file
                    self.delete(LOCK)
