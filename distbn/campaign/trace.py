"""How a search's best score rose, in few enough points to store with every cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from distbn.history import HistoryRow

MOST_POINTS = 40
SAME_SCORE = 1e-4
"""Equivalent networks differ by rounding, and one is no gain on another."""


class Trace:
    def __init__(self) -> None:
        self._gains: list[dict[str, Any]] = []
        self._generations = 0

    def note(self, islands: Sequence[HistoryRow]) -> None:
        """Take in one epoch."""
        top = max(row.best for row in islands)
        leaders = [row for row in islands if row.best >= top - SAME_SCORE]
        best = min(leaders, key=lambda row: row.best_generation)
        self._generations = max(row.generation for row in islands)
        if not self._gains or best.best > self._gains[-1]["score"] + SAME_SCORE:
            self._gains.append(
                {
                    "generation": best.best_generation,
                    "evaluations": sum(row.evaluations for row in islands),
                    "seconds": round(best.seconds, 6),
                    "score": round(best.best, 6),
                }
            )

    def figures(self) -> dict[str, Any]:
        kept = np.linspace(0, len(self._gains) - 1, min(len(self._gains), MOST_POINTS))
        return {
            "generations": self._generations,
            "generations_to_best": self._gains[-1]["generation"],
            "trace": [self._gains[round(place)] for place in kept],
        }
