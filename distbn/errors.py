"""The error for input that the user can correct, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

TOO_DEEP = "Its lists or tables are nested past the limit of a few hundred levels."


class InputError(ValueError):
    """Bad data, knowledge or options. The message names the cause and what to do."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest known one."""
    choices = list(known)
    message = f"Unknown {kind} {name!r}."
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(str(name).lower(), by_lower_case, n=1):
        message += f" Did you mean {by_lower_case[close[0]]!r}?"
    if choices:
        message += f" Choose from: {listing(choices, most=20)}."
    return InputError(message)


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short if there are many."""
    items = list(names)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
