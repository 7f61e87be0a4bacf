"""Checkpoints for work that comes in independent pieces, as an ensemble's members do."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from cluster import interruption
from distbn.run.keeping import Keeper
from islands.schedule import SNAPSHOT_SECONDS

Item = TypeVar("Item")

_log = logging.getLogger("distbn")


def saved_members(keeper: Keeper) -> Iterator[Any]:
    """Every member that earlier invocations stored, in no particular order, a file at a time."""
    told = False
    for checkpoint in keeper.checkpoints():
        if keeper.is_foreign(checkpoint) and not told:
            told = True
            _log.warning(
                "Keeping the members that distbn %s found. A fresh run could find others.",
                checkpoint.identity.release,
            )
        yield from checkpoint.progress["members"]


@contextmanager
def storing_members(keeper: Keeper) -> Iterator[Callable[[Any], None]]:
    """Yield a function that takes a member, as JSON values, to be stored within a few seconds.

    A thread writes them, since the next member may be minutes away.
    """
    if keeper.folder is None:
        yield lambda _member: None
        return
    waiting: deque[Any] = deque()
    closed = threading.Event()

    def write_batches() -> None:
        while not closed.is_set() or waiting:
            closed.wait(SNAPSHOT_SECONDS)
            if batch := [waiting.popleft() for _ in range(len(waiting))]:
                keeper.add({"members": batch})

    def store(member: Any) -> None:
        if writer.done():
            writer.result()
        waiting.append(member)

    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(write_batches)
        try:
            yield store
        finally:
            closed.set()
        writer.result()


def until_interrupted(items: Iterable[Item]) -> Iterator[Item]:
    """End early on Ctrl-C or SIGTERM, dropping the item in the making but never one in hand."""
    interruption.defer_signals()
    iterator = iter(items)
    with suppress(StopIteration):
        while True:
            try:
                with interruption.interruptible():
                    item = next(iterator)
            except KeyboardInterrupt:
                if not interruption.requested():  # no keeper is listening
                    raise
                return
            yield item
