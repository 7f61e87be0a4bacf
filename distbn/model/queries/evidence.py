"""What is observed and what is set, from the user's names and values to states and likelihoods."""

import logging
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from distbn.data.labels import label_of, number_label
from distbn.data.lookup import match_name
from distbn.data.numbers import lone_number
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model.inference import Given, Observation, Span
from distbn.model.model import Model
from distbn.model.queries.measurements import is_missing, number_of, observation, original, score_of
from distbn.model.queries.ranges import Range, Unusable, likelihoods, range_in

Values: TypeAlias = "Mapping[Any, object] | pd.Series | None"
"""A value for each of some variables."""

_AS_TRUTH = {"true": 1, "false": 0, "1": True, "0": False}

_log = logging.getLogger("distbn")


@dataclass
class Conditions:
    observed: dict[str, Observation] = field(default_factory=dict)
    intervened: dict[str, int | float] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)
    """The reason, for each variable whose evidence could not be used."""
    notes: list[str] = field(default_factory=list)
    """How ranges and numbers were taken."""

    @property
    def given(self) -> dict[str, Observation]:
        return self.observed | self.intervened


def read_conditions(
    model: Model, given: Values, do: Values, strict: bool, asked: Collection[str]
) -> Conditions:
    conditions = Conditions()
    for variable, value in _by_variable(model, do, "do"):
        if variable.name in asked:
            raise InputError(f"{variable.name!r} is both asked about and set. Leave out one.")
        conditions.intervened[variable.name] = state = find_value(variable, value, "Cannot set")
        if (
            variable.bins
            and state < len(variable.bins)
            and label_of(value) != variable.states[int(state)]
        ):
            conditions.notes.append(f"What is set is the whole bin, {_describe(variable, state)}.")
    if isinstance(given, pd.Series):
        given = _of_row(model, given, [*asked, *conditions.intervened], conditions)
    for variable, value in _by_variable(model, given, "given"):
        if variable.name in conditions.intervened:
            raise InputError(f"{variable.name!r} is both given and set. Leave out one of the two.")
        conditions.notes += _decimal_comma(variable, value)
        try:
            if variable.gaussian:
                conditions.observed[variable.name] = observation(variable, value)
            else:
                _observe(variable, value, conditions)
        except Unusable as reason:
            conditions.ignored[variable.name] = str(reason)
    for name in asked:
        if isinstance(conditions.observed.get(name), int | float):
            raise InputError(f"{name!r} is both asked about and given. Leave out one of the two.")
    for name, why in conditions.ignored.items():
        if strict:
            raise InputError(f"Cannot use the evidence on {name}: {why}")
        _log.warning("Counted as unobserved: %s, as %s", name, why)
    return conditions


def impossible(model: Model, given: Given) -> InputError:
    described = [_describe(model.variables[name], each) for name, each in given.items()]
    return InputError(
        f"The evidence is impossible: the network gives {listing(sorted(described))} a "
        "probability of 0. Change or leave out some of it."
    )


def assignment(name: str, label: str) -> str:
    """As `--given` takes it. A bin such as `>60` has its own sign, and `=>` would mislead."""
    return name + label if label.startswith(("<", ">")) else f"{name}={label}"


def find_value(variable: Variable, value: object, refusal: str) -> int | float:
    """Where only one state will do, or one number, which is put on the model's scale."""
    try:
        if variable.gaussian:
            return score_of(variable, number_of(variable, value))
        return _state(variable, value)
    except Unusable as reason:
        raise InputError(f"{refusal} {variable.name}: {reason}") from None


def _by_variable(model: Model, values: Values, keyword: str) -> list[tuple[Variable, object]]:
    if values is None:
        return []
    if not hasattr(values, "items") or isinstance(values, pd.DataFrame):
        raise InputError(
            f"`{keyword}` takes a dict of names and values, or one row as a Series, not a "
            f"{type(values).__name__}. For many rows, use `predict`."
        )
    return [(model.variable(name), value) for name, value in values.items()]


