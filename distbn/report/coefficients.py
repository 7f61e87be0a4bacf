"""A regression as the viewer shows it."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

from distbn.data.summary import plural
from distbn.model.coefficients import Equation, conditions, equations, terms
from distbn.model.model import Model
from distbn.report.page import shown

MOST_COEFFICIENTS = 200
"""Of one variable."""

_DEVIATION = "The deviation is the spread that the parents leave unexplained."


def coefficients_of(model: Model, name: str) -> Mapping[str, object]:
    variable, labels = model.variables[name], terms(model, name)
    notes = (
        [f"All are log odds against “{variable.states[0]}”."] if variable.states else [_DEVIATION]
    )
    if transformed := [each for each in model.family(name) if model.variables[each].transform]:
        notes.append(f"On the scale of normal scores: {', '.join(transformed)}.")
    shown_equations = list(islice(equations(model, name), MOST_COEFFICIENTS // len(labels) + 1))
    if len(shown_equations) * len(labels) > MOST_COEFFICIENTS:
        notes.append("Not all are shown here. The command “distbn table” lists the rest.")
        shown_equations.pop()
    return {
        "note": " ".join(notes),
        "equations": [
            {
                "heading": _heading(conditions(model, name), each),
                "terms": [
                    [label, f"{estimate:.4g}", shown(error, ".2g")]
                    for label, estimate, error in zip(
                        labels, each.estimates, each.errors, strict=True
                    )
                ],
            }
            for each in shown_equations
        ],
    }


def _heading(names: Sequence[str], equation: Equation) -> str:
    where = ", ".join(map(" = ".join, zip(names, equation.states, strict=True)))
    rows = "" if math.isnan(equation.rows) else plural(round(equation.rows), "row")
    return f"{where} ({rows})" if where and rows else where or rows
