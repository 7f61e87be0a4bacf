"""How the runs' scores rose with the work done: quartiles over the runs, and times to a target."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

AXES = {"evaluations": "work", "seconds": "seconds"}
"""Each axis of a trace, with the column that has its end."""
LEAST = {"evaluations": 1, "seconds": 1e-6}
"""Since the axes are logarithmic."""
ROUNDING = 0.01


class Curve(NamedTuple):
    """One run: at each `x`, how far it was below the best score found on the same rows."""

    x: np.ndarray
    shortfall: np.ndarray

    def at(self, x: np.ndarray) -> np.ndarray:
        """Infinite before the run has a network."""
        return np.append(np.inf, self.shortfall)[np.searchsorted(self.x, x, "right")]

    def time_to(self, within: float) -> float:
        return float(self.x[self.shortfall <= within + ROUNDING / 100].min(initial=np.inf))


def fits_score(trace: Any, score: float) -> bool:
    """A function's trace may be of another score, which cannot be set beside the others."""
    return score - 0.1 * abs(score) <= trace[-1]["score"] <= score + ROUNDING + 1e-6 * abs(score)


def on_axis(runs: pd.DataFrame, axis: str) -> pd.DataFrame:
    """The plotted runs of the algorithms that measure this axis, with their failures."""
    runs = runs[runs["plotted"]]
    measured = runs.groupby(["table", "algorithm"], observed=True)[AXES[axis]].transform("count")
    return runs[(measured > 0) & (runs[AXES[axis]].notna() | runs["failed"])]


def curves(runs: pd.DataFrame, axis: str) -> list[Curve]:
    """Of runs that succeeded. One without a trace on this axis has its network only at its end."""
    found = []
    columns = ["trace", AXES[axis], "score", "best_score"]
    for trace, end, score, best in runs.loc[~runs["failed"], columns].itertuples(index=False):
        points = [(each[axis], each["score"]) for each in ([] if trace is None else trace)]
        x, scores = np.array([*points, (end, score)], float).T
        x, scores = x[~np.isnan(x)].clip(max=end), scores[~np.isnan(x)]
        found.append(Curve(np.maximum.accumulate(x.clip(LEAST[axis])), (best - scores).clip(0)))
    return found


def quartiles(runs: list[Curve], x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each is infinite until enough runs have a network. So none is interpolated but the median."""
    values = np.array([each.at(x) for each in runs])
    low = np.quantile(values, 0.25, axis=0, method="lower")
    return low, np.median(values, axis=0), np.quantile(values, 0.75, axis=0, method="higher")


def times_to_target(runs: pd.DataFrame, axis: str, within: float) -> np.ndarray:
    """For each run, in order of time. Infinite if it failed, passed its budget or fell short."""
    times = [each.time_to(within) for each in curves(runs[~runs["void"]], axis)]
    return np.sort([*times, *[np.inf] * runs["void"].sum()])
