"""Quick items are batched, since each Ray task has an overhead of several milliseconds.

A task returns the items that it has not started in time, so a slow item delays few others.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple

from cluster.pool import Argument, Failure, attempt

BATCH_SECONDS = 0.3
MAX_ITEMS = 32


class BatchResult(NamedTuple):
    results: Sequence[Any]  # for the first items of a batch
    timed_out: bool


def run_batch(
    function: Callable[[Any, Any], Any], shared: Any, batch: Sequence[Any]
) -> BatchResult:
    deadline, results = time.monotonic() + BATCH_SECONDS, []
    for item in batch:
        results.append(attempt(function, shared, item))
        if time.monotonic() > deadline:
            return BatchResult(results, timed_out=True)
    return BatchResult(results, timed_out=False)


class Batches(Generic[Argument]):
    """Batches start at one item, and grow while they end in time."""

    def __init__(self, items: Iterable[Argument]) -> None:
        self._items, self._size = iter(items), 1
        self._returned: deque[Argument] = deque()
        self._retry_alone: deque[Argument] = deque()

    def take(self) -> list[Argument]:
        """The next batch, which is empty if nothing is waiting."""
        if self._retry_alone:
            return [self._retry_alone.popleft()]
        batch = [self._returned.popleft() for _ in range(min(self._size, len(self._returned)))]
        return batch + list(islice(self._items, self._size - len(batch)))

    def finish(
        self, batch: Sequence[Argument], outcome: BatchResult | Failure
    ) -> Iterator[tuple[Argument, Any]]:
        """Each finished item with its result. The others are queued again."""
        if isinstance(outcome, BatchResult):
            done = len(outcome.results)
            self._size = max(done // 2, 1) if outcome.timed_out else min(2 * done, MAX_ITEMS)
            self._returned += batch[done:]
            yield from zip(batch, outcome.results, strict=False)
        elif len(batch) > 1:
            self._retry_alone += batch  # so that only the item that crashes fails
        else:
            yield batch[0], outcome
