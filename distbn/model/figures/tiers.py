"""The rows in which the variables of a figure's tiers stand."""

from collections.abc import Collection, Iterator
from itertools import chain

from distbn.errors import InputError
from distbn.graph.dag import Arc
from distbn.model.figures.sources import Groups

NO_TIER = "In no tier"
MOST_IN_TIERS = 500
"""Variables, or arcs. Past that, a layered layout is slow and too wide to read."""


def with_the_rest(tiers: Groups, names: Collection[str], arcs: Collection[Arc]) -> Groups:
    """The variables in no tier get a band too, where the fewest arcs then point backwards."""
    rest = sorted(set(names).difference(*tiers.values()))
    if not (tiers and rest):
        return tiers
    bands, own = list(tiers.items()), (NO_TIER, tiers.get(NO_TIER, []) + rest)
    choices = [dict([*bands[:at], own, *bands[at:], own]) for at in range(len(bands), -1, -1)]
    return min(choices, key=lambda choice: _backward_arcs(choice, arcs))


def rows_of(tiers: Groups, arcs: Collection[Arc]) -> list[list[str]]:
    if tiers and max(len(arcs), sum(map(len, tiers.values()))) > MOST_IN_TIERS:
        raise InputError(
            f"--tiers draws up to {MOST_IN_TIERS:,} variables and as many arcs. Colour the tiers "
            "with --groups, or draw a part with --around."
        )
    return list(chain.from_iterable(_rows(names, arcs) for names in tiers.values()))


def _backward_arcs(tiers: Groups, arcs: Collection[Arc]) -> int:
    place = {name: number for number, names in enumerate(tiers.values()) for name in names}
    return sum(place[parent] > place[child] for parent, child in arcs)


def _rows(names: Collection[str], arcs: Collection[Arc]) -> Iterator[list[str]]:
    """Within a tier, parents stand above their children."""
    left = set(names)
    while left:
        children = {child for parent, child in arcs if parent in left}
        # The arcs of two networks together may form a cycle.
        row = sorted(left - children) or [min(left)]
        left.difference_update(row)
        yield row
