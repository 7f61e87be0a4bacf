"""Where a run works: in this process, on a local Ray instance, or on a cluster."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from cluster.errors import ClusterError
from cluster.folder import title_of
from cluster.opening import job_address, open_pool, session_is_open
from cluster.pool import InProcessPool, WorkerPool
from cluster.threads import ThreadPool
from distbn.version import release

RAY_SECONDS = 15
"""Work that takes this long gains more from Ray than Ray's start costs."""
MOST_THREADS = 8
"""Threads take turns outside the kernels, so more would mostly wait."""

_log = logging.getLogger("distbn")


class Workers(NamedTuple):
    number: int | None
    """None is as many as the cluster has."""
    required: bool = True
    """Whether the user asked for them, so that it is an error if Ray cannot give them."""
    threads: int = 1
    """For a run that stays in this process."""


def choose_workers(
    asked: int | None, address: str | None, parts: int, worth_ray: bool, worth_threads: bool = False
) -> Workers:
    """The processes that share `parts` pieces of work."""
    cluster = address or job_address()
    if asked != 1 and session_is_open() and (asked or worth_ray or cluster):
        _log.info("Running in the Ray session that is already open.")
        return Workers(asked)
    if asked != 1 and cluster is not None:
        _log.info("Running on the Ray cluster at %s.", title_of(cluster))
        return Workers(asked)
    workers = asked or (min(_usable_cpus(), parts) if worth_ray else 1)
    threads = min(_usable_cpus(), parts, MOST_THREADS) if worth_threads and not asked else 1
    if workers > 1:
        _log.info("Running on Ray, with up to %d workers.", workers)
    elif address:
        _log.warning("Running in this process: --workers 1 never uses Ray, so not --address.")
    elif threads > 1:
        _log.info("Running in this process, on %d threads. --workers N uses Ray.", threads)
    elif asked is None:
        _log.info("Running in this process: Ray would not speed this job up. --workers N uses it.")
    return Workers(workers, required=asked is not None, threads=threads)


@contextmanager
def open_workers(workers: Workers, address: str | None) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        try:
            pool = stack.enter_context(open_pool(workers.number, address, release))
        except ClusterError as error:
            if workers.required:
                raise
            _log.warning("%s Running in this process instead.", error)
            pool = InProcessPool()
        in_process = isinstance(pool, InProcessPool)
        yield ThreadPool(workers.threads) if in_process and workers.threads > 1 else pool


def _usable_cpus() -> int:
    from joblib import cpu_count  # slow to import; it obeys affinity and a container's quota

    return cpu_count()
