"""Questions in the user's names and labels, and answers as pandas objects."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from distbn.data.evidence import UNOBSERVED, read_evidence
from distbn.data.sources import Data
from distbn.errors import InputError, listing
from distbn.model.inference import Evidence, posterior
from distbn.model.model import Model

_log = logging.getLogger("distbn")


def table_frame(model: Model, name: str) -> pd.DataFrame:
    states = _index(model, [name])
    rows = model.tables[name].reshape(-1, len(states))
    parents = model.dag.parents[name]
    return pd.DataFrame(rows, _index(model, parents) if parents else None, states, copy=True)


def query(
    model: Model, variables: str | Sequence[str], given: Mapping[str, object], joint: bool
) -> pd.Series:
    several = isinstance(variables, Iterable) and not isinstance(variables, str)
    names = list(dict.fromkeys(variables)) if several else [str(variables)]
    if not names:
        raise InputError("Name a variable to ask about.")
    evidence = _one_row(model, given)
    for name in names:
        if evidence[model.variable(name).name][0] != UNOBSERVED:
            raise InputError(f"{name!r} is both asked about and given. Leave out one of the two.")
    if joint or not several:
        return _distribution(model, names, evidence)
    marginals = {name: _distribution(model, [name], evidence) for name in names}
    return pd.concat(marginals, names=["variable", "state"])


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


def _index(model: Model, names: Sequence[str]) -> pd.Index:
    """Every combination of the variables' states."""
    states = [model.variable(name).states for name in names]
    index = pd.MultiIndex.from_product(states, names=names)
    return index if len(names) > 1 else index.get_level_values(0)


def _distribution(model: Model, names: Sequence[str], evidence: Evidence) -> pd.Series:
    probabilities = posterior(model, names, evidence, check_all=True).ravel()
    if np.isnan(probabilities[0]):
        observed = [
            f"{name}={model.variables[name].states[state]}"
            for name, (state,) in evidence.items()
            if state != UNOBSERVED
        ]
        raise InputError(
            f"The evidence is impossible: the network gives {listing(observed)} a probability "
            "of 0. Change or leave out some of it."
        )
    return pd.Series(probabilities, _index(model, names), name="probability")


def _one_row(model: Model, given: Mapping[str, object]) -> Evidence:
    evidence = {name: np.full(1, UNOBSERVED, np.int16) for name in model.dag.nodes}
    for name, value in given.items():
        variable = model.variable(str(name))
        if (state := variable.code(value)) is not None:
            evidence[variable.name][0] = state
        else:
            _log.warning(
                f"Counted as unobserved: {name}, which has no state {value!r}. "
                f"Its states are: {listing(variable.states, most=20)}."
            )
    return evidence


def _rows(model: Model, data: Data, target: str, options: Mapping[str, Any]) -> Evidence:
    """The data's values for every variable but the target."""
    others = [name for name in model.dag.nodes if name != target]
    codes = read_evidence(data, [model.variables[name] for name in others], **options)
    evidence = dict(zip(others, codes, strict=True))
    if absent := [name for name in others if (evidence[name] == UNOBSERVED).all()]:
        _log.warning(f"Unobserved in every row: {listing(absent)}.")
    return evidence | {target: np.full(codes.shape[1], UNOBSERVED, np.int16)}
