"""Checks of a SAS transport file.

pyreadstat reads half such a file without a word, and a second table in it as further rows.
"""

import re

import pyarrow as pa

from distbn.errors import InputError

_RECORD = 80
_BLOCK = _RECORD << 14
_TABLE_HEADER = b"HEADER RECORD*******MEMB"
_ROWS_HEADER = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8|  )   HEADER RECORD!{7} *(\d{0,15})")
"""The rows follow this record. Version 8 states their number in it, and version 5 has zeros."""


def check_transport_file(stream: pa.NativeFile, title: str, row_bytes: int) -> None:
    tables, start, stated_rows = 0, 0, 0
    for offset in range(0, stream.size(), _BLOCK):
        stream.seek(offset)
        block = stream.read(_BLOCK)
        tables += block.count(_TABLE_HEADER)
        if not start and (header := _ROWS_HEADER.search(block)):
            start, stated_rows = offset + header.start() + _RECORD, int(header[1] or 0)
    if tables > 1:
        raise InputError(f"{title} holds {tables} tables. Export each to a file of its own.")
    rows, padding = divmod(stream.size() - start, max(row_bytes, 1))
    stream.seek(stream.size() - padding)
    ends_in_row = stream.read().strip(b" \0")
    if stream.size() % _RECORD or ends_in_row or rows < stated_rows:
        raise InputError(f"{title} is cut off after {rows:,} rows. Copy or save it again.")
