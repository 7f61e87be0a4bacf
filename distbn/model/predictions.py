"""Answers for every row of a table."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from distbn.data.evidence import UNOBSERVED, read_evidence
from distbn.data.sources import Data
from distbn.errors import listing
from distbn.model.inference import Evidence, posterior
from distbn.model.model import Model

_log = logging.getLogger("distbn")


def predict(model: Model, data: Data, target: str, options: Mapping[str, Any]) -> pd.DataFrame:
    states = model.variable(target).states
    probabilities = posterior(model, [target], _rows(model, data, target, options))
    # Rounded so that a tie goes to the first state, whichever rows were solved together.
    likeliest = probabilities.round(12).argmax(axis=1)
    if len(impossible := np.flatnonzero(np.isnan(probabilities[:, 0]))):
        likeliest[impossible] = -1
        _log.warning(
            "No prediction for rows whose values the network holds impossible together: "
            f"{listing(str(row + 1) for row in impossible)}."
        )
    index = data.index if isinstance(data, pd.DataFrame) else None
    frame = pd.DataFrame(probabilities, index, [f"P({state})" for state in states])
    frame.insert(0, "prediction", pd.Categorical.from_codes(likeliest, states))
    return frame


def _rows(model: Model, data: Data, target: str, options: Mapping[str, Any]) -> Evidence:
    """The data's values for every variable but the target."""
    others = [name for name in model.dag.nodes if name != target]
    codes = read_evidence(data, [model.variables[name] for name in others], **options)
    evidence = dict(zip(others, codes, strict=True))
    if absent := [name for name in others if (evidence[name] == UNOBSERVED).all()]:
        _log.warning(f"Unobserved in every row: {listing(absent)}.")
    return evidence | {target: np.full(codes.shape[1], UNOBSERVED, np.int16)}
