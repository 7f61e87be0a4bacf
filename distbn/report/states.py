"""The order in which a page lists a variable's states."""

import re

from distbn.data.table import Variable

_NUMBER = r"[-−]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?(?:e[-+]?\d+)?|inf\b)"
_FIRST_NUMBER = re.compile(rf"[$€£ ]*({_NUMBER})", re.IGNORECASE)
_BELOW = re.compile(r"(<=?|≤|under|below|less than|up to)", re.IGNORECASE)
_ABOVE = re.compile(r"(>=?|≥|over|above|more than)", re.IGNORECASE)


def reading_order(variable: Variable) -> list[int]:
    """Its own, unless a table came with ranges as text, such as `<18`, `18-64` and `>64`.

    Those go by their numbers, with any other label after them.
    """
    codes = list(range(len(variable.states)))
    if variable.ordered or variable.bins:
        return codes
    places = list(map(_place, variable.states))
    if 2 * sum(place is not None for place in places) <= len(variable.words):
        return codes
    return sorted(codes, key=lambda code: (places[code] is None, places[code] or ()))


def _place(label: str) -> tuple[float, int] | None:
    """A range's first number, and whether it lies below that, starts there, or lies above it."""
    below, above = _BELOW.match(label), _ABOVE.match(label)
    sign = below or above
    if not (found := _FIRST_NUMBER.match(label[sign.end() :] if sign else label.lstrip("(["))):
        return None
    # In `(1,200]`, the comma parts the two ends.
    digits = found[1].split(",")[0] if re.fullmatch(r"[(\[][^ ]*[)\]]", label) else found[1]
    return float(digits.replace(",", "").replace("−", "-")), bool(above) - bool(below)
