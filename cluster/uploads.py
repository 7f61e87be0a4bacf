"""An object store cannot append, so a growing file is kept on a disk and uploaded whole."""

import errno
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

UPLOAD_SECONDS = 3.0
TIME_SHARE = 0.1
"""Uploads are spaced further apart if they would take more of the time."""
MOST_FAILURES = 3
"""In a row. Fewer may be a passing fault of the network."""


@contextmanager
def uploading(path: Path, upload: Callable[[bytes], None]) -> Iterator[Callable[[], None]]:
    """Upload it as it grows, and at the end. Yields a call that raises if uploads keep failing."""
    path.touch()
    uploads = _Uploads(path, upload)
    thread = threading.Thread(target=uploads.repeat, daemon=True)
    thread.start()
    try:
        yield uploads.check
    finally:
        uploads.ended.set()
        thread.join()
        uploads.catch_up()


class _Uploads:
    def __init__(self, path: Path, upload: Callable[[bytes], None]) -> None:
        self._path, self._upload, self._saved = path, upload, path.stat().st_size
        self._failures: list[OSError] = []
        self.ended = threading.Event()

    def repeat(self) -> None:
        took = 0.0
        while not self.ended.wait(max(UPLOAD_SECONDS, took / TIME_SHARE)):
            start = time.monotonic()
            with suppress(OSError):  # `check` reports it
                self.catch_up()
                took = time.monotonic() - start

    def catch_up(self) -> None:
        if self._path.stat().st_size == self._saved:
            return
        content = self._path.read_bytes()
        try:
            self._upload(content)
        except OSError as error:
            self._failures.append(failure := OSError(errno.EIO, str(error)))
            raise failure from error
        self._saved, self._failures = len(content), []

    def check(self) -> None:
        if len(failures := self._failures) >= MOST_FAILURES:
            raise failures[-1]
