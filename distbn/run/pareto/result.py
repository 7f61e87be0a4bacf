"""What `pareto` returns: a network, and the front that it was picked from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from distbn.classify.choice import Points, checked_pick, choose
from distbn.classify.problem import Classification
from distbn.classify.registry import PSEUDO_COUNT
from distbn.files import write_csv
from distbn.graph.dag import Dag
from distbn.history import HistoryRow
from distbn.model.native import write_network
from distbn.model.network import Network
from distbn.report.strength import score_losses
from distbn.run.finishing import finish
from distbn.run.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.page import Section

FRONT_COLUMNS = ("mdl", "error", "arcs")
OPTIMISM = (
    "These errors are optimistic: the networks and any CAIM bins were chosen on the rows "
    "that measure them. For an honest figure, predict rows that the run has not seen."
)


@dataclass(frozen=True)
class Member:
    dag: Dag
    mdl: float
    error: float

    def row(self) -> dict[str, float]:
        return dict(zip(FRONT_COLUMNS, (self.mdl, self.error, len(self.dag.arcs)), strict=True))


@dataclass(frozen=True)
class Front:
    """By rising MDL. A member gets its tables when it is asked for, since all might not fit."""

    problem: Classification
    members: Sequence[Member]

    @property
    def points(self) -> Points:
        return np.array([(member.mdl, member.error) for member in self.members])

    def network(self, index: int) -> Network:
        """With the estimates that were cross-validated, now from every row."""
        return finish(self.problem, self.members[index].dag, PSEUDO_COUNT)


class ParetoResult(Result):
    """`network` is row `picked` of the front. `score` is its MDL, for which lower is better."""

    def __init__(self, front: Front, record: dict[str, Any], history: Sequence[HistoryRow]) -> None:
        self.picked: int = record["picked"]
        losses = score_losses(front.problem.data, front.members[self.picked].dag, "mdl")
        super().__init__(front.network(self.picked), record, history, losses)
        self.error: float = record["error"]
        self._front = front

    @property
    def front(self) -> "pd.DataFrame":
        """A row for each member, as in front.csv. The errors are optimistic."""
        import pandas as pd

        return pd.DataFrame(self._record["front"])

    @property
    def baselines(self) -> "pd.DataFrame":
        """The same columns for naive Bayes, TAN and hill climbing, on the same folds."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._record["baselines"], orient="index")

    def member(self, pick: str | int) -> Network:
        """The network that "knee", "error", "mdl" or a row of the front names."""
        return self._front.network(choose(self._front.points, checked_pick(pick)))

    def _write_network(self, folder: Path) -> None:
        super()._write_network(folder)
        for index in range(len(self._front.members)):
            write_network(self._front.network(index), folder / "front" / f"{index}.json")
        rows = (list(row.values()) for row in self._record["front"])
        write_csv(folder / "front.csv", FRONT_COLUMNS, rows)

    def _sections(self) -> "list[Section]":
        from distbn.run.pareto.picture import front_section

        return [front_section(self._record)]
