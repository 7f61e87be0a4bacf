"""What a run knows about its arcs: how strong each is, and what settles its direction."""

import csv
import io
import json
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from cluster.folder import Folder
from distbn.files import as_text
from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import arcs_across, reversible_arcs
from distbn.graph.knowledge import Knowledge
from distbn.model.drawing import Stroke
from distbn.record import AGAINST, DIRECTED, UNDETERMINED, RunRecord


@dataclass(frozen=True)
class Measure:
    """A kind of strength."""

    name: str
    meaning: str
    spec: str


SUPPORT = Measure("Strength", "more of the graphs join the two variables", ".2f")
SCORE_LOSS = Measure("Score lost without it", "the score would lose more without the arc", ",.1f")
CONSENSUS_COMMANDS = ("ensemble", "posterior")
"""Their network stands for many graphs."""
_VOTES = {DIRECTED: "by the vote", UNDETERMINED: UNDETERMINED, AGAINST: AGAINST}


class Arcs:
    def __init__(
        self,
        dag: Dag,
        record: RunRecord,
        strengths: Mapping[Arc, float] | None,
        marks: Mapping[Arc, str] | None = None,
    ) -> None:
        """`marks` are a consensus's: what the classes of many graphs say of each arc."""
        self.dag, self.marks, self.command = dag, marks or {}, record["command"]
        self.measure = SUPPORT if self.command in CONSENSUS_COMMANDS else SCORE_LOSS
        self.strengths = {arc: strengths[arc] for arc in dag.arcs} if strengths else {}
        self._knowledge = Knowledge(**record["settings"].get("knowledge", {}))
        self.tiers = self._knowledge.tiers
        self.roles: Mapping[str, str] = record["data"].get("roles", {})
        self._targets = record["data"].get("interventions", [])
        self.fixed = fixed_arcs(dag, self._knowledge, self._targets)
        self.reversible = reversible_arcs(dag, self.fixed)

    def widths(self) -> dict[Arc, Stroke]:
        """Losses span orders of magnitude, so a width is the root of one."""
        if self.measure == SUPPORT:
            return {
                arc: Stroke(share, self.marks.get(arc)) for arc, share in self.strengths.items()
            }
        most = max([1.0, *self.strengths.values()])
        return {arc: Stroke(math.sqrt(max(loss, 0) / most)) for arc, loss in self.strengths.items()}

    def direction(self, arc: Arc) -> str:
        if arc in self.marks and not (arc in self.fixed and self.marks[arc] == DIRECTED):
            return _VOTES[self.marks[arc]]
        return next((reason for reason, arcs in self._reasons if arc in arcs), "cannot be told")

    @cached_property
    def _reasons(self) -> list[tuple[str, Collection[Arc]]]:
        """The first that holds is given: what bears on the arc itself, then what implies it."""
        dag, knowledge, arcs = self.dag, self._knowledge, set(self.dag.arcs)
        known, tested = _one_way_arcs(dag, knowledge), arcs_across(dag, self._targets)
        return [
            ("required", knowledge.required),
            ("from the knowledge", known),
            ("from the experiments", tested),
            ("from the beliefs", knowledge.believed_directions(arcs)),
            ("in this network's class", arcs - reversible_arcs(dag)),
            ("from the experiments", arcs - reversible_arcs(dag, tested)),
            ("from the knowledge", arcs - reversible_arcs(dag, tested | known)),
            ("from the beliefs", arcs - self.reversible),
        ]


def fixed_arcs(dag: Dag, knowledge: Knowledge, targets: Iterable[Collection[str]]) -> set[Arc]:
    """Those that the knowledge, its beliefs or experiments on `targets` set against the reverse."""
    believed = knowledge.believed_directions(dag.arcs)
    return _one_way_arcs(dag, knowledge) | believed | arcs_across(dag, targets)


def _one_way_arcs(dag: Dag, knowledge: Knowledge) -> set[Arc]:
    """Those that are required, or whose reverse the knowledge does not allow."""
    mirror = Dag(dag.nodes, [(child, parent) for parent, child in dag.arcs])
    one_way = {(parent, child) for child, parent in knowledge.violations(mirror)}
    return one_way.union(knowledge.required)


def saved_arcs(folder: Folder, dag: Dag) -> Arcs | None:
    """From a run's other files. They serve only pictures, so a network loads without them."""
    try:
        record = json.loads(folder.read("run.json"))
        table = csv.DictReader(io.StringIO(folder.read("arcs.csv").decode(), newline=""))
        rows: dict[object, dict[str, str]] = {
            (row["from"], row["to"]): row for row in table if "strength" in row
        }
        saved = {arc: rows[as_text(arc[0]), as_text(arc[1])] for arc in dag.arcs if rows}
        strengths = {arc: float(row["strength"]) for arc, row in saved.items()}
        marks = {arc: row["mark"] for arc, row in saved.items() if row.get("mark") in _VOTES}
        return Arcs(dag, record, strengths, marks)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
