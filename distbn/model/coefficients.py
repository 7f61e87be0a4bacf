"""A network's regressions as people read them: in a frame, and on the arcs of a picture."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from distbn.errors import InputError
from distbn.graph.dag import Arc
from distbn.model.model import Model

if TYPE_CHECKING:
    import pandas as pd

INTERCEPT, DEVIATION = "(intercept)", "(deviation)"


class Equation(NamedTuple):
    """What holds in one configuration: for a measurement, or for the log odds of one state."""

    states: tuple[str, ...]
    """Of the variables in `conditions`."""
    estimates: list[float]
    errors: list[float]
    """NaN where the network does not know them."""
    rows: float


def conditions(model: Model, name: str) -> tuple[str, ...]:
    """The variables whose states pick an equation: the discrete ones of the family."""
    return tuple(each for each in model.family(name) if not model.variables[each].gaussian)


def terms(model: Model, name: str) -> tuple[str, ...]:
    deviation = [DEVIATION] * model.variables[name].gaussian
    return (INTERCEPT, *model.regressions[name].parents.measured, *deviation)


def equations(model: Model, name: str) -> Iterator[Equation]:
    regression = model.regressions[name]
    estimates, errors = regression.by_equation()
    rows = regression.rows
    if model.rows is None:
        errors, rows = np.full(errors.shape, np.nan), np.full(rows.shape, np.nan)
    own: list[tuple[str, ...]] = [(state,) for state in model.variables[name].states[1:]] or [()]
    given = product(*(model.variables[each].states for each in regression.parents.discrete))
    for line, states in enumerate(given):
        for state, *numbers in zip(
            own, estimates[line].tolist(), errors[line].tolist(), strict=False
        ):
            yield Equation((*states, *state), numbers[0], numbers[1], float(rows[line]))


def coefficient_frame(model: Model, variable: object) -> "pd.DataFrame":
    """A row for each term of each equation, with its `estimate`, standard `error` and `rows`."""
    import pandas as pd

    name = model.variable(variable).name
    if name not in model.regressions:
        raise InputError(
            f"{name!r} and its parents are discrete, so it has probabilities, and no coefficients."
        )
    levels, labels = conditions(model, name), terms(model, name)
    lines = {
        (*each.states, term): (estimate, error, each.rows)
        for each in equations(model, name)
        for term, estimate, error in zip(labels, each.estimates, each.errors, strict=True)
    }
    index = pd.MultiIndex.from_tuples(lines, names=[*levels, "term"])
    columns = ["estimate", "error", "rows"]
    return pd.DataFrame(
        list(lines.values()), index if levels else index.get_level_values(0), columns
    )


def arc_labels(model: Model) -> dict[Arc, str]:
    """The slope of each arc from a measurement. Of several, the least and the greatest."""
    labels = {}
    for name, regression in model.regressions.items():
        slopes = regression.by_equation()[0][..., 1:]
        if regression.fitted.any():
            slopes = slopes[regression.fitted]
        for place, parent in enumerate(regression.parents.measured if slopes.size else ()):
            ends = [slopes[..., place].min(), slopes[..., place].max()]
            labels[parent, name] = " to ".join(dict.fromkeys(map(_short, ends)))
    return labels


def _short(number: float) -> str:
    text = f"{number:.0f}" if 10 <= abs(number) < 1e5 else f"{number + 0.0:#.2g}".rstrip(".")
    return text.replace("-", "\N{MINUS SIGN}")
