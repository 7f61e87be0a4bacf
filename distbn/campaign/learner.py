"""What a campaign asks of an algorithm, built-in or external."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from distbn.campaign.sources import Split
from distbn.data.table import BLANK, Table
from distbn.errors import InputError, unknown
from distbn.graph.dag import Arc
from distbn.registry import ScoreSpec

Options = Mapping[str, Any]
OFFERED = ("score", "ess", "penalty", "max_parents", "generations", "time_limit", "max_evaluations")
"""The spec's options that an entry gets, if it takes them. They are part of its cells' keys."""


class Outcome(NamedTuple):
    arcs: Iterable[Arc]
    figures: Mapping[str, Any]
    """The columns of the results that only the algorithm knows, such as `evaluations`."""


class Learner(ABC):
    """Made in the driver from an entry of the spec, and pickled for the workers."""

    score: ScoreSpec | None = None
    """What one of our own searches maximises."""

    def __init__(self, method: Any, folder: Path) -> None:
        """`method` is the value of the entry's kind. `folder` holds the spec."""
        self.method, self._folder = method, folder
        self.options: dict[str, Any] = {}

    @abstractmethod
    def takes(self) -> Collection[str]:
        """The keys that its entry may have."""

    def refusal(self, key: str, known: Collection[str]) -> InputError:
        """Of a key that it does not take."""
        return unknown("key", key, known)

    def configure(self, options: Options) -> None:
        self.options = dict(options)

    def content(self) -> object:
        """All that decides its results, in plain values."""
        return self.method, self.options

    def former_content(self, own_keys: Collection[str]) -> Any:
        """That of release 0.1, if it was another. `own_keys` are those of its entry."""
        return None

    @abstractmethod
    def check(self, split: Split) -> None:
        """Raise an InputError for whatever can be known to fail without running."""

    @abstractmethod
    def load(self) -> None:
        """Import and compile, so that no clock counts that."""

    @abstractmethod
    def learn(self, split: Split, seed: int) -> Outcome: ...


def refuse_beyond(taken: Collection[str], split: Split, advice: str = "") -> None:
    """Refuse a table that has blanks, weights or interventions, unless they are `taken`."""
    if refused := " or ".join(each for each in split.needs if each not in taken):
        raise InputError(
            f"It cannot take the table's {refused}. {advice}Keep it to other tables with `on`."
        )


def as_frame(table: Table) -> pd.DataFrame:
    """Categorical columns, with every state. The state for a missing value is one of them.

    Measurements that stay numbers are floats. A blank that is left for EM is NaN.
    """
    columns = zip(
        table.variables, np.where(table.codes == BLANK, np.int16(-1), table.codes), strict=True
    )
    return pd.DataFrame(
        {
            each.name: table.numbers[each.name]
            if each.gaussian
            else pd.Categorical.from_codes(codes, each.states)
            for each, codes in columns
        }
    )
