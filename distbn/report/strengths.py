"""The sections of report.html on what many graphs agree on."""

from collections.abc import Collection, Sequence

from distbn.graph.dag import Arc
from distbn.record import ConsensusRecord, Relation, Strength
from distbn.report.page import Section, folded, table

MOST_RELATIONS = 500

_SHARES = ("Strength", "→", "←", "Undetermined")
_RELATIONS = ("Parent", "Ancestor", "In the Markov blanket")


def strengths_section(
    pairs: Sequence[Strength], arcs: Collection[Arc], record: ConsensusRecord
) -> Section:
    voters = "sampled graphs"
    if record["command"] == "ensemble":
        voters = "members" if record["settings"]["repeats"] == 1 else "repeats"
    text = (
        f"Strength is the share of the {voters} that join two variables, either way. The next "
        "three columns divide those by their equivalence class: it has the arc as shown (→), "
        "the other way (←), or leaves the direction undetermined."
    )
    rows = [
        (*pair[:3], pair.forward, pair.backward, pair.undetermined, _in_network(pair, arcs))
        for pair in pairs
    ]
    shown = table(["From", "To", *_SHARES, "In the network"], rows, dict.fromkeys(_SHARES, ".2f"))
    return Section("How far to trust each arc", [text, shown])


def relations_section(relations: Sequence[Relation]) -> Section:
    text = (
        "The probability that one variable is a parent of the other, an ancestor of it, or in its "
        "Markov blanket. An ancestor is a cause only if no common cause is missing from the table. "
        "relations.csv has every pair with 0.01 or more."
    )
    rows = sorted(relations, key=lambda each: (-each.ancestor, -each.markov_blanket))
    shown = table(
        ["From", "To", *_RELATIONS], rows, dict.fromkeys(_RELATIONS, ".2f"), MOST_RELATIONS
    )
    return Section("Ancestors and Markov blankets", [text, folded("Show the pairs", shown)])


def _in_network(pair: Strength, arcs: Collection[Arc]) -> str:
    return pair.mark if pair[:2] in arcs else "no"
