"""The coded table that every run starts from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Variable:
    name: str
    states: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable data: `codes[v, row]` is an index into `variables[v].states`."""

    variables: tuple[Variable, ...]
    codes: NDArray[np.uint8]

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", np.ascontiguousarray(self.codes))
        self.codes.flags.writeable = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def arity(self) -> NDArray[np.int64]:
        return np.array([len(variable.states) for variable in self.variables], np.int64)

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    def select(self, names: Sequence[str]) -> "Table":
        """These columns, in this order."""
        index = {name: column for column, name in enumerate(self.names)}
        columns = [index[name] for name in names]
        return Table(tuple(self.variables[column] for column in columns), self.codes[columns])

    def take(self, rows: NDArray[np.int64]) -> "Table":
        """These rows, with every state kept even if none of them shows it."""
        return Table(self.variables, self.codes[:, rows])

    def fingerprint(self) -> str:
        """A SHA-256 that is the same whichever file format held the data."""
        labels = json.dumps([[variable.name, variable.states] for variable in self.variables])
        digest = hashlib.sha256(labels.encode())
        digest.update(self.codes.data)
        return digest.hexdigest()
