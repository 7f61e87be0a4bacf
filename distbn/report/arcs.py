"""The table of a network's arcs, with what is known of their strengths and directions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from distbn.graph.dag import Arc, Dag
from distbn.model.arcs import Arcs
from distbn.model.coefficients import arc_labels
from distbn.model.model import Model
from distbn.record import AGAINST, DIRECTED, UNDETERMINED, ConsensusRecord, Strength
from distbn.report.inputs import labels_of
from distbn.report.names import in_a_cell
from distbn.report.page import Section, explained, folded, table

MOST_OTHER_PAIRS = 500

_SHARES = ("→", "←", "Undetermined")
_FORMATS = dict.fromkeys(("Strength", *_SHARES), ".2f")
_CLASS = (
    "Graphs that differ only in directions can describe the same dependences, and then the data "
    "cannot choose among them. Such graphs form a class."
)
_DIRECTIONS = {
    "in this network's class": "Every graph of the class has the arc this way. Another network "
    "that fits about as well may not.",
    "cannot be told": "The class has it both ways, so the arrow is arbitrary.",
    "required": "The analyst required the arc.",
    "from the knowledge": "It follows from the arcs that the analyst chose or ruled out.",
    "from the experiments": "An experiment set one end, or such arcs imply it.",
    "from the beliefs": "The analyst thought this direction likelier, or such arcs imply it.",
    "as given": "The analyst chose it.",
    "as given; the data cannot tell": "The reverse would fit just as well.",
    "by the vote": "→ has the largest share.",
    UNDETERMINED: "Neither → nor ← has the largest share.",
    AGAINST: "← has the largest share, but would close a cycle or add too many parents.",
}
_COLUMNS = {
    "Score lost without it": "How much worse the network's score would be without this arc, in "
    "nats: natural logarithms of probability. Below about 3 the support is weak, and below 0 the "
    "score would be better without it.",
    "Slope": "The change in the child for each unit of the parent; for a discrete child, in its "
    "log odds. A range means that the slope differs from one state to another.",
    "Only blanks support it": "The two are related only through their missing values.",
}


@dataclass(frozen=True)
class Votes:
    """What many graphs say of each pair of variables."""

    pairs: Sequence[Strength]
    """Strongest first. A pair in the network points as its arc does."""
    record: ConsensusRecord

    @property
    def threshold(self) -> float:
        return self.record["threshold"]

    @property
    def voters(self) -> str:
        if self.record["command"] == "posterior":
            return "sampled graphs"
        return "members" if self.record["settings"]["repeats"] == 1 else "repeats"

    def pair(self, arc: Arc) -> Strength:
        return self._by_arc[arc]

    def share(self, pair: Strength) -> float:
        """What the fusion compares with the threshold."""
        by_direction = self.record["settings"].get("fusion") == "paper"
        return pair.strength * pair.direction if by_direction else pair.strength

    def outside(self, dag: Dag) -> list[Strength]:
        arcs = set(dag.arcs)
        return [pair for pair in self.pairs if pair[:2] not in arcs]

    @cached_property
    def _by_arc(self) -> dict[Arc, Strength]:
        return {pair[:2]: pair for pair in self.pairs}


def arcs_section(
    model: Model, arcs: Arcs, from_blanks: Collection[Arc], given: bool, votes: Votes | None
) -> Section:
    listed = sorted(arcs.dag.arcs, key=lambda arc: -arcs.strengths.get(arc, 0))
    labels = labels_of(model.variables.values())
    directions = [direction_of(arcs, arc, given) for arc in listed]
    columns: dict[str, Sequence[object]] = {
        "From": [in_a_cell(parent, labels) for parent, _ in listed],
        "To": [in_a_cell(child, labels) for _, child in listed],
        "Direction": directions,
    }
    if arcs.strengths:
        columns[arcs.measure.name] = [arcs.strengths[arc] for arc in listed]
    if votes:
        shares = [_shares(votes.pair(arc)) for arc in listed]
        columns |= dict(zip(_SHARES, zip(*shares, strict=True), strict=False))
    if slopes := arc_labels(model):
        columns["Slope"] = [slopes.get(arc) for arc in listed]
    if from_blanks:
        columns["Only blanks support it"] = [arc in from_blanks for arc in listed]
    formats = _FORMATS | {arcs.measure.name: arcs.measure.spec}
    rows = table(list(columns), zip(*columns.values(), strict=True), formats)
    meanings = {
        **(_vote_terms(votes) if votes else {"Direction": _CLASS}),
        **{word: text for word, text in _DIRECTIONS.items() if word in directions},
        **{name: text for name, text in _COLUMNS.items() if name in columns},
    }
    parts = [explained(rows, meanings)] if listed else []
    if votes and (others := votes.outside(arcs.dag)):
        summary = f"Pairs that some {votes.voters} join, but the network does not ({len(others):,})"
        parts.append(folded(summary, _other_pairs(others, labels)))
    return Section("Arcs", parts)


def direction_of(arcs: Arcs, arc: Arc, given: bool) -> str:
    if not given:
        return arcs.direction(arc)
    return "as given; the data cannot tell" if arc in arcs.reversible else "as given"


def _shares(pair: Strength) -> tuple[float, ...]:
    return pair.forward, pair.backward, pair.undetermined


def _vote_terms(votes: Votes) -> dict[str, str]:
    return {
        "Strength": f"The share of the {votes.voters} that join the two variables, either way. It "
        "says how certain the arc is, not how large its effect is.",
        "→, ←, Undetermined": f"{_CLASS} Of the {votes.voters} that join the two, these are the "
        "shares whose class has the arc as shown, the other way, or both ways.",
    }


def _other_pairs(pairs: Sequence[Strength], labels: Mapping[str, str]) -> Markup:
    rows = (
        (
            *(in_a_cell(end, labels) for end in pair[:2]),
            "by the vote" if pair.mark == DIRECTED else UNDETERMINED,
            pair.strength,
            *_shares(pair),
        )
        for pair in pairs
    )
    return table(["From", "To", "Direction", *_FORMATS], rows, _FORMATS, MOST_OTHER_PAIRS)
