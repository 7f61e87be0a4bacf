"""A target's distribution in many rows, averaged over a set of graphs."""

import logging
import time

import numpy as np

from distbn.model.graph_set import PROGRESS_SECONDS, GraphSet
from distbn.model.inference import RowAnswers, Rows, infer_rows, known_in, relevant_tables

MINOR_SHARE = 0.02
"""A graph with less adds so little to the error that it is sampled only roughly."""

_log = logging.getLogger("distbn")


def average_rows(graphs: GraphSet, target: str, rows: Rows, seed: int) -> RowAnswers:
    """A measurement's deviation includes how far the graphs' means differ."""
    measured, shares = graphs.variables[target].gaussian, _distinct(graphs, target, rows)
    figures, errors, read = np.zeros(1), np.zeros(1), np.zeros(1, bool)
    spread, weight, told = np.zeros(len(rows)), 0.0, time.monotonic()
    for number, share in shares.items():
        found = infer_rows(graphs.model(number), [target], rows, seed + number, share < MINOR_SHARE)
        # A running mean and sum of squares (West 1979), which keep their digits far from zero.
        weight, step = weight + share, found.probabilities - figures
        figures = figures + share / weight * step
        if measured:
            spread += share * (
                found.probabilities[:, 1] ** 2 + (1 - share / weight) * step[:, 0] ** 2
            )
        errors, read = errors + share * found.errors, read | found.read
        if time.monotonic() - told >= PROGRESS_SECONDS:
            _log.info(f"Asked {weight:.0%} of the graphs.")
            told = time.monotonic()
    if measured:
        figures[:, 1] = np.sqrt(spread)
    return RowAnswers(figures, errors, read)


def _distinct(graphs: GraphSet, target: str, rows: Rows) -> dict[int, float]:
    """One graph stands for all that agree in the families which bear on the target."""
    known, first, shares = known_in(graphs.model(0), rows), dict[object, int](), dict[int, float]()
    for number, share in enumerate(graphs.shares.tolist()):
        model = graphs.model(number)
        families = tuple(map(model.family, relevant_tables(model, [target], known)))
        standing = first.setdefault(families, number)
        shares[standing] = shares.get(standing, 0) + share
    return shares
