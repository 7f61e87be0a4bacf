"""Any number of workers on one core: each call really runs, and a clock says when it would end.

Every worker has its own copy of the table and its own caches, as on a cluster. The clock follows
the critical path: the CPU time of each call, the driver's CPU time, and the cost of messages.
"""

import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from cluster.pool import ActorGroup, WorkerPool

CALLS, LARGE_BYTES = 300, 2_000_000


class MessageCosts(NamedTuple):
    """In seconds, beyond pickling."""

    call: float = 0.0  # of the driver, to send a call and take its result
    latency: float = 0.0  # the rest of a round trip
    byte: float = 0.0


def measure_messages(pool: WorkerPool) -> MessageCosts:
    with pool.actors(str, "", max_actors=1) as actors:
        empty, driver = _time_calls(actors, np.zeros(0, np.uint8))
        large, _ = _time_calls(actors, np.zeros(LARGE_BYTES, np.uint8))
    return MessageCosts(driver, max(empty - driver, 0), (large - empty) / (2 * LARGE_BYTES))


def _time_calls(actors: ActorGroup, payload: Any) -> tuple[float, float]:
    """The median seconds of an echo, and the driver's CPU seconds for one."""
    seconds, cpu_start, actor = [], time.thread_time(), actors.ready()[0]
    for _ in range(CALLS):
        start = time.perf_counter()
        actors.send(actor, lambda _, value: value, payload)
        actors.receive()
        seconds.append(time.perf_counter() - start)
    return median(seconds), (time.thread_time() - cpu_start) / CALLS


class Message(NamedTuple):
    """As in Ray, arrays travel beside the pickle, and their receiver does not copy them."""

    pickled: bytes
    arrays: list[memoryview]

    @classmethod
    def of(cls, value: Any) -> "Message":
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        return cls(pickled, [each.raw().toreadonly() for each in buffers])

    @property
    def size(self) -> int:
        return len(self.pickled) + sum(map(len, self.arrays))

    def read(self) -> Any:
        return pickle.loads(self.pickled, buffers=self.arrays)


class Replay:
    """A `WorkerPool` for actors, and its `ActorGroup`."""

    can_fail = False

    def __init__(self, workers: int, costs: MessageCosts) -> None:
        self._workers, self._costs = workers, costs
        self._ending: dict[int, tuple[float, Message]] = {}

    @contextmanager
    def actors(self, build: Callable, shared: Any, max_actors: int) -> Iterator["Replay"]:
        self._instances: list[object] = []  # let go of the last run's caches first
        copies = [Message.of(shared).read() for _ in range(min(self._workers, max_actors))]
        self._instances = [build(copy) for copy in copies]
        self._cpu_start = time.thread_time()
        self.seconds = 0.0
        yield self

    def ready(self) -> list[int]:
        return list(range(len(self._instances)))

    def broadcast(self, value: Any) -> Message:
        message = Message.of(value)
        self.seconds += self._costs.call + message.size * self._costs.byte
        return message

    def send(self, actor_id: int, method: Callable, *arguments: Any) -> None:
        messages = [each if isinstance(each, Message) else Message.of(each) for each in arguments]
        self.seconds += self._costs.call
        with self.paused():
            start = time.thread_time()
            result = Message.of(method(self._instances[actor_id], *map(Message.read, messages)))
            travel = self._costs.byte * sum(each.size for each in [*messages, result])
            work = time.thread_time() - start
            self._ending[actor_id] = self.seconds + self._costs.latency + travel + work, result

    def receive(self) -> dict[int, Any]:
        with self.paused():
            first = min(self._ending, key=lambda actor_id: self._ending[actor_id][0])
            end, result = self._ending.pop(first)
            self.seconds = max(self.seconds, end)
        return {first: result.read()}

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Bring the clock up to date, and leave out what happens meanwhile."""
        self.seconds += time.thread_time() - self._cpu_start
        yield
        self._cpu_start = time.thread_time()
