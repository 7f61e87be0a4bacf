"""Questions in the user's names and labels, and answers as pandas objects."""

import logging
import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from distbn.data.lookup import is_one_name
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model import inference
from distbn.model.model import Model
from distbn.model.queries.estimates import (
    NO_ROWS,
    Estimates,
    Measure,
    Settings,
    Source,
    estimate,
)
from distbn.model.queries.evidence import Conditions, Values, impossible, read_conditions
from distbn.model.queries.graphs import intervene
from distbn.model.queries.measurements import asked_about, original
from distbn.model.queries.parts import Part, part_about
from distbn.model.queries.question import Question
from distbn.model.sampling import sample_table

FAR = 5
"""Deviations from a measurement's mean, past which a value lies beyond the data."""
_FEW_MEASUREMENTS, _SCREENING_ROWS = 3, 500
CLASSIFIER = (
    "This network's arcs and bins were chosen to predict one variable, so they are a poor guide "
    "to causes. For an intervention, use `distbn learn`, or `distbn fit` with your own graph."
)

Answer = TypeVar("Answer", pd.Series, pd.DataFrame)

_log = logging.getLogger("distbn")


def table_frame(model: Model, variable: object, with_rows: bool = False) -> pd.DataFrame:
    name = model.variable(variable).name
    if name in model.regressions:
        raise InputError(
            f"{name!r} has a regression and no table. Use `coefficients` for that, or `query`."
        )
    states, parents = _index(model, [name]), model.dag.parents[name]
    lines = model.tables[name].reshape(-1, len(states))
    frame = pd.DataFrame(lines, _index(model, parents) if parents else None, states, copy=True)
    if with_rows:
        if model.rows is None:
            raise InputError(NO_ROWS)
        rows = model.rows[name].ravel()
        frame[unused("rows", states)] = rows if (rows % 1).any() else rows.astype(np.int64)
    return frame


def query(
    source: Source,
    variables: object,
    given: Values,
    do: Values,
    joint: bool,
    settings: Settings,
    quantiles: object = None,
) -> pd.DataFrame:
    """The column `probability`, and those that apply of `min`, `max`, `lower`, `upper`, `error`.

    With a measurement's figures, the first is called `estimate`.
    """
    model = source.model
    asked = asked_about(model, variables, quantiles)
    names, measured = [each.name for each in asked], [each.name for each in asked if each.summary]
    if joint and measured:
        raise InputError(
            f"Only discrete variables have combinations of states, and not {listing(measured)}. "
            "Ask about a measurement without --joint or --most-probable."
        )
    conditions = read_conditions(model, given, do, settings.strict, names)
    parts = [part_about(each.name, conditions.given, each.summary) for each in asked]
    if joint:
        parts, index = [Part(names, conditions.given)], _index(model, names)
    elif is_one_name(variables, model.variables):
        index = pd.Index(asked[0].labels, name=names[0])
    else:
        index = _in_order([(each.name, label) for each in asked for label in each.labels])
    found = answer_question(source, parts, conditions, settings)
    first = "estimate" if measured else "probability"
    columns = {first: found.columns.pop("estimate"), **found.columns}
    frame = pd.DataFrame(columns | ({"error": found.errors} if found.errors.any() else {}), index)
    return annotated(frame, conditions, found.notes, found.warnings)


def most_probable(
    source: Source, variables: object, given: Values, do: Values, settings: Settings
) -> pd.Series:
    """The likeliest combination of states: of `variables`, or of all that are not known.

    In the second case a measurement gets its mean beside those states, taken on the model's scale.
    """
    model = source.model
    if isinstance(variables, Mapping | pd.Series):
        raise InputError(
            "Pass the evidence as given=. The first argument names the variables to explain."
        )
    if variables is not None:
        joint = query(source, variables, given, do, True, settings)
        place = int(joint["probability"].round(12).argmax())
        states = joint.index.to_frame().iloc[place].rename("state")
        states.attrs = joint.attrs | {"probability": float(joint["probability"].iloc[place])}
        return states
    conditions = read_conditions(model, given, do, settings.strict, ())
    changed = intervene(model, conditions.intervened)
    best = inference.most_probable(changed, conditions.given, settings.seed)
    if math.isnan(best.log_probability):
        raise impossible(model, conditions.given)
    labels = {
        name: _value(model.variables[name], each) for name, each in sorted(best.states.items())
    }
    searched = "Too large for exact inference: this is the best that a search found."
    if model.regressions:
        searched = "No formula gives this answer, so it is sampled, and approximate."
    notes = [_assumptions(False)] if conditions.intervened else []
    states = pd.Series(labels, name="state", dtype=object if model.regressions else str)
    cautions = [] if best.exact else [searched]
    cautions += _extrapolations(model, [conditions.given])
    states = annotated(states, conditions, notes, cautions)
    states.attrs["probability"] = best.probability
    return states


