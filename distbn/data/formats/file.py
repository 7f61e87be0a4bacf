"""A file of data, gzipped or not."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pyarrow as pa

from cluster.folder import Location, is_uri, title_of
from cluster.storage import fetch
from distbn.errors import InputError
from distbn.files import check_unpacked_size
from distbn.limits import MAX_LINE_BYTES

_GZIP = b"\x1f\x8b"


class DataFile:
    """A file that can be read from its start any number of times."""

    def __init__(self, location: Location) -> None:
        remote = is_uri(location)
        self.path = Path(title_of(location)).expanduser()
        self.title = title_of(location if remote else self.path)
        self._content = pa.py_buffer(fetch(str(location))) if remote else _read_pipe(self.path)
        with self._stored() as stream:
            self._gzipped = stream.read(len(_GZIP)) == _GZIP

    def open(self) -> pa.NativeFile:
        stored = self._stored()
        return pa.CompressedInputStream(stored, "gzip") if self._gzipped else stored

    def open_seekable(self) -> pa.NativeFile:
        if not self._gzipped:
            return self._stored()
        with self.open() as stream:
            check_unpacked_size(stream, self.title)
        with self.open() as stream:
            return pa.BufferReader(stream.read())

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[TextIO]:
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        try:
            with io.TextIOWrapper(self.open(), codec, newline="") as text:
                yield text
        except UnicodeError:
            raise self.not_text(encoding) from None

    def not_text(self, encoding: str) -> InputError:
        return InputError(
            f"{self.title} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding: "
            "Excel on Windows writes --encoding cp1252, or utf-16 for Unicode text."
        )

    def count_lines(self, most: int) -> int:
        """The lines in the file, counted without keeping them and only until `most` is passed.

        Readers call it first, since it refuses a line that is too long to hold.
        """
        lines, length = 1, 0
        with self.open() as stream:
            while lines <= most and (block := stream.read(1 << 20)):
                end = b"\n" if b"\n" in block else b"\r"
                if length + len(block.partition(end)[0]) > MAX_LINE_BYTES:
                    raise InputError(
                        f"Line {lines:,} of {self.title} is longer than the limit of "
                        f"{MAX_LINE_BYTES:,} bytes. A table has one line for each row."
                    )
                lines += block.count(end)
                length = len(block.rpartition(end)[2]) + (0 if end in block else length)
        return lines

    def _stored(self) -> pa.NativeFile:
        if self._content is not None:
            return pa.BufferReader(self._content)
        return pa.OSFile(os.fsencode(self.path))


def _read_pipe(path: Path) -> pa.Buffer | None:
    """The content of a pipe, which can be read only once. None for an ordinary file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the table file in it.")
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    return None if path.is_file() else pa.py_buffer(path.read_bytes())
