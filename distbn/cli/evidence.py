"""The text of --given and --do, as the values that `Network.query` takes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from distbn.data.lookup import find_name
from distbn.errors import InputError
from distbn.model.queries.ranges import Range, range_in

if TYPE_CHECKING:
    from distbn.data.table import Variable

Values = dict[str, object]

_SIGNS = re.compile(r"[<>!]=|[<>=]")


class _Term(NamedTuple):
    """What follows a variable's name."""

    sign: str
    text: str

    @property
    def written(self) -> str:
        return self.text if self.sign == "=" else self.sign + self.text


def parse_given(assignments: list[str] | None, variables: Mapping[str, Variable]) -> Values:
    values: Values = {}
    for name, (first, *others) in _by_name(assignments, variables, "--given").items():
        if not others:
            values[name] = _value(variables[name], *first)
        elif span := _between([first, *others]):
            values[name] = span
        else:
            raise InputError(
                f"{_twice(name, first, others[0])} A set is written A,B and a range LOW..HIGH."
            )
    return values


def parse_do(assignments: list[str] | None, variables: Mapping[str, Variable]) -> Values:
    values: Values = {}
    for name, (first, *others) in _by_name(assignments, variables, "--do").items():
        if others:
            raise InputError(_twice(name, first, others[0]))
        values[name] = text = first.written
        if first.sign != "=" and variables[name].code(text) is None:
            raise InputError(f"--do sets one value, as in {name}=VALUE, and not {name + text!r}.")
    return values


def _by_name(
    assignments: list[str] | None, names: Collection[str], flag: str
) -> dict[str, list[_Term]]:
    """Without repeats."""
    terms: dict[str, list[_Term]] = {}
    for name, sign, text in dict.fromkeys(_split(each, names, flag) for each in assignments or []):
        terms.setdefault(name, []).append(_Term(sign, text))
    return terms


def _twice(name: str, first: _Term, second: _Term) -> str:
    return f"{name!r} is given as both {first.written!r} and {second.written!r}."


def _between(terms: list[_Term]) -> Range | None:
    """From a lower and an upper bound."""
    high, low, *others = sorted(terms)
    if others or (high.sign[0], low.sign[0]) != ("<", ">"):
        return None
    return Range(low.text, high.text, low.sign == ">=", high.sign == "<=")


def _split(assignment: str, names: Collection[str], flag: str) -> tuple[str, str, str]:
    """Names and labels may hold signs themselves, so the longest name that fits is taken."""
    splits = [
        (assignment[:place].strip(), sign[0], assignment[sign.end() :].strip())
        for place in range(len(assignment))
        if (sign := _SIGNS.match(assignment, place))
    ]
    if not splits:
        raise InputError(f"{flag} takes NAME=VALUE, not {assignment!r}.")
    name, operator, text = next((each for each in reversed(splits) if each[0] in names), splits[0])
    return find_name(name, names), operator, text


def _value(variable: Variable, sign: str, text: str) -> object:
    """A state's own label always wins over another reading."""
    if sign[0] in "<>":
        return sign + text
    if variable.gaussian and sign == "!=":
        raise InputError(f"{variable.name!r} is a measurement, so give a range or a bound, not !=.")
    if sign == "!=":
        if (excluded := _states(variable, text)) is None:
            if range_in(text):
                raise InputError(
                    f"{variable.name}!= takes states, not a range. List the states that you mean."
                )
            return text
        left_out = {variable.missing, *map(variable.code, excluded)}
        return [state for code, state in enumerate(variable.states) if code not in left_out]
    if variable.gaussian or variable.code(text) is not None:
        return text
    return _states(variable, text) or _likelihoods(text) or text


def _states(variable: Variable, text: str) -> list[str] | None:
    """The states of a list with commas, if all of it is states. A label may hold commas itself."""
    pieces, states = text.split(","), []
    while pieces:
        starts = [",".join(pieces[:count]).strip() for count in range(len(pieces), 0, -1)]
        if (state := next((s for s in starts if variable.code(s) is not None), None)) is None:
            return None
        states.append(state)
        pieces = pieces[state.count(",") + 1 :]
    return states


def _likelihoods(text: str) -> dict[str, str] | None:
    """From a text such as `yes:0.8,no:0.2`."""
    pair = r"(.+?):\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(?:,|$)"
    if "," not in text or re.sub(pair, "", text):
        return None
    return {label.strip(): number for label, number in re.findall(pair, text)}
