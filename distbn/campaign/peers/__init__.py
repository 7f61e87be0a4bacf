"""Ready adapters for the searches of pgmpy, pyAgrum and bnlearn.

`PEERS["bnlearn-tabu"](frame, score="bic")` gives the arcs and the seconds of the search alone.
Each runs on one thread, with its library's defaults.
"""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from distbn.campaign.peers import bnlearn, pgmpy, pyagrum
from distbn.campaign.peers.common import PeerResult, Request
from distbn.errors import InputError


@dataclass(frozen=True)
class Peer:
    name: str
    method: str
    search: Callable[[pd.DataFrame, Request], PeerResult]
    require: Callable[[], object]
    """Raises an InputError that says what to install, if the library is absent."""
    scores: tuple[str, ...]

    def check(self, score: str) -> None:
        if score not in self.scores:
            raise InputError(f"{self.name} has no {score} score, only {', '.join(self.scores)}.")
        self.require()

    def __call__(
        self,
        frame: pd.DataFrame,
        *,
        score: str = "bic",
        ess: float = 1.0,
        max_parents: int | None = None,
        seed: int = 0,
    ) -> PeerResult:
        """The library sees numbered columns and states, since each refuses some names or labels."""
        self.check(score)
        columns = {name: _numbered(frame[name]) for name in frame}
        names = [name for name, column in columns.items() if len(column.categories) > 1]
        if len(names) < 2:
            return PeerResult([], 0.0, 0.0)
        numbered = pd.DataFrame({place: columns[name] for place, name in enumerate(names)})
        found = self.search(numbered, Request(self.method, score, ess, max_parents, seed))
        return found._replace(arcs=[(names[parent], names[child]) for parent, child in found.arcs])


def _numbered(column: pd.Series) -> pd.Categorical:
    """A categorical column keeps its unused states. A missing value is a state."""
    labels = pd.Categorical(column)
    states = len(labels.categories) + bool(labels.isna().any())
    return pd.Categorical.from_codes(labels.codes.astype(int) % states, range(states))


PEERS = {
    (name := f"{prefix}-{method}"): Peer(name, method, module.search, module.require, module.SCORES)
    for prefix, module in {"pgmpy": pgmpy, "pyagrum": pyagrum, "bnlearn": bnlearn}.items()
    for method in module.METHODS
}
