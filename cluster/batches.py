"""Quick items share a task, since a task costs Ray several milliseconds of its own.

A task gives back the items that it has not begun in time, so a slow one holds up few others.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple

from cluster.pool import Argument, Failure, attempt

BATCH_SECONDS = 0.3
MOST_ITEMS = 32


class Progress(NamedTuple):
    answers: Sequence[Any]  # for the first items of a batch
    late: bool


def work_through(
    function: Callable[[Any, Any], Any], shared: Any, batch: Sequence[Any]
) -> Progress:
    deadline, answers = time.monotonic() + BATCH_SECONDS, []
    for item in batch:
        answers.append(attempt(function, shared, item))
        if time.monotonic() > deadline:
            return Progress(answers, late=True)
    return Progress(answers, late=False)


class Batches(Generic[Argument]):
    """Batches start at one item, and grow while they end in time."""

    def __init__(self, items: Iterable[Argument]) -> None:
        self._fresh, self._size = iter(items), 1
        self._returned: deque[Argument] = deque()
        self._suspects: deque[Argument] = deque()

    def take(self) -> list[Argument]:
        """The next batch, which is empty if nothing is waiting."""
        if self._suspects:
            return [self._suspects.popleft()]
        batch = [self._returned.popleft() for _ in range(min(self._size, len(self._returned)))]
        return batch + list(islice(self._fresh, self._size - len(batch)))

    def settle(
        self, batch: Sequence[Argument], outcome: Progress | Failure
    ) -> Iterator[tuple[Argument, Any]]:
        """Each finished item with its answer. The others wait for another turn."""
        if isinstance(outcome, Progress):
            done = len(outcome.answers)
            self._size = max(done // 2, 1) if outcome.late else min(2 * done, MOST_ITEMS)
            self._returned += batch[done:]
            yield from zip(batch, outcome.answers, strict=False)
        elif len(batch) > 1:
            self._suspects += batch  # each runs alone, so that only the culprit fails
        else:
            yield batch[0], outcome
