"""Questions in the user's names and labels, and answers as pandas objects."""

import logging
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from distbn.data.evidence import UNOBSERVED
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
