"""The request to a peer library's adapter, and its result."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pandas as pd


class Request(NamedTuple):
    method: str
    score: str
    ess: float
    max_parents: int | None
    seed: int
    penalty: float = 1.0


class PeerResult(NamedTuple):
    """The times are those of the search alone: no start-up, imports or reading."""

    arcs: list[tuple[Any, Any]]
    seconds: float
    cpu_seconds: float | None = None
    evaluations: int | None = None


def score_suffix(frame: pd.DataFrame) -> str:
    """What bnlearn and pgmpy add to a score's name for such a table."""
    measured = frame.dtypes == "float64"
    return "-g" if measured.all() else "-cg" if measured.any() else ""


def timed(search: Callable[[], Iterable[tuple[Any, Any]]]) -> PeerResult:
    start, cpu_start = time.perf_counter(), time.process_time()
    arcs = search()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return PeerResult(sorted(arcs), seconds, cpu_seconds)
