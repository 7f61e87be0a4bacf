"""The column that a validation predicts, and the rows in which it can."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distbn.data.column import Mask
from distbn.data.numbers import Numbers
from distbn.data.table import Table
from distbn.model.model import Probabilities


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    classes: tuple[str, ...]
    """Its states, but for the one for missing."""
    codes: NDArray[np.uint8]
    predictable: Mask
    """The rows in which it has a value that no experiment set."""
    values: Numbers | None = None
    """As they were measured, if it stays a number. It then has no classes."""

    @classmethod
    def of(cls, table: Table, name: str, values: Numbers | None = None) -> "Target":
        place = table.names.index(name)
        variable, codes = table.variables[place], table.codes[place]
        classes = variable.states[: variable.missing]
        predictable = codes < max(len(classes), variable.gaussian)
        if table.intervened is not None:
            predictable &= ~table.intervened[place]
        return cls(name, classes, codes, predictable, values if variable.gaussian else None)

    def among_classes(self, probabilities: Probabilities) -> Probabilities:
        """From those of its states, the probabilities given that it is not missing."""
        kept = probabilities[..., : len(self.classes)]
        with np.errstate(invalid="ignore"):
            return kept / kept.sum(axis=-1, keepdims=True)
