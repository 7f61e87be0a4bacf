"""Results go to stdout, notices to stderr."""

import json
import logging
import sys
from collections.abc import Mapping, Sequence
from itertools import zip_longest

_log = logging.getLogger("distbn")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: the live display swaps sys.stderr to keep notices above itself.
        print(record.getMessage(), file=sys.stderr)


def show_notices() -> None:
    _log.handlers = [_Notices()]
    _log.setLevel(logging.INFO)
    _log.propagate = False


def keep_only_warnings() -> None:
    _log.setLevel(logging.WARNING)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for label, value in fields.items():
        print(f"{label:<{width}}  {value}")


def print_columns(lines: Sequence[Sequence[str]]) -> None:
    """A line may be shorter than the others."""
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