def answer_question(
    source: Source,
    parts: Sequence[Part],
    conditions: Conditions,
    settings: Settings,
    measure: Measure = np.asarray,
) -> Estimates:
    equivalent = not source.model.causal if settings.equivalent is None else settings.equivalent
    question = Question(parts, list(conditions.intervened), equivalent, settings.seed)
    found = estimate(source, question, settings, measure)
    found.warnings.extend(_extrapolations(source.model, [part.given for part in parts]))
    if conditions.intervened:
        found.notes.append(_assumptions(equivalent))
        if source.command == "pareto":
            found.warnings.append(CLASSIFIER)
    return found


def usual_values(model: Model, name: str) -> tuple[float, float]:
    """A measurement's mean and deviation, on the model's scale."""
    mean, deviation = inference.describe(model, name, {}, inference.Summary(), {})[0][0]
    return mean, deviation


def annotated(
    answer: Answer, conditions: Conditions, notes: list[str], cautions: list[str]
) -> Answer:
    """With what its reader must know in `attrs`."""
    attrs = {"ignored": conditions.ignored, "notes": conditions.notes + notes, "warnings": cautions}
    answer.attrs = {key: value for key, value in attrs.items() if value}
    return answer


def announced(answer: Answer) -> Answer:
    """For a caller in Python, who may never look at `attrs`."""
    for name, reason in answer.attrs.get("ignored", {}).items():
        warnings.warn(f"Ignored the evidence on {name}: {reason}", UserWarning, stacklevel=3)
    for caution in answer.attrs.get("warnings", []):
        _log.warning("%s", caution)
    return answer


def estimates_alone(frame: pd.DataFrame) -> pd.Series:
    """The further columns of a query's answer go into `attrs`, as lists."""
    series = frame.iloc[:, 0]
    series.attrs = frame.attrs | {name: frame[name].tolist() for name in frame.columns[1:]}
    return series


def unused(key: str, taken: Collection[str]) -> str:
    """A key of ours that stands beside the user's names."""
    return unused(f"_{key}", taken) if key in taken else key


def _value(variable: Variable, value: float) -> str | float:
    return original(variable, value) if variable.gaussian else variable.states[int(value)]


def _extrapolations(model: Model, givens: Sequence[inference.Given]) -> Iterator[str]:
    """For each measurement that is observed or set far from its mean."""
    measured = [name for name in givens[0] if model.variables[name].gaussian]
    for name in _maybe_far(model, measured, givens):
        mean, deviation = usual_values(model, name)
        if _distance(mean, name, givens) > FAR * deviation:
            low, high = (original(model.variables[name], mean + z * deviation) for z in (-2, 2))
            yield (
                f"{name} is far outside its usual values, {low:.4g} to {high:.4g}, so the answer "
                "is an extrapolation."
            )


def _maybe_far(model: Model, names: list[str], givens: Sequence[inference.Given]) -> list[str]:
    """One small sample spares an inference for each of many measurements."""
    if len(names) <= _FEW_MEASUREMENTS:
        return names
    drawn = sample_table(model, _SCREENING_ROWS, 0).numbers
    return [
        name
        for name in names
        if _distance(drawn[name].mean(), name, givens) > FAR / 2 * drawn[name].std()
    ]


def _distance(mean: float, name: str, givens: Sequence[inference.Given]) -> float:
    """To the furthest value. A range counts by its nearest point."""
    ranges = [np.atleast_1d(given[name]) for given in givens]
    return max(abs(np.clip(mean, ends[0], ends[-1]) - mean) for ends in ranges)


def _assumptions(equivalent: bool) -> str:
    graph = "the graph or an equivalent one is causal" if equivalent else "every arc is causal"
    return f"Assumes that {graph}, with no hidden common cause and no selection of rows."


def _index(model: Model, names: Sequence[str]) -> pd.Index:
    """Every combination of the variables' states."""
    states = [model.variables[name].states for name in names]
    index = pd.MultiIndex.from_product(states, names=names)
    return index if len(names) > 1 else index.get_level_values(0)


def _in_order(pairs: list[tuple[str, str]]) -> pd.MultiIndex:
    """With levels in order of appearance, so that pandas takes the index as sorted."""
    codes, levels = zip(
        *(pd.Index(level).factorize() for level in zip(*pairs, strict=True)), strict=True
    )
    return pd.MultiIndex(levels, codes, names=["variable", "state"])
