"""The pool that runs work in Ray's worker processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayTaskError

from cluster.batches import Batches, Progress, work_through
from cluster.pool import Answer, Argument, Crew, Failure, Shared
from cluster.ray_crew import RayCrew
from cluster.workers import CpuWait, answer_of, release, require_release, total_cpus

RETRIES = 3
CHECK_SECONDS = 1.0


class RayPool:
    def __init__(self, workers: int | None) -> None:
        self._workers = workers

    @contextmanager
    def crew(
        self, build: Callable[[Argument], object], shared: Argument, most: int
    ) -> Iterator[Crew]:
        crew = RayCrew(build, shared)
        try:
            crew.assemble(min(most, self._workers or max(total_cpus(), 1)))
            yield crew
        finally:
            if _session_lasts():
                crew.disband()

    def map(
        self,
        function: Callable[[Shared, Argument], Answer],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Answer | Failure]]:
        task: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(_work)
        stored, batches = ray.put(shared), Batches(items)
        running: dict[Any, list[Argument]] = {}
        wait = CpuWait()
        # Ray does not say whether a task has begun, but an empty one sent ahead of the rest does.
        scout = [task.remote(release(), None, None, [])]
        room = self._room()
        try:
            while True:
                while len(running) < room and (batch := batches.take()):
                    running[task.remote(release(), function, stored, batch)] = batch
                if not running:
                    return
                ended, _ = ray.wait(list(running), timeout=CHECK_SECONDS)
                if ended or (total_cpus() and ray.wait(scout, timeout=0)[0]):
                    wait.restart()
                wait.check()
                for call in ended:
                    yield from batches.settle(running.pop(call), _task_answer(call))
                room = self._room()
        finally:
            for call in [*running, *scout] if _session_lasts() else ():
                ray.cancel(call, force=call in running)

    def _room(self) -> int:
        """How many tasks to have out. Those that wait for a CPU are the autoscaler's demand."""
        return self._workers or max(total_cpus(), 1)


def _session_lasts() -> bool:
    """A dropped generator may be closed late, and any call to Ray would then start a new one."""
    return ray.is_initialized()


def _work(
    drivers_release: str, function: Callable[[Any, Any], Any], shared: Any, batch: Sequence[Any]
) -> Progress:
    require_release(drivers_release)
    return work_through(function, shared, batch)


def _task_answer(call: Any) -> Any:
    try:
        return answer_of(call)
    except RayTaskError as error:  # its arguments were lost, or its answer could not travel
        return Failure(f"{type(error.cause).__name__}: {error.cause}")
