"""The pool that runs work in Ray's worker processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayTaskError

from cluster.batches import Batches, BatchResult, run_batch
from cluster.pool import ActorGroup, Argument, Failure, Result, Shared
from cluster.ray_actors import RayActorGroup
from cluster.workers import CpuWait, require_release, result_of, total_cpus

RETRIES = 3
CHECK_SECONDS = 1.0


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
        task: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(_run_task)
        stored, batches = ray.put(shared), Batches(items)
        running: dict[Any, list[Argument]] = {}
        wait = CpuWait()
        # Ray does not say whether a task has started. An empty one, sent first, ends when one can.
        probe = [task.remote(self._check_release, None, None, [])]
        max_pending = self._max_pending()
        try:
            while True:
                while len(running) < max_pending and (batch := batches.take()):
                    running[task.remote(self._check_release, function, stored, batch)] = batch
                if not running:
                    return
                ended, _ = ray.wait(list(running), timeout=CHECK_SECONDS)
                if ended or (total_cpus() and ray.wait(probe, timeout=0)[0]):
                    wait.restart()
                wait.check()
                for call in ended:
                    yield from batches.finish(running.pop(call), _task_result(call))
                max_pending = self._max_pending()
        finally:
            # A dropped generator may be closed late, and any call to Ray would start it again.
            for call in [*running, *probe] if ray.is_initialized() else ():
                ray.cancel(call, force=call in running)

    def _max_pending(self) -> int:
        """How many tasks to keep submitted. Those that wait for a CPU trigger the autoscaler."""
        return self._workers or max(total_cpus(), 1)


def _run_task(
    check_release: Callable[[], None], function: Callable, shared: Any, batch: Sequence[Any]
) -> BatchResult:
    check_release()
    return run_batch(function, shared, batch)


def _task_result(call: Any) -> Any:
    try:
        return result_of(call)
    except RayTaskError as error:  # its arguments were lost, or its result could not be sent
        return Failure(f"{type(error.cause).__name__}: {error.cause}")
