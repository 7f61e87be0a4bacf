"""The effect of a treatment on an outcome: risks, their differences and their ratios."""

from functools import partial

import numpy as np
import pandas as pd

from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model.answers import annotated, answer_question
from distbn.model.model import Model
from distbn.model.queries.estimates import Numbers, Settings, Source
from distbn.model.queries.evidence import Values, find_state, read_conditions
from distbn.model.queries.question import ROUNDING, Part

MEASURES = ("risk", "difference", "ratio")
_UNTREATED = ("no", "false", "0", "none", "never", "absent", "control", "placebo")


def effect(
    source: Source,
    treatment: object,
    outcome: object,
    given: Values,
    baseline: object,
    settings: Settings,
) -> pd.DataFrame:
    """A row for each state of the treatment and of the outcome."""
    model = source.model
    cause, result = model.variable(treatment), model.variable(outcome)
    if cause is result:
        raise InputError(f"{cause.name!r} cannot be both the treatment and the outcome.")
    states = _treatments(cause, baseline)
    do = {cause.name: cause.states[states[0]]}
    conditions = read_conditions(model, given, do, settings.strict, [result.name])
    parts = [Part([result.name], conditions.observed | {cause.name: state}) for state in states]
    found = answer_question(source, parts, conditions, settings, partial(_measures, len(states)))
    if later := sorted(_descendants(model, cause.name) & set(conditions.observed)):
        found.warnings.append(
            f"In the graph, {cause.name} affects {listing(later)}, so each treatment's risk is "
            "that of another group. Give only what comes before the treatment."
        )
    columns = {
        name if kind == "estimate" else f"{name}_{kind}": figures.reshape(len(MEASURES), -1)[place]
        for place, name in enumerate(MEASURES)
        for kind, figures in found.columns.items()
    }
    if found.errors.any():
        columns["risk_error"] = found.errors
    labels = [[cause.states[state] for state in states], result.states]
    index = pd.MultiIndex.from_product(labels, names=[cause.name, result.name])
    frame = annotated(pd.DataFrame(columns, index), conditions, found.notes, found.warnings)
    frame.attrs["baseline"] = labels[0][0]
    return frame


def _treatments(variable: Variable, baseline: object) -> list[int]:
    """The states that can be set, with the baseline first."""
    states = [code for code in range(len(variable.states)) if code != variable.missing]
    if baseline is None:
        untreated = (code for code in states if variable.states[code].lower() in _UNTREATED)
        first = next(untreated, 0)
    else:
        first = find_state(variable, baseline, "Cannot use that baseline for")
    if not (others := [code for code in states if code != first]):
        raise InputError(f"{variable.name!r} has one state, so there is nothing to compare.")
    return [first, *others]


def _measures(treatments: int, probabilities: Numbers) -> Numbers:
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
