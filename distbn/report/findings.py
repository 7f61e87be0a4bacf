"""What a run found, in the plain sentences that lead its page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.graph.dag import Arc
from distbn.history import HistoryRow
from distbn.model.arcs import SUPPORT, Arcs
from distbn.model.drawing import marks_of
from distbn.model.model import Model
from distbn.record import AGAINST, DIRECTED, EnsembleRecord, RunRecord
from distbn.report.arcs import Votes
from distbn.report.inputs import labels_of
from distbn.report.names import joined, named, named_arc
from distbn.report.page import bullets, sentence

SURE = 0.9
NAMED_ARCS = 3

_ARC = "An arc stands for a direct dependence: one that the other variables do not explain."


@dataclass(frozen=True)
class Findings:
    model: Model
    arcs: Arcs
    record: RunRecord
    votes: Votes | None
    history: Sequence[HistoryRow]

    @property
    def given(self) -> bool:
        """Whether the user gave the graph, so that no search ran."""
        return self.record["command"] == "fit"

    @property
    def directions_given(self) -> bool:
        """A graph that was given may itself have been learned, with directions that are open."""
        return self.given and self.model.causal

    @property
    def searched(self) -> bool:
        """Whether one search made the network, so that the history is its own."""
        return bool(self.history) and self.arcs.measure != SUPPORT

    @cached_property
    def marks(self) -> dict[Arc, str]:
        return marks_of(self.model.dag, self.arcs.widths(), self.arcs.fixed)

    @cached_property
    def isolated(self) -> list[str]:
        """The variables that have no arc."""
        return [name for name in self.model.dag.nodes if name not in self._arcs_at]

    def found(self) -> Iterator[str]:
        if not self.model.dag.arcs:
            yield self._origin()
            return
        yield f"{self._origin()} {_ARC}"
        yield from self._strongest()
        yield from self._connections()
        yield self._directions()

    @cached_property
    def _labels(self) -> dict[str, str]:
        return labels_of(self.model.variables.values())

    @cached_property
    def _arcs_at(self) -> Counter[str]:
        return Counter(end for arc in self.model.dag.arcs for end in arc)

    def _origin(self) -> str:
        dag, rows = self.model.dag, plural(self.record["data"]["rows"], "row")
        arcs = plural(len(dag.arcs), "arc") if dag.arcs else "no arcs"
        size = f"{arcs} among {plural(len(dag.nodes), 'variable')}"
        if self.given:
            return f"A given graph, with {size}, was fitted to {rows}."
        if not self.votes:
            return f"From {rows}, the search found {size}."
        return (
            f"{self._voters(rows)} The network shown has {size}. It keeps an arc if the share of "
            f"the {self.votes.voters} that have it is above a threshold of "
            f"{self.votes.threshold:.2g}."
        )

    def _voters(self, rows: str) -> str:
        if self.record["command"] == "posterior":
            return f"Graphs were sampled according to how probable they are, given the {rows}."
        settings = self.record["settings"]
        members = plural(cast(EnsembleRecord, self.record)["members"], "member")
        if settings["repeats"] > 1:
            members += f", in {settings['repeats']:,} repeats that each vote on their own"
        source = "a random resample of the"
        if settings["resampling"] == "tables":
            source = "one of the tables, which together have"
        return f"The ensemble has {members}. A member is a network learned from {source} {rows}."

    def _strongest(self) -> Iterator[str]:
        strengths = self.arcs.strengths
        ranked = sorted(strengths, key=lambda arc: -strengths[arc])
        if self.votes and (sure := [arc for arc in ranked if strengths[arc] >= SURE]):
            yield sentence(
                "{} of the arcs {} in at least {:.0%} of the {}: {}",
                f"{len(sure):,}",
                "is" if len(sure) == 1 else "are",
                SURE,
                self.votes.voters,
                self._listed(sure),
            )
        elif self.votes:
            yield f"Every arc is in fewer than {SURE:.0%} of the {self.votes.voters}."
        elif best := [arc for arc in ranked[:NAMED_ARCS] if strengths[arc] > 0]:
            yield sentence("Best supported by the data: {}", self._listed(best))

    def _listed(self, arcs: list[Arc]) -> Markup:
        def sign(arc: Arc) -> str:
            """An arrow would claim too much of a direction that is open."""
            return "→" if self.directions_given or self.marks[arc] == DIRECTED else "—"

        lines = [named_arc(arc, self._labels, sign(arc)) for arc in arcs[:NAMED_ARCS]]
        rest = len(arcs) - len(lines)
        return bullets([*lines, *[f"and {rest:,} more"] * bool(rest)])

    def _connections(self) -> Iterator[str]:
        arcs_at = self._arcs_at
        if (most := max(arcs_at.values())) > 2:
            hubs = [named(name, self._labels) for name in sorted(arcs_at) if arcs_at[name] == most]
            each = " each" if len(hubs) > 1 else ""
            yield sentence("Most connected: {}, with {} arcs{}.", joined(hubs, 3), most, each)
        if self.isolated:
            yield sentence("Joined to no other variable: {}.", joined(map(named, self.isolated)))

    def _directions(self) -> str:
        marks = list(self.marks.values())
        directed = marks.count(DIRECTED)
        has_dashed = directed + marks.count(AGAINST) < len(marks)
        if self.directions_given:
            dashed = " Where an arc is dashed, the data alone could not have told its direction."
            return "The directions of the arcs were given." + dashed * has_dashed
        count = f"{directed:,} of {plural(len(marks), 'arc')}"
        if self.votes:
            text = f"The vote of the {self.votes.voters} settles the direction of {count}."
        elif directed:
            known = " and from what was known beforehand" if self.arcs.fixed else ""
            text = (
                f"If this network has the right dependences, the direction of {count} follows "
                f"from them{known}."
            )
        else:
            text = "The data cannot tell the direction of any arc."
        return text + " A dashed arc could point either way." * has_dashed
