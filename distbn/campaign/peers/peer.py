"""A peer: what it can take, and the way from a table to its library and back to a DAG."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from distbn.campaign.peers.classes import dag_of_class
from distbn.campaign.peers.common import DISCRETE, GAUSSIAN, MIXED, PeerResult, Request, Settings
from distbn.declaration import checked
from distbn.errors import InputError, unknown


@dataclass(frozen=True)
class Peer:
    name: str
    method: str
    search: Callable[[pd.DataFrame, Request], PeerResult]
    require: Callable[[], object]
    """Raises an InputError that says what to install, if the library is absent."""
    scores: Mapping[str, tuple[str, ...]]
    """For each kind of table that it takes. A method of tests has none."""
    options: tuple[str, ...] = ("score", "ess", "penalty", "max_parents")
    """The keys of its entry in a campaign, besides `set`."""
    settings: type[Settings] = Settings
    takes_penalty: bool = False
    takes_ess: bool = True
    gives_class: bool = False
    """Whether its arcs may hold undirected edges, each given both ways."""

    def check(self, kind: str, request: Request) -> None:
        self._check_table(kind)
        if self.scores[kind]:
            self._check_score(kind, request)
        if request.max_parents is not None and "max_parents" not in self.options:
            raise InputError(f"{self.name} takes no `max_parents`.")
        self.require()

    def _check_table(self, kind: str) -> None:
        if kind in self.scores:
            return
        if GAUSSIAN not in self.scores:
            fault = "takes no measurements. Bin them"
        elif DISCRETE not in self.scores:
            fault = 'takes only measurements. Give it those, with `numeric = "gaussian"`'
        else:
            fault = "takes no mixture of discrete variables and measurements. Bin them"
        raise InputError(f"{self.name} {fault}, or keep it to other tables with `on`.")

    def _check_score(self, kind: str, request: Request) -> None:
        score, scores = request.score, self.scores[kind]
        if score not in scores:
            raise InputError(
                f"{self.name} has no {score} score for {kind}, only {', '.join(scores)}. "
                "Give its entry a `score` of its own."
            )
        if request.penalty != 1 and not (self.takes_penalty and score == "bic"):
            raise InputError(f"{self.name} takes no penalty for {score}. Give it `penalty = 1`.")
        if request.ess != 1 and score == "bdeu" and not self.takes_ess:
            raise InputError(f"{self.name} has a fixed prior. Give it `ess = 1`.")

    def request(
        self,
        *,
        score: str = "bic",
        ess: float = 1.0,
        penalty: float | None = None,
        max_parents: int | None = None,
        seed: int = 0,
        set: Mapping[str, Any] | None = None,
    ) -> Request:
        for name in set or {}:
            if name not in self.settings.model_fields:
                raise unknown(f"setting of {self.name}:", name, self.settings.model_fields)
        settings = checked(self.settings, set or {}, owner=self.name).model_dump()
        return Request(self.method, score, ess, max_parents, seed, penalty or 1, settings)

    def __call__(
        self, frame: pd.DataFrame, *, numbers: Collection[str] = (), **options: Any
    ) -> PeerResult:
        """The library sees numbered columns and states, since each refuses some names or labels.

        The columns in `numbers` are measurements, and all others are discrete. The `options` are
        those of `request`.
        """
        request = self.request(**options)
        columns = {name: _numbered(frame[name]) for name in frame}
        names = [name for name, column in columns.items() if len(column.categories) > 1]
        self.check(kind_of_table(names, numbers), request)
        if len(names) < 2:
            return PeerResult([], 0.0, 0.0)
        given = (
            frame[name].to_numpy(float) if name in numbers else columns[name] for name in names
        )
        found = self.search(pd.DataFrame(dict(enumerate(given))), request)
        arcs = dag_of_class(found.arcs, request.seed) if self.gives_class else found.arcs
        return found._replace(arcs=[(names[parent], names[child]) for parent, child in arcs])


def kind_of_table(varied: Collection[str], numbers: Collection[str]) -> str:
    """From the names of the columns that are not constant, and of the measurements."""
    if not numbers:
        return DISCRETE
    return GAUSSIAN if set(varied) <= set(numbers) else MIXED


def _numbered(column: pd.Series) -> pd.Categorical:
    """A categorical column keeps its unused states. A missing value is a state."""
    labels = pd.Categorical(column)
    states = len(labels.categories) + bool(labels.isna().any())
    return pd.Categorical.from_codes(labels.codes.astype(int) % states, range(states))
