"""Quick items are batched, since each Ray task has an overhead of several milliseconds.

A batch that is not done in time hands back its results so far and the items that it has not
begun, while its slow item runs on. So that item delays no other by more than `BATCH_SECONDS`.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, NamedTuple

from cluster.pool import Argument, Failure, attempt
from cluster.workers import OutOfMemory

BATCH_SECONDS = 0.3
MAX_ITEMS = 32
RETRIES = 3
"""How often an item that loses its worker, in a batch of its own, is run again."""


class BatchResult(NamedTuple):
    results: Sequence[Any]  # for the first of the items that the batch still holds
    timed_out: bool = False
    still_running: int = 0  # items after those


def run_batch(
    function: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
) -> Iterator[BatchResult]:
    with ThreadPoolExecutor(1) as thread:
        calls = [thread.submit(attempt, function, shared, item) for item in items]
        timed_out = bool(wait(calls[-1:], BATCH_SECONDS).not_done)
        if timed_out and len(calls) > 1:
            while len(calls) > 1 and calls[-1].cancel():  # from the end, so as to leave no gap
                calls.pop()
            yield BatchResult([call.result() for call in calls[:-1]], timed_out, still_running=1)
            del calls[:-1]
        yield BatchResult([call.result() for call in calls], timed_out)


@dataclass
class Batch(Generic[Argument]):
    items: list[Argument]
    """Those that are neither finished nor handed back."""
    retries: int = 0


class Batches(Generic[Argument]):
    """Batches start at one item, and grow while they end in time.

    After a worker is killed for memory, half as many run at once, and then one more for each
    that ends. Otherwise items that fit in memory one by one could all fail side by side.
    """

    def __init__(self, items: Iterable[Argument]) -> None:
        self._items, self._size = iter(items), 1
        self._returned: deque[Argument] = deque()
        self._retry_alone: deque[Batch[Argument]] = deque()
        self._running, self._max_running = 0, math.inf

    def take(self) -> Batch[Argument] | None:
        """The next batch, if one is waiting and may start."""
        if self._running >= self._max_running:
            return None
        batch = self._retry_alone.popleft() if self._retry_alone else Batch(self._next_items())
        if not batch.items:
            return None
        self._running += 1
        return batch

    def finish(self, batch: Batch[Argument], outcome: BatchResult) -> list[tuple[Argument, Any]]:
        """Each finished item with its result. Those that were not begun are queued again."""
        items, done = batch.items, len(outcome.results)
        begun = done + outcome.still_running
        self._size = max(done // 2, 1) if outcome.timed_out else min(2 * done, MAX_ITEMS)
        self._returned += items[begun:]
        batch.items = items[done:begun]
        if not batch.items:
            self._running -= 1
            self._max_running += 1
        return list(zip(items, outcome.results, strict=False))

    def lose(self, batch: Batch[Argument], failure: Failure) -> list[tuple[Argument, Failure]]:
        """Queue the items of a lost worker again. Returns the one that is given up, if any."""
        if not batch.items:
            return []
        if isinstance(failure, OutOfMemory):
            self._max_running = max(self._running // 2, 1)
        self._running -= 1
        if len(batch.items) > 1:  # apart, so that only the item that crashes fails
            self._retry_alone += (Batch([item]) for item in batch.items)
        elif batch.retries < RETRIES:
            self._retry_alone.append(Batch(batch.items, batch.retries + 1))
        else:
            return [(batch.items[0], failure)]
        return []

    def _next_items(self) -> list[Argument]:
        items = [self._returned.popleft() for _ in range(min(self._size, len(self._returned)))]
        return items + list(islice(self._items, self._size - len(items)))
