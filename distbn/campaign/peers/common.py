"""The request to a peer library's adapter, and its result."""

import time
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from distbn.errors import InputError

DISCRETE, GAUSSIAN, MIXED = "discrete variables", "measurements", "mixed tables"


class Settings(BaseModel):
    """A peer's fields are what its entry's `set` accepts."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PcSettings(Settings):
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05


class Request(NamedTuple):
    method: str
    score: str
    ess: float
    max_parents: int | None
    seed: int
    penalty: float
    settings: Mapping[str, Any]


class PeerResult(NamedTuple):
    """The times are those of the search alone: no start-up, imports or reading."""

    arcs: list[tuple[Any, Any]]
    seconds: float
    cpu_seconds: float | None = None
    evaluations: int | None = None


def require_package(module: str, package: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"{package} is not installed. Install it with `pip install {package}`.")


def score_suffix(frame: pd.DataFrame) -> str:
    """What bnlearn and pgmpy add to a score's name for such a table."""
    measured = frame.dtypes == "float64"
    return "-g" if measured.all() else "-cg" if measured.any() else ""


def pairs_in(matrix: np.ndarray) -> list[tuple[int, int]]:
    """The row and column of each entry that is not zero."""
    return [(row, column) for row, column in np.argwhere(matrix).tolist()]


def timed(search: Callable[[], Iterable[tuple[Any, Any]]]) -> PeerResult:
    start, cpu_start = time.perf_counter(), time.process_time()
    arcs = search()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return PeerResult(sorted(arcs), seconds, cpu_seconds)
