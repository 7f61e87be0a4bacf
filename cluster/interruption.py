"""Ctrl-C and SIGTERM as a request to stop, which leaves time to save the work done so far."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

SIGNALS = (signal.SIGINT, signal.SIGTERM)
DUPLICATE_SECONDS = 1.0
"""`timeout` and `uv run` pass a signal on, so that one request can arrive twice."""


@dataclass
class _State:
    requested_at: float | None = None
    deferred: bool = False


_state = _State()


def requested() -> bool:
    return _state.requested_at is not None


def request() -> None:
    """Ask the work in this process to stop soon."""
    if _state.requested_at is None:
        _state.requested_at = time.monotonic()


@contextmanager
def handling_signals() -> Iterator[None]:
    """Make both signals raise `KeyboardInterrupt`, until `defer_signals` is called."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {number: signal.signal(number, _on_signal) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _state.requested_at, _state.deferred = None, False


def defer_signals() -> None:
    """From now on a signal only makes `requested` true. A second one still raises."""
    _state.deferred = signal.getsignal(signal.SIGINT) is _on_signal


@contextmanager
def interruptible() -> Iterator[None]:
    """For work that is safe to abandon: within it a request to stop raises at once."""
    deferred, _state.deferred = _state.deferred, False
    try:
        if requested():
            raise KeyboardInterrupt
        yield
    finally:
        _state.deferred = deferred


def _on_signal(_number: int, _frame: object) -> None:
    first = _state.requested_at
    request()
    repeated = first is not None and time.monotonic() - first > DUPLICATE_SECONDS
    if repeated or (first is None and not _state.deferred):
        raise KeyboardInterrupt
