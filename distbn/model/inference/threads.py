"""Spreading a long job over the cores. Kernels release the GIL, so threads are enough."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_BETWEEN_LINES = 5

_log = logging.getLogger("distbn")


def in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], what: str, most: int | None = None
) -> list[Result]:
    """The results in order. While they take long, a line now and then says how far they are."""
    if len(items) < 2:
        return list(map(function, items))
    from joblib import cpu_count  # slow to import

    results, due = [], time.monotonic() + SECONDS_BETWEEN_LINES
    with ThreadPoolExecutor(min(cpu_count(), most or len(items))) as executor:
        for result in executor.map(function, items):
            results.append(result)
            if time.monotonic() >= due:
                due = time.monotonic() + SECONDS_BETWEEN_LINES
                _log.info(f"Solved {len(results) / len(items):.0%} of {what}.")
    return results
