"""Folders whose files are written atomically, and the locations that name them."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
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


def inside(location: Location, name: str) -> Location:
    """The location of a file or subfolder."""
    if not is_uri(location):
        return Path(location, name)
    path, mark, query = str(location).partition("?")
    return f"{path.removesuffix('/')}/{name}{mark}{query}"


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

    @abstractmethod
    def local_copy(self, name: str) -> AbstractContextManager[Path]:
        """A path at which to read the file. It exists if the file does."""

    @abstractmethod
    def growing(self, name: str) -> AbstractContextManager[tuple[Path, Callable[[], None]]]:
        """A path at which to append to the file, and a call that raises if saving it fails.

        The caller must hold the lock.
        """

    @abstractmethod
    def staging(self, subfolders: Sequence[str] = ()) -> AbstractContextManager[Path]:
        """A path under which to write files, or delete those of `subfolders`, without the lock."""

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

    def local_copy(self, name: str) -> AbstractContextManager[Path]:
        return nullcontext(self.path / name)

    def growing(self, name: str) -> AbstractContextManager[tuple[Path, Callable[[], None]]]:
        return nullcontext((self.path / name, lambda: None))

    def staging(self, subfolders: Sequence[str] = ()) -> AbstractContextManager[Path]:
        return nullcontext(self.path)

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
