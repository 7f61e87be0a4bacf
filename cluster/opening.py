"""Choose a pool. Ray is imported only if it is chosen."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cluster.pool import InProcessPool, WorkerPool


def job_address() -> str | None:
    """The cluster on which this process runs as a Ray job, if it does."""
    in_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
    return os.environ.get("RAY_ADDRESS", "auto") if in_job else None


def session_is_open() -> bool:
    """Whether the caller has called `ray.init`."""
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def open_pool(
    workers: int | None, address: str | None = None, release: Callable[[], str] = str
) -> Iterator[WorkerPool]:
    """`workers=1` runs in this process, and None uses every CPU of the cluster.

    A worker on which `release()` differs from the driver's is refused. By default none differs.
    """
    if workers == 1:
        yield InProcessPool()
        return
    from cluster.ray_pool import RayPool
    from cluster.session import ray_session

    with ray_session(workers, address or job_address()):
        yield RayPool(workers, release)
