"""A variable as stored files hold it."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Self

from pydantic import BaseModel, Field, model_validator

from distbn.data.table import Answer, Variable
from distbn.data.transform import NormalScores


class _StoredAnswer(BaseModel, strict=True):
    column: str
    separator: str = Field(min_length=1)
    text: str


class _StoredTransform(BaseModel, strict=True, allow_inf_nan=False):
    values: list[float] = Field(min_length=2)
    scores: list[float]

    @model_validator(mode="after")
    def _is_a_rising_line(self) -> Self:
        if len(self.values) != len(self.scores) or not (_rise(self.values) and _rise(self.scores)):
            raise ValueError("a transform needs rising values, and a rising score for each")
        return self


class StoredVariable(BaseModel, strict=True, allow_inf_nan=False):
    name: str
    states: list[str]
    cuts: list[float] | None = None
    missing: int | None = None
    na: list[str] = []
    label: str = ""
    ordered: bool = False
    renamed: dict[str, str] = {}
    answer: _StoredAnswer | None = None
    gaussian: bool = False
    transform: _StoredTransform | None = None

    @model_validator(mode="after")
    def _fits_its_states(self) -> Self:
        if self.missing is not None and self.missing not in range(len(self.states)):
            raise ValueError(f"the missing state of {self.name!r} is not one of its states")
        if self.cuts is not None:
            most_bins = len(self.states) - (self.missing is not None)
            if len(self.cuts) >= most_bins or not _rise(self.cuts):
                raise ValueError(f"{self.name!r} needs rising cuts, and a state for each bin")
        return self

    def as_variable(self) -> Variable:
        line = self.transform
        return Variable(
            self.name,
            tuple(self.states),
            None if self.cuts is None else tuple(self.cuts),
            self.missing,
            tuple(self.na),
            gaussian=self.gaussian,
            transform=NormalScores(tuple(line.values), tuple(line.scores)) if line else None,
            label=self.label,
            renamed=tuple(self.renamed.items()),
            answer=Answer(**dict(self.answer)) if self.answer else None,
            ordered=self.ordered,
        )


def variable_record(variable: Variable) -> dict[str, object]:
    """The fields of `StoredVariable` that the variable has a value for."""
    record = {
        "name": variable.name,
        "states": variable.states,
        "cuts": variable.cuts,
        "missing": variable.missing,
        "na": variable.na or None,
        "label": variable.label or None,
        "ordered": variable.ordered or None,
        "renamed": dict(variable.renamed) or None,
        "answer": variable.answer and variable.answer._asdict(),
        "gaussian": variable.gaussian or None,
        "transform": variable.transform and asdict(variable.transform),
    }
    return {key: value for key, value in record.items() if value is not None}


def _rise(numbers: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(numbers))
