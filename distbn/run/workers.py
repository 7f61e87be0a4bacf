"""Where a run works: in this process, on a local Ray instance, or on a cluster."""

import logging
import os

from cluster.folder import title_of
from cluster.opening import job_address, session_is_open
from distbn.run.options import RunOptions

RAY_SECONDS = 15
"""Work that outlasts Ray's start-up several times over."""

_log = logging.getLogger("distbn")


def choose_workers(options: RunOptions, parts: int, worth_ray: bool) -> int | None:
    """How many processes share `parts` pieces of work. None is as many as the cluster has."""
    address = options.address or job_address()
    if options.workers != 1 and session_is_open() and (options.workers or worth_ray or address):
        _log.info("Running in the Ray session that is already open.")
        return options.workers
    if options.workers != 1 and address is not None:
        _log.info("Running on the Ray cluster at %s.", title_of(address))
        return options.workers
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = options.workers or (min(cpus or 1, parts) if worth_ray else 1)
    if workers > 1:
        _log.info("Running on Ray, with up to %d workers.", workers)
    elif options.address:
        _log.warning("Running in this process: --workers 1 never uses Ray, so not --address.")
    elif options.workers is None:
        _log.info("Running in this process: Ray would not speed this job up. --workers N uses it.")
    return workers
