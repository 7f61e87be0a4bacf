"""A flag that a thread sets when time is up. Compiled code can read a flag, but not a clock."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from cluster import interruption

GRACE_SECONDS = 2.0
"""How long an interrupted generation has to end by itself, so that it can be saved."""
POLL_SECONDS = 0.05


@contextmanager
def halt_after(seconds: float) -> Iterator[NDArray[np.bool_]]:
    """Yield a flag that is set after `seconds`, or soon after an interruption."""
    halt, done = np.full(1, seconds <= 0), threading.Event()
    deadline = time.perf_counter() + seconds
    threading.Thread(target=_watch, args=[halt, deadline, done], daemon=True).start()
    try:
        yield halt
    finally:
        done.set()


def _watch(halt: NDArray[np.bool_], deadline: float, done: threading.Event) -> None:
    while (left := deadline - time.perf_counter()) > 0:
        if done.wait(min(left, POLL_SECONDS)):
            return
        if interruption.requested():
            deadline = min(deadline, time.perf_counter() + GRACE_SECONDS)
    halt[0] = True
    # A population may set the flag for a reason of its own, and clear it just after this.
    while not done.wait(POLL_SECONDS):
        halt[0] = True
