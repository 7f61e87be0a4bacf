"""Ctrl-C and SIGTERM as a request to stop, which leaves time to save the work done so far."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

SIGNALS = (signal.SIGINT, signal.SIGTERM)
ECHO_SECONDS = 1.0
"""`timeout` and `uv run` pass a signal on, so that one request can arrive twice."""


@dataclass
class _State:
    requested_at: float | None = None
    patient: bool = False


_state = _State()


def requested() -> bool:
    return _state.requested_at is not None


def request() -> None:
    """Ask the work in this process to stop soon."""
    if _state.requested_at is None:
        _state.requested_at = time.monotonic()


@contextmanager
def listening() -> Iterator[None]:
    """Make both signals raise `KeyboardInterrupt`, until `be_patient` is called."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {number: signal.signal(number, _on_signal) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _state.requested_at, _state.patient = None, False


def be_patient() -> None:
    """From now on a signal only makes `requested` true. A second one still raises."""
    _state.patient = signal.getsignal(signal.SIGINT) is _on_signal


@contextmanager
def abruptly() -> Iterator[None]:
    """Mark work that may be dropped at any point: within it a request raises at once."""
    patient, _state.patient = _state.patient, False
    try:
        if requested():
            raise KeyboardInterrupt
        yield
    finally:
        _state.patient = patient


def _on_signal(_number: int, _frame: object) -> None:
    first = _state.requested_at
    request()
    insisting = first is not None and time.monotonic() - first > ECHO_SECONDS
    if insisting or (first is None and not _state.patient):
        raise KeyboardInterrupt