def _of_row(
    model: Model, row: pd.Series, skipped: Collection[str], conditions: Conditions
) -> dict[str, object]:
    """A frame's row also holds what is asked about, and perhaps columns that are no variables."""
    given = {}
    for column, value in row.items():
        if (name := match_name(column, model.variables)) is None:
            conditions.ignored[label_of(column)] = "it is no variable of the network."
        elif name not in skipped:
            given[name] = value
    return given


def _decimal_comma(variable: Variable, value: object) -> list[str]:
    """It may have been meant to part two numbers."""
    if not (variable.gaussian or variable.bins) or not isinstance(value, str) or "," not in value:
        return []
    if math.isnan(number := lone_number(value)):
        return []
    taken = f"{variable.name}={value} is taken as the number {number_label(number)}"
    return [f"{taken}. A range is written LOW..HIGH."]


def _observe(variable: Variable, value: Any, conditions: Conditions) -> None:
    if isinstance(value, Mapping | pd.Series):
        weights = _stated_likelihoods(variable, value)
    elif (state := _code(variable, value)) is not None:
        weights = _indicator(variable, [state])
    elif span := range_in(value):
        weights = _of_range(variable, span)
        conditions.notes.append(f"The range is taken as {_describe(variable, weights)}.")
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        weights = _indicator(variable, [_state(variable, each) for each in value])
        if variable.bins:
            conditions.notes.append(f"The set is taken as {_describe(variable, weights)}.")
    else:
        raise _no_state(variable, value)
    if not len(possible := np.flatnonzero(weights)):
        raise InputError(f"The evidence on {variable.name} rules out every state.")
    conditions.observed[variable.name] = weights if len(possible) > 1 else int(possible[0])


def _of_range(variable: Variable, span: Range) -> NDArray[np.float64]:
    try:
        return likelihoods(variable, span)
    except Unusable as reason:
        raise Unusable(f"{reason} {_its_states(variable)}") from None


def _stated_likelihoods(variable: Variable, stated: Any) -> NDArray[np.float64]:
    weights = np.zeros(len(variable.states))
    for value, likelihood in stated.items():
        if not 0 <= (number := pd.to_numeric(str(likelihood), errors="coerce")) < np.inf:
            raise InputError(
                f"The likelihood of {variable.name}={value} must be a number, 0 or more, not "
                f"{likelihood!r}."
            )
        weights[_state(variable, value)] = number
    return weights / (weights.max() or 1)


def _indicator(variable: Variable, states: list[int]) -> NDArray[np.float64]:
    return np.isin(np.arange(len(variable.states)), states).astype(np.float64)


def _code(variable: Variable, value: object) -> int | None:
    """pandas turns booleans into 0 and 1, and back, as columns are mixed."""
    code = variable.code(value)
    if code is None and not isinstance(value, str) and label_of(value).lower() in _AS_TRUTH:
        return variable.code(_AS_TRUTH[label_of(value).lower()])
    return code


def _state(variable: Variable, value: object) -> int:
    if (state := _code(variable, value)) is None:
        raise _no_state(variable, value)
    return state


def _no_state(variable: Variable, value: object) -> Unusable:
    if is_missing(variable, value):
        return Unusable(f"its value is missing. {_its_states(variable)}")
    label, by_lower_case = label_of(value), {state.lower(): state for state in variable.states}
    first, _, rest = label.partition(",")
    if "=" in rest and variable.code(first) is not None:
        hint = f" Did you mean {first!r}? Each variable needs its own --given."
    elif close := get_close_matches(label.lower(), by_lower_case, n=1):
        hint = f" Did you mean {by_lower_case[close[0]]!r}?"
    else:
        hint = ""
    return Unusable(f"it has no state {label!r}.{hint} {_its_states(variable)}")


def _its_states(variable: Variable) -> str:
    return f"Its states are: {listing(variable.states, most=20)}."


def _describe(variable: Variable, evidence: Observation) -> str:
    if isinstance(evidence, float | Span):
        ends = (f"{original(variable, end):g}" for end in np.atleast_1d(evidence))
        return f"{variable.name}={'..'.join(ends)}"
    if isinstance(evidence, int):
        return assignment(variable.name, variable.states[evidence])
    parts = [
        state if share == 1 else f"{share:.0%} of {state}"
        for state, share in zip(variable.states, evidence, strict=True)
        if share
    ]
    return assignment(variable.name, " or ".join(parts))
