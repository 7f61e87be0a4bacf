"""Folders behind a URI, through pyarrow's file systems."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import pyarrow as pa
from pyarrow import fs

from cluster.folder import LOCK, TEMPORARY, DiskFolder, Folder, title_of

RENEW_SECONDS = 2.0
LEASE_SECONDS = 10.0
SETTLE_SECONDS = 0.5


def open_remote_folder(uri: str) -> Folder:
    system, path = _resolve(uri)
    if isinstance(system, fs.LocalFileSystem):
        return DiskFolder(Path(path))
    return RemoteFolder(system, path, title_of(uri))


def read_remote_file(uri: str) -> bytes:
    return _read(*_resolve(uri))


def _resolve(uri: str) -> tuple[fs.FileSystem, str]:
    try:
        return fs.FileSystem.from_uri(uri)
    except (pa.ArrowException, OSError, ImportError, ValueError) as error:
        raise OSError(str(error).replace(uri, title_of(uri))) from None


def _read(system: fs.FileSystem, path: str) -> bytes:
    with system.open_input_stream(path, compression=None) as stream:
        return stream.read()


class RemoteFolder(Folder):
    """Object stores have no locks, so the lock is a lease: a file that its owner keeps changing.

    One that is unchanged for `LEASE_SECONDS` was left by a dead process. No clocks are compared.
    An owner that was only suspended notices before its next write that it has lost the lease.
    """

    def __init__(self, system: fs.FileSystem, path: str, title: str) -> None:
        self.title = title
        self._system, self._root = system, PurePosixPath(path)
        self._owner = secrets.token_hex(8).encode()

    def names(self, subfolder: str = "") -> list[str]:
        selector = fs.FileSelector(self._path(subfolder), allow_not_found=True)
        return sorted(info.base_name for info in self._system.get_file_info(selector))

    def read(self, name: str) -> bytes:
        return _read(self._system, self._path(name))

    def write(self, name: str, content: bytes) -> None:
        self._require_lease()
        if "/" in name:
            self._system.create_dir(str((self._root / name).parent))
        self._put(TEMPORARY, content)
        self._system.move(self._path(TEMPORARY), self._path(name))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._system.delete_file(self._path(name))

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._system.create_dir(self._path(""))
        self._wait_for_expiry()
        self._put(LOCK, self._owner)
        time.sleep(SETTLE_SECONDS)  # of two that start together, the later writer wins
        self._require_lease()
        released = threading.Event()
        renewer = threading.Thread(target=self._renew_lease, args=[released], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            released.set()
            renewer.join()
            with suppress(OSError):  # a lease that is left behind expires
                self._require_lease()
                self.delete(LOCK)

    def _wait_for_expiry(self) -> None:
        first, expiry = self._lease(), time.monotonic() + LEASE_SECONDS
        while (lease := self._lease()) and time.monotonic() < expiry:
            if lease != first:
                raise self.busy()
            time.sleep(RENEW_SECONDS / 4)

    def _renew_lease(self, released: threading.Event) -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(OSError):  # the next write reports it
                self._require_lease()
                self._put(LOCK, self._owner + secrets.token_hex(8).encode())

    def _require_lease(self) -> None:
        if not self._lease().startswith(self._owner):
            raise self.busy()

    def _lease(self) -> bytes:
        try:
            return self.read(LOCK)
        except FileNotFoundError:
            return b""

    def _put(self, name: str, content: bytes) -> None:
        with self._system.open_output_stream(self._path(name), compression=None) as stream:
            stream.write(content)

    def _path(self, name: str) -> str:
        return str(self._root / name)
