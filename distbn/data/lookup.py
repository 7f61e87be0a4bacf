"""Finding the variables that a caller names."""

from collections.abc import Collection, Iterable

from distbn.data.labels import label_of
from distbn.errors import unknown


def match_name(name: object, known: Collection[str]) -> str | None:
    """A name may be given as the frame had it, such as the number 3 for the variable "3"."""
    return next((each for each in (str(name), label_of(name)) if each in known), None)


def find_name(name: object, known: Collection[str]) -> str:
    if (found := match_name(name, known)) is None:
        raise unknown("variable", label_of(name), known)
    return found


def find_names(names: object, known: Collection[str]) -> list[str]:
    """One name or several, in their order and without repeats."""
    several = names if isinstance(names, Iterable) and not is_one_name(names, known) else [names]
    return list(dict.fromkeys(find_name(name, known) for name in several))


def is_one_name(names: object, known: Collection[str]) -> bool:
    """A tuple is one if a frame had it as a column's name."""
    if isinstance(names, tuple):
        return match_name(names, known) is not None
    return isinstance(names, str | bytes) or not isinstance(names, Iterable)
