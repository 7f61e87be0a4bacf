"""What an ensemble returns, and the files that it adds to a run's folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cluster.folder import Location
from distbn.data.read import Reading
from distbn.files import write_csv
from distbn.history import HistoryRow
from distbn.model.native import write_network
from distbn.model.network import Network
from distbn.run.ensemble.store import MemberStore
from distbn.run.keeping import Keeper
from distbn.run.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.page import Section

COLUMNS = ("from", "to", "strength", "direction")


class Strength(NamedTuple):
    parent: str
    child: str
    strength: float
    direction: float


class EnsembleResult(Result):
    """A fused network, with how far the members agree on each arc."""

    def __init__(
        self,
        network: Network,
        record: dict[str, Any],
        history: Sequence[HistoryRow],
        pairs: Sequence[Strength],
        members: MemberStore,
        reading: Reading,
    ) -> None:
        by_arc = {pair[:2]: pair for pair in pairs}
        self._arcs = [by_arc[arc] for arc in network.arcs]
        super().__init__(network, record, history, {arc[:2]: arc.strength for arc in self._arcs})
        self.members: int = record["members"]
        self.threshold: float = record["threshold"]
        self.failures: list[dict[str, Any]] = record["failures"]
        self._pairs, self._members, self._reading = pairs, members, reading

    @property
    def strengths(self) -> "pd.DataFrame":
        """A row for each pair that some member joins, strongest first, as in strengths.csv."""
        import pandas as pd

        types = dict(zip(COLUMNS, (str, str, float, float), strict=True))
        return pd.DataFrame(self._pairs, columns=COLUMNS).astype(types)

    def save(self, folder: Location) -> None:
        """Write the run's files into `folder`, with the members, so that it can be resumed."""
        keeper = Keeper(folder)
        with keeper.running("ensemble", self._reading, self.settings, may_change=()):
            for batch in self._members.batches():
                keeper.add({"members": batch})
            keeper.deliver(self)

    def _write_network(self, folder: Path) -> None:
        write_network(self.network, folder / "network.json")
        write_csv(folder / "arcs.csv", COLUMNS, self._arcs)
        write_csv(folder / "strengths.csv", COLUMNS, self._pairs)

    def _sections(self) -> "list[Section]":
        from distbn.run.ensemble.report import members_section, strengths_section

        return [
            strengths_section(self._pairs, set(self.network.arcs), self._record),
            members_section(self._pairs, self._history, self._record),
        ]
