"""A run's clock: when it must stop, and when its next snapshot is due."""

import math
import time

from cluster import interruption

SNAPSHOT_SECONDS = 3.0
SHORTEST_SECONDS = 0.25
COST_SHARE = 0.03


def snapshot_interval(cost: float, time_limit: float = math.inf) -> float:
    """Seconds of work between snapshots that take `cost` seconds each.

    A run that its time limit stops resumes from the last snapshot, so a short one takes several.
    """
    wanted = max(min(SNAPSHOT_SECONDS, time_limit / 4), SHORTEST_SECONDS)
    return max(wanted, cost / COST_SHARE)


class Schedule:
    def __init__(self, earlier: float, time_limit: float | None, snapshots: bool) -> None:
        """`earlier` is the time spent before a resume, which the limit does not count."""
        self._earlier, self._limit = earlier, time_limit or math.inf
        self._start = time.perf_counter()
        self._interval = snapshot_interval(0, self._limit) if snapshots else math.inf
        self._due = self._start + self._interval

    @property
    def seconds(self) -> float:
        return self._earlier + time.perf_counter() - self._start

    @property
    def left(self) -> float:
        return self._limit - (time.perf_counter() - self._start)

    @property
    def stopping(self) -> bool:
        return self.left <= 0 or interruption.requested()

    @property
    def snapshot_due(self) -> bool:
        return time.perf_counter() >= self._due

    def pause_after(self, saved: bool) -> float:
        """How long a host may work. If already `saved`, it does not wait for the other hosts."""
        return self._interval if saved else self._due - time.perf_counter()

    def record_snapshot(self, cost: float) -> None:
        self._interval = snapshot_interval(cost, self._limit)
        self._due = time.perf_counter() + self._interval
