"""The numbers and ranges that a user gives for a measurement, and the figures asked of one."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from distbn.data.labels import label_of, number_in
from distbn.data.lookup import find_name, is_one_name, match_name
from distbn.data.numbers import lone_number
from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.model.inference import Span, Summary
from distbn.model.model import Model
from distbn.model.queries.ranges import Range, Unusable, range_in

QUANTILES = (0.025, 0.5, 0.975)
LARGEST = 1e150
"""The square of a number past this would overflow."""


class Asked(NamedTuple):
    """A variable, and the labels of the figures in its answer."""

    name: str
    labels: Sequence[str]
    summary: Summary | None = None


def is_missing(variable: Variable, value: object) -> bool:
    """Whether it is a blank, or a code that was declared to mean one."""
    label = label_of(value)
    return label in ("", "<NA>", *variable.na) or lone_number(label) in map(number_in, variable.na)


def number_of(variable: Variable, value: object) -> float:
    """On the original scale."""
    if is_missing(variable, value):
        raise Unusable("its value is missing.")
    if not abs(number := lone_number(label := label_of(value))) < LARGEST:
        raise Unusable(f"it is a measurement, and {label!r} is not a number that it can take.")
    return number


def score_of(variable: Variable, number: float) -> float:
    """On the model's scale."""
    transform = variable.transform
    return float(transform.to_scores(number)) if transform and math.isfinite(number) else number


def original(variable: Variable, score: float) -> float:
    transform = variable.transform
    return float(transform.to_values(score)) if transform and math.isfinite(score) else score


def observation(variable: Variable, value: object) -> float | Span:
    if (ends := range_in(value)) is not None:
        span = _span(variable, ends)
        return span.low if span.low == span.high else span
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        raise Unusable("it is a measurement, so give one number, a range or a bound.")
    return score_of(variable, number_of(variable, value))


def asked_about(model: Model, variables: object, quantiles: object) -> list[Asked]:
    """A text such as `bmi>30` asks about that measurement, and adds the range's probability."""
    levels, ranges = _levels(quantiles), dict[str, dict[str, Span]]()
    several = isinstance(variables, Iterable) and not is_one_name(variables, model.variables)
    for text in variables if several else [variables]:  # type: ignore[attr-defined]
        name, event = _with_range(model, text)
        ranges.setdefault(name, {}).update(event)
    if not ranges:
        raise InputError("Name a variable to ask about.")
    if quantiles is not None and not any(model.variables[name].gaussian for name in ranges):
        raise InputError("Quantiles are for a measurement that the network keeps as a number.")
    return [_asked(model.variables[name], levels, spans) for name, spans in ranges.items()]


def _asked(variable: Variable, levels: Sequence[float], ranges: dict[str, Span]) -> Asked:
    if not variable.gaussian:
        return Asked(variable.name, variable.states)
    labels = ["mean", "deviation", *(f"{100 * level:.12g}%" for level in levels), *ranges]
    return Asked(variable.name, labels, Summary(variable.transform, levels, [*ranges.values()]))


def _levels(quantiles: object) -> Sequence[float]:
    if quantiles is None:
        return QUANTILES
    levels: list[Any] = list(quantiles) if isinstance(quantiles, Iterable) else [quantiles]
    if not all(isinstance(level, Real) and 0 < float(level) < 1 for level in levels):
        raise InputError(f"A quantile is between 0 and 1, such as 0.9, not {quantiles!r}.")
    return sorted(set(map(float, levels)))


def _with_range(model: Model, text: object) -> tuple[str, dict[str, Span]]:
    if isinstance(text, str) and match_name(text, model.variables) is None:
        for name in sorted(filter(text.startswith, model.variables), key=len, reverse=True):
            if (rest := text.removeprefix(name).strip()).startswith(tuple("<>=≤≥")):
                return name, _event(model.variables[name], rest.removeprefix("=").strip())
    return find_name(text, model.variables), {}


def _event(variable: Variable, text: str) -> dict[str, Span]:
    name = variable.name
    if not variable.gaussian:
        raise InputError(
            f"{name!r} is discrete, so ask about it by its name alone. Evidence goes in --given."
        )
    if (ends := range_in(text)) is None:
        raise InputError(
            f"Ask for a range, such as {name}=1..2 or {name}>1, not {text!r}. "
            "Evidence goes in --given."
        )
    try:
        return {f"P({text.replace(' ', '')})": _span(variable, ends)}
    except Unusable as reason:
        raise InputError(f"Cannot ask about {name}: {reason}") from None


def _span(variable: Variable, ends: Range) -> Span:
    low = lone_number(ends.low) if ends.low else -math.inf
    high = lone_number(ends.high) if ends.high else math.inf
    if math.isnan(low) or math.isnan(high):
        raise Unusable("it is a measurement, so a range must end at numbers.")
    if high < low or low >= LARGEST or high <= -LARGEST:
        raise Unusable("no number lies in that range.")
    return Span(score_of(variable, low), score_of(variable, high))
