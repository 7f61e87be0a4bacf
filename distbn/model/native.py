"""network.json, the lossless format that docs/networks.md describes."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator

from distbn.data.table import Variable
from distbn.errors import TOO_DEEP, InputError
from distbn.files import atomic
from distbn.graph.dag import Dag
from distbn.model.assemble import Node, assemble
from distbn.model.model import Model

FILE_NAME = "network.json"
FORMAT = "distbn-network"
VERSION = 1


class _StoredVariable(BaseModel, strict=True, allow_inf_nan=False):
    name: str
    states: list[str]
    cuts: list[float] | None = None
    missing: int | None = None
    na: list[str] = []
    probabilities: list[float]

    @model_validator(mode="after")
    def _fits_its_states(self) -> Self:
        if self.missing is not None and self.missing not in range(len(self.states)):
            raise ValueError(f"the missing state of {self.name!r} is not one of its states")
        if self.cuts is not None:
            most_bins = len(self.states) - (self.missing is not None)
            if len(self.cuts) >= most_bins or any(a >= b for a, b in pairwise(self.cuts)):
                raise ValueError(f"{self.name!r} needs rising cuts, and a state for each bin")
        return self

    def as_node(self, parents: list[str]) -> Node:
        cuts = None if self.cuts is None else tuple(self.cuts)
        variable = Variable(self.name, tuple(self.states), cuts, self.missing, tuple(self.na))
        return Node(variable, parents, self.probabilities)


class _StoredNetwork(BaseModel):
    arcs: list[tuple[str, str]]
    variables: list[_StoredVariable]


def write_network(model: Model, path: Path) -> None:
    with atomic(path) as draft:
        draft.write_bytes(format_network(model))


def format_network(model: Model) -> bytes:
    """An arc or a variable to a line. Equal networks give equal bytes."""
    arcs = _one_to_a_line(list(model.dag.arcs))
    variables = _one_to_a_line([_record(model, name) for name in model.dag.nodes])
    return (
        f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n'
        f'  "arcs": {arcs},\n  "variables": {variables}\n}}\n'
    ).encode()


def parse_network(content: bytes) -> Model:
    stored = _validated(content)
    dag = Dag((each.name for each in stored.variables), stored.arcs)
    return assemble([each.as_node(list(dag.parents[each.name])) for each in stored.variables])


def _record(model: Model, name: str) -> dict[str, object]:
    variable = model.variables[name]
    record = {
        "name": name,
        "states": variable.states,
        "cuts": variable.cuts,
        "missing": variable.missing,
        "na": variable.na or None,
        "probabilities": model.tables[name].ravel().tolist(),
    }
    return {key: value for key, value in record.items() if value is not None}


def _one_to_a_line(items: list[object]) -> str:
    lines = ",".join(f"\n    {json.dumps(item, ensure_ascii=False)}" for item in items)
    return f"[{lines}\n  ]"


def _validated(content: bytes) -> _StoredNetwork:
    try:
        document = json.loads(content)
    except ValueError as error:
        raise InputError(f"It is damaged, or not JSON: {error}.") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"It is not a distbn network. Give a run's folder or its {FILE_NAME}.")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"It has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade distbn."
        )
    if version != VERSION:
        raise InputError(f"It is damaged: {version!r} is not a format version.")
    try:
        return _StoredNetwork.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"It is damaged at {place}: {reason}.") from None
