"""What an ensemble returns, and the files that it adds to a run's folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from distbn.files import write_csv
from distbn.model.native import write_network
from distbn.model.network import Network
from distbn.run.ensemble.store import MemberStore
from distbn.run.result import HistoryRow, Result

if TYPE_CHECKING:
    import pandas as pd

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
        store: MemberStore,
    ) -> None:
        super().__init__(network, record, history)
        self.threshold: float = record["threshold"]
        self.failures: list[dict[str, Any]] = record["failures"]
        self._pairs, self._store = pairs, store

    @property
    def strengths(self) -> "pd.DataFrame":
        """A row for each pair that some member joins, strongest first, as in strengths.csv."""
        import pandas as pd

        types = dict(zip(COLUMNS, (str, str, float, float), strict=True))
        return pd.DataFrame(self._pairs, columns=COLUMNS).astype(types)

    def _write_network(self, folder: Path) -> None:
        write_network(self.network, folder / "network.json")
        by_arc = {pair[:2]: pair for pair in self._pairs}
        write_csv(folder / "arcs.csv", COLUMNS, (by_arc[arc] for arc in self.network.arcs))
        write_csv(folder / "strengths.csv", COLUMNS, self._pairs)
