"""Ready adapters for the searches of pgmpy, pyAgrum and bnlearn.

`PEERS["bnlearn-tabu"](frame, score="bic")` gives the arcs and the seconds of the search alone.
Each runs on one thread, with its library's defaults.
"""

from collections.abc import Callable, Collection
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
    measured_scores: tuple[str, ...]
    """Those for a table with measurements that stay numbers."""
    takes_penalty: bool

    def check(self, score: str, penalty: float | None = None, measured: bool = False) -> None:
        if measured and not self.measured_scores:
            raise InputError(
                f"{self.name} takes no measurements. Bin them, or keep it to others with `on`."
            )
        if score not in (scores := self.measured_scores if measured else self.scores):
            lacking = f"{score} score" + " for measurements" * measured
            raise InputError(f"{self.name} has no {lacking}, only {', '.join(scores)}.")
        if penalty not in (None, 1) and not (self.takes_penalty and score == "bic"):
            raise InputError(f"{self.name} takes no penalty for {score}. Give it `penalty = 1`.")
        self.require()

    def __call__(
        self,
        frame: pd.DataFrame,
        *,
        score: str = "bic",
        ess: float = 1.0,
        penalty: float | None = None,
        max_parents: int | None = None,
        seed: int = 0,
        numbers: Collection[str] = (),
    ) -> PeerResult:
        """The library sees numbered columns and states, since each refuses some names or labels.

        The columns in `numbers` are measurements, and all others are discrete.
        """
        self.check(score, penalty, bool(numbers))
        columns = {name: _numbered(frame[name]) for name in frame}
        names = [name for name, column in columns.items() if len(column.categories) > 1]
        if len(names) < 2:
            return PeerResult([], 0.0, 0.0)
        given = (
            frame[name].to_numpy(float) if name in numbers else columns[name] for name in names
        )
        request = Request(self.method, score, ess, max_parents, seed, penalty or 1)
        found = self.search(pd.DataFrame(dict(enumerate(given))), request)
        return found._replace(arcs=[(names[parent], names[child]) for parent, child in found.arcs])


def _numbered(column: pd.Series) -> pd.Categorical:
    """A categorical column keeps its unused states. A missing value is a state."""
    labels = pd.Categorical(column)
    states = len(labels.categories) + bool(labels.isna().any())
    return pd.Categorical.from_codes(labels.codes.astype(int) % states, range(states))


PEERS = {
    (name := f"{prefix}-{method}"): Peer(
        name,
        method,
        module.search,
        module.require,
        module.SCORES,
        module.MEASURED_SCORES,
        module.TAKES_PENALTY,
    )
    for prefix, module in {"pgmpy": pgmpy, "pyagrum": pyagrum, "bnlearn": bnlearn}.items()
    for method in module.METHODS
}
