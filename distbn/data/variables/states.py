"""The order of a column's labels."""

from collections.abc import Iterable, Sequence

from distbn.data.choices import Choices
from distbn.data.codebook import mistake
from distbn.data.column import Column, quoted
from distbn.data.labels import natural_order
from distbn.data.numbers import respelled


def declared_order(column: Column, choices: Choices, labels: Sequence[str]) -> tuple[str, ...]:
    """The order that a codebook, a network or else the source gives. Empty if none does."""
    if not choices.states:
        declared = column.declared.order
        spelt = declared if set(labels) <= set(declared) else respelled(declared, column.decimal)
        return () if choices.known else tuple(dict.fromkeys(spelt))
    states = choices.states
    if not choices.known and not set(labels) <= set(states):  # they may be listed by the old names
        states = tuple(dict.fromkeys(choices.rename.get(state, state) for state in states))
        _require_listed(column.name, labels, states)
    further = not set(labels) <= set(states)
    natural = not further and list(states) == sorted(states, key=natural_order)
    return () if natural and not choices.ordered else states


def in_order(labels: Iterable[str], order: Sequence[str]) -> list[str]:
    """Labels that the order lacks come last, in natural order."""
    rank = {label: place for place, label in enumerate(order)}
    return sorted(labels, key=lambda label: (rank.get(label, len(rank)), natural_order(label)))


def _require_listed(name: str, labels: Sequence[str], states: Sequence[str]) -> None:
    if unlisted := sorted(set(labels) - set(states), key=natural_order):
        raise mistake(
            name,
            "states",
            f"The data also has {quoted(unlisted)}. List every label in `states`, `rename` or "
            "`na`, or delete `states`.",
        )
