"""The pool that runs work in Ray's worker processes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayTaskError

from cluster.batches import Batch, Batches, BatchResult, run_batch
from cluster.pool import ActorGroup, Argument, Failure, Result, Shared
from cluster.ray_actors import RayActorGroup
from cluster.workers import CpuWait, require_release, result_of, total_cpus

CHECK_SECONDS = 1.0
GRACE_SECONDS = 0.5


class RayPool:
    def __init__(self, workers: int | None, release: Callable[[], str]) -> None:
        self._workers = workers
        self._check_release = partial(require_release, release, release())  # runs in the workers

    @contextmanager
    def actors(
        self, build: Callable[[Argument], object], shared: Argument, max_actors: int
    ) -> Iterator[ActorGroup]:
        group = RayActorGroup(self._check_release, build, shared)
        try:
            group.start(min(max_actors, self._workers or max(total_cpus(), 1)))
            yield group
        finally:
            if ray.is_initialized():  # see `map`
                group.shutdown()

    def map(
        self,
        function: Callable[[Shared, Argument], Result],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Result | Failure]]:
        # `Batches` retries. If Ray may at all, it does so without end after a kill for memory.
        task: Any = ray.remote(num_cpus=1, max_retries=0)(_run_task)
        stored, batches = ray.put(shared), Batches(items)
        running: dict[Any, Batch[Argument]] = {}
        wait = CpuWait()
        # Ray does not say whether a task has started. An empty one, sent first, ends when one can.
        probe = [task.remote(self._check_release, None, None, [])]
        max_pending = self._max_pending()
        try:
            while True:
                while len(running) < max_pending and (batch := batches.take()):
                    running[task.remote(self._check_release, function, stored, batch.items)] = batch
                if not running:
                    return
                ready = _with_news(list(running))
                if ready or (total_cpus() and ray.wait(probe, timeout=0)[0]):
                    wait.restart()
                wait.check()
                for call in ready:
                    outcome = _next_outcome(call)
                    if isinstance(outcome, BatchResult):
                        yield from batches.finish(running[call], outcome)
                    elif outcome is None:
                        del running[call]
                    else:
                        yield from batches.lose(running.pop(call), outcome)
                max_pending = self._max_pending()
        finally:
            # A dropped generator may be closed late, and any call to Ray would start it again.
            for call in _unfinished([*running, *probe]) if ray.is_initialized() else ():
                ray.cancel(call, force=call in running)

    def _max_pending(self) -> int:
        """How many tasks to keep submitted. Those that wait for a CPU trigger the autoscaler."""
        return self._workers or max(total_cpus(), 1)


def _run_task(
    check_release: Callable[[], None], function: Callable, shared: Any, items: Sequence[Any]
) -> Iterator[BatchResult]:
    check_release()
    yield from run_batch(function, shared, items)


def _with_news(calls: list[Any]) -> list[Any]:
    """Wait for one, and take all that are ready: each look costs the driver a pass over them."""
    ray.wait(calls, timeout=CHECK_SECONDS)
    return ray.wait(calls, num_returns=len(calls), timeout=0)[0]


def _unfinished(calls: list[Any]) -> list[Any]:
    """Those that still run after a moment, in which their results are discarded.

    Ray may start a task that is cancelled just as it is submitted, and then aborts the driver
    when that task ends. Waiting also spares the workers of quick tasks.
    """
    deadline = time.monotonic() + GRACE_SECONDS
    while calls and (left := deadline - time.monotonic()) > 0:
        ready = ray.wait(calls, timeout=left)[0]
        calls = [call for call in calls if call not in ready or next(call, None) is not None]
    return calls


def _next_outcome(call: Any) -> BatchResult | Failure | None:
    """None once the task has ended, and its CPU is free."""
    try:
        return result_of(next(call))
    except StopIteration:
        return None
    except RayTaskError as error:  # its arguments were lost, or its result could not be sent
        return Failure(f"{type(error.cause).__name__}: {error.cause}")
