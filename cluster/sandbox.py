"""Tasks that may hang or crash. Each runs in a child process that its worker keeps and can kill.

Only that can stop a compiled kernel or an external program, or contain a segmentation fault.
The child is reused until it crashes or times out, so an item costs only two messages.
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

from cluster.pool import Failure, WorkerPool

PREPARE_SECONDS = 900
"""The least time allowed for `Work.prepare`, which on a new machine compiles."""
REAL_HOME = "DISTBN_REAL_HOME"
"""Set where Ray runs with a private home, in which R, for one, would not find its libraries."""
_CHILD = Path(__file__).with_name("sandbox_child.py")
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON")}

Item = TypeVar("Item")


class TimedOut(Failure):
    """The item exceeded its time limit, and its processes were killed."""


class Crashed(Failure):
    """The process that ran the item died."""


class Work(Protocol):
    """Stays in the child between items, and so may keep caches."""

    def prepare(self, item: Any) -> None:
        """Load what `item` needs. This does not count towards its time limit."""

    def run(self, item: Any) -> Any: ...


class _PickledWork(NamedTuple):
    """Ray unpickles a task's arguments every time, but shares an array at no cost."""

    token: str
    work: NDArray[np.uint8]


def can_sandbox() -> bool:
    """Windows has neither of these."""
    return hasattr(os, "fork") and hasattr(os, "killpg")


def sandboxed_map(
    pool: WorkerPool, work: Work, items: Iterable[tuple[Item, float | None]]
) -> Generator[tuple[Item, Any], None, None]:
    """Yield each item with `work.run(item)` or a Failure. Each has a limit in seconds."""
    content = pickle.dumps(work, protocol=5)  # older ones make read-only arrays writable
    pickled = _PickledWork(secrets.token_hex(8), np.frombuffer(content, np.uint8))
    try:
        for (item, _), result in pool.map(_run_in_sandbox, pickled, items):
            yield item, Crashed(result.reason) if isinstance(result, Failure) else result[0]
    finally:
        _close_sandboxes()


class _Sandbox:
    def __init__(self, pickled: _PickledWork) -> None:
        self._pipe, child_end = Pipe()
        home = {"HOME": os.environ[REAL_HOME]} if REAL_HOME in os.environ else {}
        with child_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", _CHILD, str(child_end.fileno())],
                stdin=subprocess.PIPE,  # closes if we die: see sandbox_child.py
                stdout=2,  # our stdout is for results only
                pass_fds=[child_end.fileno()],
                process_group=0,
                env=_ONE_THREAD | {"PYTHONHASHSEED": "0"} | dict(os.environ) | home,
            )
        self._unsent: _PickledWork | None = pickled

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, item: object, seconds: float | None) -> Any:
        limit = seconds and max(seconds, PREPARE_SECONDS)
        try:
            if self._unsent:
                self._pipe.send(sys.path)
                self._pipe.send_bytes(self._unsent.work.data)
                self._unsent = None
            self._pipe.send(item)
            succeeded, result = self._receive(limit)
            if succeeded:
                succeeded, result = self._receive(limit := seconds)
            return result if succeeded else Failure(result)
        except TimeoutError:
            self.close()
            return TimedOut(f"Stopped after {limit:g} s.")
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)  # for its own exit status, rather than that of our kill
            self.close()
            return Crashed(f"Its process {_describe_exit(self._process.returncode)}.")

    def close(self) -> None:
        if self._pipe.closed:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._pipe.close()

    def _receive(self, seconds: float | None) -> tuple[bool, Any]:
        start = time.monotonic()
        # In short waits: a process that the child forked can keep the pipe open after it dies.
        while not self._pipe.poll(min(seconds or 0.1, 0.1)):
            if not self.alive:
                raise EOFError
            if seconds and time.monotonic() - start >= seconds:
                raise TimeoutError
        return self._pipe.recv()


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


_sandboxes: dict[str, _Sandbox] = {}  # at most one, keyed by its work's token


def _run_in_sandbox(pickled: _PickledWork, limited: tuple[object, float | None]) -> tuple[Any]:
    """The result is wrapped, to tell the item's failures from the pool's."""
    if pickled.token not in _sandboxes or not _sandboxes[pickled.token].alive:
        _close_sandboxes()
        _sandboxes[pickled.token] = _Sandbox(pickled)
    try:
        return (_sandboxes[pickled.token].run(*limited),)
    except BaseException:  # interrupted, with a result still to come
        _close_sandboxes()
        raise


def _close_sandboxes() -> None:
    while _sandboxes:
        _sandboxes.popitem()[1].close()
