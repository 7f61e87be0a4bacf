"""The text of --given and --do, as the values that `Network.query` takes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from distbn.data.lookup import find_name
from distbn.errors import InputError
from distbn.model.queries.ranges import range_in

if TYPE_CHECKING:
    from distbn.data.table import Variable

_SIGNS = re.compile(r"[<>!]=|[<>=]")


def parse_values(
    assignments: list[str] | None, variables: Mapping[str, Variable], flag: str
) -> dict[str, object]:
    texts: dict[str, tuple[str, str]] = {}
    for assignment in assignments or []:
        name, sign, text = _split(assignment, variables, flag)
        if sign != "=" and flag == "--do" and variables[name].code(sign + text) is None:
            raise InputError(f"--do sets one value, as in {name}=VALUE, and not {assignment!r}.")
        if texts.setdefault(name, (sign, text)) != (sign, text):
            first, second = (
                "".join(each).removeprefix("=") for each in (texts[name], (sign, text))
            )
            advice = " A set is written A,B and a range LOW..HIGH." * (flag == "--given")
            raise InputError(f"{name!r} is given as both {first!r} and {second!r}.{advice}")
    return {name: _value(variables[name], *each) for name, each in texts.items()}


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
