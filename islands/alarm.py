"""A flag that a thread raises when time is up. Compiled code can read that, though not a clock."""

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
def alarm(seconds: float) -> Iterator[NDArray[np.bool_]]:
    """Yield a flag that is set after `seconds`, or soon after an interruption."""
    halt, over = np.full(1, seconds <= 0), threading.Event()
    deadline = time.perf_counter() + seconds
    threading.Thread(target=_watch, args=[halt, deadline, over], daemon=True).start()
    try:
        yield halt
    finally:
        over.set()


def _watch(halt: NDArray[np.bool_], deadline: float, over: threading.Event) -> None:
    while (left := deadline - time.perf_counter()) > 0:
        if over.wait(min(left, POLL_SECONDS)):
            return
        if interruption.requested():
            deadline = min(deadline, time.perf_counter() + GRACE_SECONDS)
    halt[0] = True
