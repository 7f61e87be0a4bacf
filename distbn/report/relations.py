"""The section of report.html on how variables are related in the sampled graphs."""

from collections.abc import Mapping, Sequence

from distbn.record import Relation
from distbn.report.names import in_a_cell
from distbn.report.page import Section, explained, table

MOST_RELATIONS = 500

_RELATIONS = {
    "Parent": "An arc leads from the first variable to the second.",
    "Ancestor": "A path of arcs leads from the first to the second. Reading that as a cause "
    "assumes that the data include every common cause.",
    "In the Markov blanket": "The first is a parent of the second, a child, or another parent of a "
    "child. Once those are known, no other variable helps to predict the second.",
    "Directed path": "A path leads from the first to the second, and no equivalent graph "
    "turns any of its arcs.",
}


def relations_section(relations: Sequence[Relation], labels: Mapping[str, str]) -> Section:
    text = (
        "The probability of each relation, as the share of the sampled graphs that have it. "
        "relations.csv has every pair with a probability of 0.01 or more. Judge a direction "
        "by Directed path: Parent and Ancestor also count arcs whose direction the data cannot "
        "tell, the way that the score happens to prefer."
    )
    ranked = sorted(relations, key=lambda each: (-each.directed_path, -each.markov_blanket))
    rows = ((*(in_a_cell(end, labels) for end in each[:2]), *each[2:]) for each in ranked)
    formats = dict.fromkeys(_RELATIONS, ".2f")
    shown = table(["From", "To", *_RELATIONS], rows, formats, MOST_RELATIONS)
    return Section("Ancestors and Markov blankets", [text, explained(shown, _RELATIONS)])
