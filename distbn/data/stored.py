"""A variable as stored files hold it."""

from itertools import pairwise
from typing import Self

from pydantic import BaseModel, model_validator

from distbn.data.table import Variable


class StoredVariable(BaseModel, strict=True, allow_inf_nan=False):
    name: str
    states: list[str]
    cuts: list[float] | None = None
    missing: int | None = None
    na: list[str] = []

    @model_validator(mode="after")
    def _fits_its_states(self) -> Self:
        if self.missing is not None and self.missing not in range(len(self.states)):
            raise ValueError(f"the missing state of {self.name!r} is not one of its states")
        if self.cuts is not None:
            most_bins = len(self.states) - (self.missing is not None)
            if len(self.cuts) >= most_bins or any(a >= b for a, b in pairwise(self.cuts)):
                raise ValueError(f"{self.name!r} needs rising cuts, and a state for each bin")
        return self

    def as_variable(self) -> Variable:
        cuts = None if self.cuts is None else tuple(self.cuts)
        return Variable(self.name, tuple(self.states), cuts, self.missing, tuple(self.na))


def variable_record(variable: Variable) -> dict[str, object]:
    """The fields of `StoredVariable` that the variable has a value for."""
    record = {
        "name": variable.name,
        "states": variable.states,
        "cuts": variable.cuts,
        "missing": variable.missing,
        "na": variable.na or None,
    }
    return {key: value for key, value in record.items() if value is not None}
