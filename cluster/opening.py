"""Choose a pool. Ray is imported only if it is chosen."""

from collections.abc import Iterator
from contextlib import contextmanager

from cluster.pool import InProcessPool, Pool


@contextmanager
def open_pool(workers: int | None, address: str | None = None) -> Iterator[Pool]:
    """One worker is this process. No number, with an address, is every free CPU there."""
    if workers == 1:
        yield InProcessPool()
        return
    from cluster.ray_pool import RayPool
    from cluster.session import ray_session

    with ray_session(workers, address):
        yield RayPool(workers)
