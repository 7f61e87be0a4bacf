"""Folders behind a URI, through pyarrow's file systems."""

import re
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs

from cluster.folder import LOCK, TEMPORARY, DiskFolder, Folder, title_of
from cluster.uploads import uploading

RENEW_SECONDS = 2.0
LEASE_SECONDS = 10.0
SETTLE_SECONDS = 0.5
_DRAFT = re.compile(re.escape(TEMPORARY) + "(-[0-9a-f]{16})?")
_WITHOUT_FOLDERS = ("s3", "gcs")
_HOST_AND_PATH = re.compile(r"^(.+?://[^/?]*)([^?]*)")
_BARE_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")


def open_remote_folder(uri: str) -> Folder:
    system, path = _resolve(uri)
    if isinstance(system, fs.LocalFileSystem):
        return DiskFolder(Path(path))
    return RemoteFolder(system, path, title_of(uri))


def read_remote_file(uri: str) -> bytes:
    return _read(*_resolve(uri))


def _resolve(uri: str) -> tuple[fs.FileSystem, str]:
    escaped = _escape(uri)
    try:
        return fs.FileSystem.from_uri(escaped)
    except (pa.ArrowException, OSError, ImportError, ValueError) as error:
        raise OSError(str(error).replace(escaped, title_of(uri))) from None


def _escape(uri: str) -> str:
    """People write a key as the store shows it, with its spaces. What is escaped stays so."""
    _, host, path, query = _HOST_AND_PATH.split(uri)
    return host + quote(_BARE_PERCENT.sub("%25", path), safe="/%:@+=") + query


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
        try:
            with self._reporting_absence(name):
                return _read(self._system, self._path(name))
        except FileNotFoundError:
            raise
        except OSError:  # it is listed, but may have been written only after that request
            return _read(self._system, self._path(name))

    def write(self, name: str, content: bytes) -> None:
        self._require_lease()
        self._replace(name, content)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._reporting_absence(name):
            self._system.delete_file(self._path(name))

    @contextmanager
    def local_copy(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="distbn-") as scratch:
            path = Path(scratch, PurePosixPath(name).name)
            with suppress(FileNotFoundError):
                path.write_bytes(self.read(name))
            yield path

    @contextmanager
    def growing(self, name: str) -> Iterator[tuple[Path, Callable[[], None]]]:
        with self.local_copy(name) as path, uploading(path, partial(self.write, name)) as check:
            yield path, check

    @contextmanager
    def staging(self, subfolders: Sequence[str] = ()) -> Iterator[Path]:
        """The files of `subfolders` are there as empty ones, to show which the caller deletes."""
        earlier = {f"{folder}/{name}" for folder in subfolders for name in self.names(folder)}
        with tempfile.TemporaryDirectory(prefix="distbn-") as scratch:
            for path in (Path(scratch, name) for name in earlier):
                path.parent.mkdir(exist_ok=True)
                path.touch()
            yield Path(scratch)
            for path in sorted(filter(Path.is_file, Path(scratch).rglob("*"))):
                earlier.discard(name := path.relative_to(scratch).as_posix())
                if content := path.read_bytes():
                    self._replace(name, content)
        for name in earlier:
            self.delete(name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._make_folder("")
        self._wait_for_expiry()
        self._put(LOCK, self._owner)
        time.sleep(SETTLE_SECONDS)  # of two that start together, the later writer wins
        self._require_lease()
        released = threading.Event()
        renewer = threading.Thread(target=self._renew_lease, args=[released], daemon=True)
        renewer.start()
        try:
            self._delete_drafts()
            yield
        finally:
            released.set()
            renewer.join()
            with suppress(OSError):  # a lease that is left behind expires
                self._require_lease()
                self.delete(LOCK)

    def _replace(self, name: str, content: bytes) -> None:
        self._make_folder(name.rpartition("/")[0])
        # A new name each time: GCS allows an object one write a second, and an owner that has
        # lost the lease may still be writing.
        draft = f"{TEMPORARY}-{secrets.token_hex(8)}"
        self._put(draft, content)
        self._system.move(self._path(draft), self._path(name))

    def _make_folder(self, name: str) -> None:
        """Where folders are only prefixes, pyarrow would still ask for rights to all the bucket."""
        if self._system.type_name not in _WITHOUT_FOLDERS:
            self._system.create_dir(self._path(name))

    @contextmanager
    def _reporting_absence(self, name: str) -> Iterator[None]:
        """To those who may list only a prefix, S3 calls a missing object a forbidden one."""
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError:
            folder, _, file = name.rpartition("/")
            if file in self.names(folder):
                raise
            raise FileNotFoundError(f"{self.title} holds no {name}.") from None

    def _delete_drafts(self) -> None:
        """Those that killed writers left."""
        for name in self.names():
            if _DRAFT.fullmatch(name):
                self.delete(name)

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
