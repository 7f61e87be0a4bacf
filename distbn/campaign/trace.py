"""How a search's best score rose, in few enough points to store with every cell."""

import math
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from distbn.history import HistoryRow
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.curve import Gain

MOST_POINTS = 40
_SAME_NATS = in_nats(SAME_SCORE)
"""Equivalent networks differ by rounding, and one is no gain on another."""
_AXES: dict[str, Any] = {"generation": np.int64, "evaluations": np.int64, "seconds": np.float64}

Point = dict[str, Any]


class Trace:
    def __init__(self) -> None:
        self._gains: list[Point] = []
        self._generations = 0
        self._start = math.inf  # of the search's clock, on `time.perf_counter`

    def note(self, islands: Sequence[HistoryRow]) -> None:
        """Take in one epoch."""
        top = max(row.best for row in islands)
        leaders = [row for row in islands if row.best >= top - _SAME_NATS]
        best = min(leaders, key=lambda row: row.best_generation)
        self._start = min(self._start, time.perf_counter() - best.seconds)
        self._generations = max(row.generation for row in islands)
        if not self._gains or best.best > self._gains[-1]["score"] + _SAME_NATS:
            self._gains.append(
                {
                    "generation": best.best_generation,
                    "evaluations": sum(row.evaluations for row in islands),
                    "seconds": round(best.seconds, 6),
                    "score": round(best.best, 6),
                }
            )

    def figures(self, within_epochs: Sequence[Gain]) -> dict[str, Any]:
        """A network that the search held but did not keep is left out, if it beats the result."""
        last = self._gains[-1]
        inner = map(self._point, within_epochs)
        points = [each for each in inner if each["score"] <= last["score"] + _SAME_NATS]
        points = sorted([*points, *self._gains], key=lambda each: each["evaluations"])
        return {
            "generations": self._generations,
            "generations_to_best": last["generation"],
            "trace": _thinned(_rising(points)),
        }

    def _point(self, gain: Gain) -> Point:
        return {
            "generation": gain.generation,
            "evaluations": gain.evaluations,
            "seconds": round(max(gain.time - self._start, 0), 6),
            "score": round(in_nats(gain.total), 6),
        }


def reported_trace(given: Any) -> dict[str, list[Point]]:
    """The `trace` column, from what a function or a command reports. A faulty one fails no cell."""
    if given is None:
        return {}
    try:
        rows = given.to_dict("records") if isinstance(given, pd.DataFrame) else given
        gains = _rising(map(_point, rows))
    except (KeyError, OverflowError, TypeError, ValueError):
        warnings.warn(
            "A trace is left out. Give (evaluations, score) pairs, or rows that have a `score`, "
            "and `evaluations` or `seconds`.",
            stacklevel=1,
        )
        return {}
    return {"trace": _thinned(gains)} if gains else {}


def _point(given: Any) -> Point:
    if not isinstance(given, Mapping):
        given = dict(zip(("evaluations", "score"), given, strict=True))
    point = {
        name: kind(float(given[name])).item()
        for name, kind in _AXES.items()
        if not pd.isna(given.get(name))
    }
    if not point.keys() & {"evaluations", "seconds"}:
        raise KeyError("evaluations")
    return point | {"score": float(given["score"])}


def _rising(points: Iterable[Point]) -> list[Point]:
    gains: list[Point] = []
    for point in points:
        best = gains[-1]["score"] if gains else -math.inf
        if math.isfinite(point["score"]) and point["score"] > best + _SAME_NATS:
            gains.append(point)
    return gains


def _thinned(gains: Sequence[Point]) -> list[Point]:
    kept = np.linspace(0, len(gains) - 1, min(len(gains), MOST_POINTS))
    return [gains[round(place)] for place in kept]
