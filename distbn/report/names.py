"""A user's names within our sentences and tables."""

from collections.abc import Iterable, Mapping
from textwrap import shorten

from markupsafe import Markup

from distbn.data.summary import printable
from distbn.graph.dag import Arc

LONGEST_LABEL = 60
"""In a sentence or a picture."""


def named(name: str, labels: Mapping[str, str] = {}) -> Markup:
    """Isolated, or two right-to-left names would swap places around the arrow between them."""
    text = Markup('<bdi class="name">{}</bdi>').format(printable(name))
    if not says_more(labels.get(name, ""), name):
        return text
    return text + Markup(" (<bdi>{}</bdi>)").format(shortened(labels[name]))


def says_more(label: str, name: str) -> bool:
    """Whether a label is worth its room beside the name. "Credit history" often is the name."""
    return label.casefold() not in ("", name.casefold(), name.casefold().replace("_", " "))


def shortened(label: str) -> str:
    """At a space, if its script has any."""
    if len(text := printable(label)) <= LONGEST_LABEL:
        return text
    start = shorten(text, LONGEST_LABEL, placeholder="") or text[:LONGEST_LABEL]
    return start.rstrip(",;:") + "…"


def named_arc(arc: Arc, labels: Mapping[str, str] = {}, sign: str = "→") -> Markup:
    return Markup(f" {sign} ").join(named(end, labels) for end in arc)


def in_a_cell(name: str, labels: Mapping[str, str]) -> Markup:
    """With its label below it."""
    label = Markup("<small>{}</small>").format(labels[name]) if name in labels else ""
    return Markup("{}{}").format(name, label)


def joined(items: Iterable[str], most: int = 5, separator: str = ", ") -> Markup:
    """As `errors.listing`, for markup."""
    every = list(items)
    most += len(every) == most + 1  # "and 1 more" takes as much room
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return Markup(separator).join(every[:most]) + rest
