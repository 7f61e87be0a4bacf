"""Where a run works: in this process, on a local Ray instance, or on a cluster."""

import logging
from contextlib import AbstractContextManager

from cluster.folder import title_of
from cluster.opening import job_address, open_pool, session_is_open
from cluster.pool import WorkerPool
from distbn.version import release

RAY_SECONDS = 15
"""Work that takes this long gains more from Ray than Ray's start costs."""

_log = logging.getLogger("distbn")


def choose_workers(
    asked: int | None, address: str | None, parts: int, worth_ray: bool
) -> int | None:
    """How many processes share `parts` pieces of work. None is as many as the cluster has."""
    cluster = address or job_address()
    if asked != 1 and session_is_open() and (asked or worth_ray or cluster):
        _log.info("Running in the Ray session that is already open.")
        return asked
    if asked != 1 and cluster is not None:
        _log.info("Running on the Ray cluster at %s.", title_of(cluster))
        return asked
    workers = asked or (min(_usable_cpus(), parts) if worth_ray else 1)
    if workers > 1:
        _log.info("Running on Ray, with up to %d workers.", workers)
    elif address:
        _log.warning("Running in this process: --workers 1 never uses Ray, so not --address.")
    elif asked is None:
        _log.info("Running in this process: Ray would not speed this job up. --workers N uses it.")
    return workers


def open_workers(workers: int | None, address: str | None) -> AbstractContextManager[WorkerPool]:
    return open_pool(workers, address, release)


def _usable_cpus() -> int:
    from joblib import cpu_count  # slow to import; it obeys affinity and a container's quota

    return cpu_count()
