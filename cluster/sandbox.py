"""Tasks that may hang or crash. Each runs in a child process that its worker keeps and can kill.

Nothing less stops a compiled kernel or an external program, or survives a segmentation fault.
The child is reused until an item costs it its life, so an item pays for two messages only.
"""

import os
import pickle
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from cluster.pool import Failure, Pool

PREPARE_SECONDS = 900
"""The least time allowed for `Work.prepare`, which on a new machine compiles."""
_CHILD = Path(__file__).with_name("sandbox_child.py")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Item = TypeVar("Item")


class TimedOut(Failure):
    """The item outlasted its limit, and its processes were killed."""


class Crashed(Failure):
    """The process that ran the item died."""


class Work(Protocol):
    """Lives on in the child from item to item, and so may keep caches."""

    def prepare(self, item: Any) -> None:
        """Load what `item` needs. This happens before its clock starts."""

    def run(self, item: Any) -> Any: ...


class _Parcel(NamedTuple):
    """Ray unpickles a task's arguments every time, but shares an array at no cost."""

    token: str
    work: NDArray[np.uint8]


def sandboxed_map(
    pool: Pool, work: Work, items: Iterable[tuple[Item, float | None]]
) -> Generator[tuple[Item, Any], None, None]:
    """Yield each item with `work.run(item)` or a Failure. Each has a limit in seconds."""
    pickled = pickle.dumps(work, protocol=5)  # the first to keep a read-only array read-only
    parcel = _Parcel(secrets.token_hex(8), np.frombuffer(pickled, np.uint8))
    try:
        for (item, _), answer in pool.map(_run_in_sandbox, parcel, items):
            yield item, Crashed(answer.reason) if isinstance(answer, Failure) else answer[0]
    finally:
        _close_sandboxes()


class _Sandbox:
    def __init__(self, parcel: _Parcel) -> None:
        self._line, far_end = Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", _CHILD, str(far_end.fileno())],
                stdin=subprocess.PIPE,  # its lifeline: see sandbox_child.py
                stdout=2,  # what a task prints is no result
                pass_fds=[far_end.fileno()],
                process_group=0,
                env=_ONE_THREAD | {"PYTHONHASHSEED": "0"} | dict(os.environ),
            )
        self._unsent: _Parcel | None = parcel

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, item: object, seconds: float | None) -> Any:
        limit = seconds and max(seconds, PREPARE_SECONDS)
        try:
            if self._unsent:
                self._line.send(sys.path)
                self._line.send_bytes(self._unsent.work.data)
                self._unsent = None
            self._line.send(item)
            succeeded, answer = self._receive(limit)
            if succeeded:
                succeeded, answer = self._receive(limit := seconds)
            return answer if succeeded else Failure(answer)
        except TimeoutError:
            self.close()
            return TimedOut(f"Stopped after {limit:g} s.")
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)  # for its own exit status, rather than that of our kill
            self.close()
            return Crashed(f"Its process {_fate(self._process.returncode)}.")

    def close(self) -> None:
        if self._line.closed:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._line.close()

    def _receive(self, seconds: float | None) -> tuple[bool, Any]:
        start = time.monotonic()
        # In short waits: a process that the child forked can hold the line open after its death.
        while not self._line.poll(min(seconds or 0.1, 0.1)):
            if not self.alive:
                raise EOFError
            if seconds and time.monotonic() - start >= seconds:
                raise TimeoutError
        return self._line.recv()


def _fate(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


_sandboxes: dict[str, _Sandbox] = {}  # this process's one, under its parcel's token


def _run_in_sandbox(parcel: _Parcel, limited: tuple[object, float | None]) -> tuple[Any]:
    """The answer is wrapped, to tell the item's failures from the pool's."""
    if parcel.token not in _sandboxes or not _sandboxes[parcel.token].alive:
        _close_sandboxes()
        _sandboxes[parcel.token] = _Sandbox(parcel)
    try:
        return (_sandboxes[parcel.token].run(*limited),)
    except BaseException:  # interrupted, with an answer still to come
        _close_sandboxes()
        raise


def _close_sandboxes() -> None:
    while _sandboxes:
        _sandboxes.popitem()[1].close()
