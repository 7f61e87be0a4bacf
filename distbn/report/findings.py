"""What leads a run's page: what was found, and what to be careful about, in plain sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from markupsafe import Markup

from distbn.data.summary import Summary, plural
from distbn.graph.dag import Arc
from distbn.model.arcs import Arcs
from distbn.model.drawing import marks_of
from distbn.model.model import Model
from distbn.model.queries.estimates import FEW_ROWS
from distbn.record import AGAINST, DIRECTED, EnsembleRecord, RunRecord
from distbn.report.arcs import Votes
from distbn.report.inputs import labels_of
from distbn.report.names import joined, named, named_arc
from distbn.report.page import sentence

SURE = 0.9
NEAR_THRESHOLD = 0.15
NAMED_ARCS = 3

_AS_STATE = "Missing counts as a state, so questions that are skipped together get joined."
_ESTIMATED = "They were estimated, which assumes that no value is missing because of what it is."


@dataclass(frozen=True)
class Findings:
    model: Model
    arcs: Arcs
    record: RunRecord
    votes: Votes | None

    @property
    def given(self) -> bool:
        """Whether the user gave the graph, so that no search ran."""
        return self.record["command"] == "fit"

    def found(self) -> Iterator[str]:
        yield self._origin()
        if not self.model.dag.arcs:
            return
        yield from self._strongest()
        yield from self._connections()
        yield self._directions()

    def cautions(self) -> Iterator[str]:
        if (reason := self.record["stopped_because"]) in ("time limit", "evaluations"):
            limit = "time limit" if reason == "time limit" else "limit on evaluations"
            yield f"The run was stopped by its {limit}. A longer one may give another network."
        if self.given:
            yield from self._unsupported()
        else:
            yield (
                "An arc need not be a cause. It is one only if no common cause is missing from the "
                "table, and its direction is known."
            )
            yield from self._doubtful(self.votes) if self.votes else self._single()
        yield from self._sparse_tables()
        yield from data_cautions(self.record["data"])

    @cached_property
    def _labels(self) -> dict[str, str]:
        return labels_of(self.model.variables.values())

    @cached_property
    def _marks(self) -> dict[Arc, str]:
        return marks_of(self.model.dag, self.arcs.widths(), self.arcs.fixed)

    def _origin(self) -> str:
        dag, rows = self.model.dag, plural(self.record["data"]["rows"], "row")
        arcs = plural(len(dag.arcs), "arc") if dag.arcs else "no arc"
        size = f"{arcs} among {plural(len(dag.nodes), 'variable')}"
        if self.given:
            text = f"A given graph, with {size}, was fitted to {rows}."
        elif not self.votes:
            text = f"From {rows}, the search found {size}."
        elif self.record["command"] == "posterior":
            text = (
                f"Graphs were sampled as often as {rows} make them probable. At a threshold of "
                f"{self.votes.threshold:.2g}, their vote keeps {size}."
            )
        else:
            members = plural(cast(EnsembleRecord, self.record)["members"], "network")
            text = (
                f"The ensemble's members are {members}, each learned from a resample of {rows}. "
                f"At a threshold of {self.votes.threshold:.2g}, their vote keeps {size}."
            )
        return f"{text} An arc joins two variables whose dependence the others do not explain."

    def _strongest(self) -> Iterator[str]:
        strengths = self.arcs.strengths
        ranked = sorted(strengths, key=lambda arc: -strengths[arc])
        if self.votes and (sure := [arc for arc in ranked if strengths[arc] >= SURE]):
            yield sentence(
                "{} of the arcs {} in at least {:.0%} of the {}: {}.",
                f"{len(sure):,}",
                "is" if len(sure) == 1 else "are",
                SURE,
                self.votes.voters,
                self._listed(sure),
            )
        elif self.votes:
            yield f"No arc is in as many as {SURE:.0%} of the {self.votes.voters}."
        elif best := [arc for arc in ranked[:NAMED_ARCS] if strengths[arc] > 0]:
            yield sentence("The rows give the most support to {}.", self._listed(best))

    def _listed(self, arcs: list[Arc]) -> Markup:
        """An arrow would claim too much of a direction that is open."""
        signs = ("→" if self.given or self._marks[arc] == DIRECTED else "—" for arc in arcs)
        named_arcs = map(named_arc, arcs, [self._labels] * len(arcs), signs)
        return joined(named_arcs, NAMED_ARCS, "; ")

    def _connections(self) -> Iterator[str]:
        arcs_at = Counter(end for arc in self.model.dag.arcs for end in arc)
        most = max(arcs_at.values())
        if most > 2:
            hubs = [named(name, self._labels) for name in sorted(arcs_at) if arcs_at[name] == most]
            each = " each" if len(hubs) > 1 else ""
            yield sentence("Most connected: {}, with {} arcs{}.", joined(hubs, 3), most, each)
        if alone := [named(name) for name in self.model.dag.nodes if name not in arcs_at]:
            yield sentence("Joined to no other variable: {}.", joined(alone))

    def _directions(self) -> str:
        total = len(self._marks)
        directed = sum(mark == DIRECTED for mark in self._marks.values())
        count = f"{directed:,} of {plural(total, 'arc')}"
        if self.votes:
            text = f"The vote of the {self.votes.voters} gives a direction to {count}."
        else:
            known = ", and agree with what was known," if self.arcs.fixed else ""
            text = (
                f"In this network's class, the direction is settled for {count}: all the graphs "
                f"that stand for the same dependences{known} have it that way."
            )
            if not directed:
                text = "The data cannot tell the direction of any arc."
        if any(mark not in (DIRECTED, AGAINST) for mark in self._marks.values()):
            text += " A dashed arc could point either way."
        return text

    def _single(self) -> Iterator[str]:
        yield sentence(
            "This is one network, and others may fit nearly as well. To learn how sure each arc "
            "is, run `distbn posterior` or `distbn ensemble`."
        )

    def _doubtful(self, votes: Votes) -> Iterator[str]:
        if near := sum(
            abs(votes.share(pair) - votes.threshold) <= NEAR_THRESHOLD for pair in votes.pairs
        ):
            yield (
                f"{plural(near, 'pair')} of variables came within {NEAR_THRESHOLD:g} of the "
                f"threshold of {votes.threshold:.2g}, and could as well be in as out. The report's "
                "slider shows them."
            )
        if turned := [named_arc(arc) for arc, mark in self._marks.items() if mark == AGAINST]:
            text = "Turned against the vote, to avoid a cycle or too many parents: {}."
            yield sentence(text, joined(turned, separator="; "))

    def _unsupported(self) -> Iterator[str]:
        yield sentence("No other graph was tried. `distbn check` looks for arcs that are missing.")
        if weak := [named_arc(arc) for arc, loss in self.arcs.strengths.items() if loss < 0]:
            text = "The rows do not support {}: {}."
            yield sentence(text, plural(len(weak), "arc"), joined(weak, separator="; "))

    def _sparse_tables(self) -> Iterator[str]:
        behind = list((self.model.rows or {}).values())
        if few := sum(int((rows < FEW_ROWS).sum()) for rows in behind):
            yield (
                f"Fewer than {FEW_ROWS} rows stand behind {few:,} of the "
                f"{sum(rows.size for rows in behind):,} lines in the tables of probabilities, so "
                "answers about rare combinations are rough."
            )


def data_cautions(data: Summary) -> Iterator[str]:
    """What reading did that changes the meaning of a result."""
    columns = data["columns"]

    def treated(treatment: str) -> list[Markup]:
        return [named(each["name"]) for each in columns if each["treatment"] == treatment]

    if binned := treated("binned"):
        text = "Numbers were cut into ranges, and differences within a range are lost: {}."
        yield sentence(text, joined(binned))
    if dropped := data["dropped_rows"].get("incomplete"):
        yield f"Left out for a missing value: {plural(dropped, 'row')}. The rest may be untypical."
    elif incomplete := data["incomplete_rows"]:
        as_state = "missing" not in data and any(
            each["missing"] and each["treatment"] in ("categorical", "binned") for each in columns
        )
        fate = _AS_STATE if as_state else _ESTIMATED
        yield f"Values are missing in {plural(incomplete, 'row')}. {fate}"
    if aside := treated("set aside"):
        yield sentence("Set aside, and not in the network: {}.", joined(aside))
    if notices := data["notices"]:
        yield f"Reading the table gave {plural(len(notices), 'notice')}, under Data in the report."
