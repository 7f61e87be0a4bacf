"""The effect of a treatment on an outcome: risks or means, and how they compare."""

import math
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd

from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model.answers import annotated, answer_question, usual_values
from distbn.model.inference import Summary
from distbn.model.model import Model
from distbn.model.queries.estimates import Estimates, Numbers, Settings, Source
from distbn.model.queries.evidence import (
    Conditions,
    Values,
    assignment,
    find_value,
    read_conditions,
)
from distbn.model.queries.measurements import number_of, original
from distbn.model.queries.parts import part_about
from distbn.model.queries.question import ROUNDING

MEASURES = ("risk", "difference", "ratio")
MEASURES_OF_MEANS = ("mean", "difference")
_SAME = "--to is the same as --baseline, so there is nothing to compare."
_DILUTED = (
    "Missing is a state of {}, so its other risks and their differences are smaller than among "
    "those with a value. A network learned with --missing em avoids that."
)
_UNTREATED = ("no", "false", "0", "none", "never", "absent", "control", "placebo")


def effect(
    source: Source,
    treatment: object,
    outcome: object,
    given: Values,
    baseline: object,
    settings: Settings,
    to: object = None,
) -> pd.DataFrame:
    """A row for each treatment, and within it for each state of the outcome if that has any."""
    model = source.model
    cause, result = model.variable(treatment), model.variable(outcome)
    if cause is result:
        raise InputError(f"{cause.name!r} cannot be both the treatment and the outcome.")
    treatments = (
        _numbers(model, cause, baseline, to) if cause.gaussian else _states(cause, baseline, to)
    )
    conditions = read_conditions(
        model, given, {cause.name: treatments[0]}, settings.strict, [result.name]
    )
    summary = Summary(result.transform) if result.gaussian else None
    values = [find_value(cause, each, "Cannot set") for each in treatments]
    parts = [
        part_about(result.name, conditions.observed | {cause.name: each}, summary)
        for each in values
    ]
    names, measure = (MEASURES_OF_MEANS, _means) if summary else (MEASURES, _risks)
    found = answer_question(source, parts, conditions, settings, partial(measure, len(parts)))
    if cause.gaussian and to is None:
        found.notes.insert(
            0, f"For one unit of {cause.name}. --baseline and --to compare other values."
        )
    if result.missing is not None:
        found.notes.insert(0, _DILUTED.format(result.name))
    differences = found.columns["estimate"].reshape(len(names), -1)[1]
    _remark_on_paths(found, model, cause.name, result.name, conditions, bool(differences.any()))
    columns = {
        name if kind == "estimate" else f"{name}_{kind}": figures.reshape(len(names), -1)[place]
        for place, name in enumerate(names)
        for kind, figures in found.columns.items()
    }
    if found.errors.any():
        columns[f"{names[0]}_error"] = found.errors[:: summary.size if summary else 1]
    index = pd.Index(treatments, name=cause.name)
    if not summary:
        index = pd.MultiIndex.from_product([index, result.states], names=[cause.name, result.name])
    frame = annotated(pd.DataFrame(columns, index), conditions, found.notes, found.warnings)
    frame.attrs["baseline"] = treatments[0]
    return frame


def _remark_on_paths(
    found: Estimates, model: Model, cause: str, result: str, conditions: Conditions, differs: bool
) -> None:
    reached = _descendants(model, cause)
    if result not in reached and not differs:
        found.notes.insert(
            0,
            f"In the graph as drawn, no directed path leads from {cause} to {result}. "
            "So the estimate of no effect comes from the graph, not from the rows.",
        )
    if later := sorted(reached & set(conditions.observed)):
        found.warnings.append(
            f"In the graph, {cause} affects {listing(later)}, so each treatment's figure is "
            "that of another group. Give only what comes before the treatment."
        )


def _states(variable: Variable, baseline: object, to: object) -> list[str]:
    """The states that are set, with the baseline first."""
    states = [code for code in range(len(variable.states)) if code != variable.missing]
    last = None if to is None else int(find_value(variable, to, "Cannot set"))
    if baseline is None:
        rest = [code for code in states if code != last] or [0]
        first = next(
            (code for code in rest if variable.states[code].lower() in _UNTREATED), rest[0]
        )
    else:
        first = int(find_value(variable, baseline, "Cannot use that baseline for"))
    if first == last:
        raise InputError(f"{_SAME} Both are {assignment(variable.name, variable.states[first])}.")
    if not (others := [code for code in (states if last is None else [last]) if code != first]):
        raise InputError(f"{variable.name!r} has one state, so there is nothing to compare.")
    return [variable.states[code] for code in (first, *others)]


def _numbers(model: Model, variable: Variable, baseline: object, to: object) -> list[float]:
    """By default a round number in the middle of its values, and one unit more."""
    for value in (each for each in (baseline, to) if each is not None):
        find_value(variable, value, "Cannot set")
    if baseline is None:
        mean, deviation = usual_values(model, variable.name)
        low, middle, high = (original(variable, mean + z * deviation) for z in (-1, 0, 1))
        first = round(float(middle), 1 - math.floor(math.log10((high - low) / 2))) + 0.0
    else:
        first = number_of(variable, baseline)
    last = float(Decimal(repr(first)) + 1) if to is None else number_of(variable, to)
    if first == last:
        raise InputError(_SAME)
    return [first, last]


def _means(treatments: int, figures: Numbers) -> Numbers:
    """All the means, then their differences from the baseline's."""
    means = figures.reshape(*figures.shape[:-1], treatments, -1)[..., 0]
    same = np.isclose(means, means[..., :1], rtol=ROUNDING, atol=0)
    return np.concatenate([means, np.where(same, 0.0, means - means[..., :1])], axis=-1)


def _risks(treatments: int, probabilities: Numbers) -> Numbers:
    """All the risks, then their differences from the baseline's, then their ratios to them."""
    risks = probabilities.reshape(*probabilities.shape[:-1], treatments, -1)
    baseline = risks[..., :1, :]
    same = np.isclose(risks, baseline, rtol=ROUNDING, atol=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(same & (baseline > 0), 1.0, risks / baseline)
    measures = np.stack([risks, np.where(same, 0.0, risks - baseline), ratios], axis=-3)
    return measures.reshape(*probabilities.shape[:-1], -1)


def _descendants(model: Model, name: str) -> set[str]:
    reached = {name}
    for node in model.dag.topological_order:
        if not reached.isdisjoint(model.dag.parents[node]):
            reached.add(node)
    return reached - {name}
