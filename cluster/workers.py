"""What actors and tasks have in common: waiting for a CPU, the release check, and errors."""

import logging
import os
import time
from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayError, RayTaskError

from cluster.errors import ClusterError
from cluster.pool import Failure

POLL_SECONDS = 0.1
NOTICE_SECONDS = 15
WAIT_SECONDS = 60
WAIT_VARIABLE = "DISTBN_WAIT_SECONDS"

_log = logging.getLogger("distbn")


class OutOfMemory(Failure):
    """Ray's memory monitor killed the worker."""


def total_cpus() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


def free_cpus() -> int:
    return int(ray.available_resources().get("CPU", 0))


class CpuWait:
    """A time limit on waiting for a CPU. Ray itself would wait silently for ever."""

    def __init__(self) -> None:
        try:
            self.seconds = float(os.environ.get(WAIT_VARIABLE) or WAIT_SECONDS)
        except ValueError:
            raise ClusterError(f"{WAIT_VARIABLE} must be a number of seconds.") from None
        self.restart()

    def restart(self) -> None:
        self._start, self._warned = time.monotonic(), False

    def check(self) -> None:
        waited = time.monotonic() - self._start
        if waited > self.seconds:
            raise ClusterError(
                f"Ray found no free CPU in {self.seconds:g} s. `ray status` shows what holds them. "
                f"Set {WAIT_VARIABLE} to wait longer, as for machines that must boot first."
            )
        if waited > NOTICE_SECONDS and not self._warned:
            self._warned = True
            _log.warning("Waiting for a free CPU, for up to %g s.", self.seconds)


def require_release(release: Callable[[], str], expected: str) -> None:
    """Run in a worker: another release would silently give other results."""
    if release() != expected:
        raise ClusterError(
            f"A node has distbn {release()}, and this machine {expected}. "
            "Install the same release everywhere."
        )


def result_of(call: Any) -> Any:
    """A finished call's result, or a `Failure` if its worker was lost."""
    try:
        return ray.get(call)
    except RayTaskError as error:
        if isinstance(error.cause, ClusterError):
            raise error.cause from None
        if missing := [line for line in str(error).splitlines() if "No module named" in line]:
            raise _not_installed(missing[-1]) from None
        raise
    except RayError as error:
        lines = [line for line in str(error).splitlines() if line.strip()] or [""]
        if "ModuleNotFoundError" in lines[-1]:
            raise _not_installed(lines[-1]) from None
        kind = OutOfMemory if isinstance(error, OutOfMemoryError) else Failure
        return kind(f"{type(error).__name__}: {lines[0]}")


def _not_installed(message: str) -> ClusterError:
    return ClusterError(f"Install distbn on every node. A worker said: {message.strip()}")
