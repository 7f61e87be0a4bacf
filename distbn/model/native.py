"""network.json, the lossless format that docs/networks.md describes."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from distbn.data.stored import StoredVariable, variable_record
from distbn.errors import TOO_DEEP, InputError
from distbn.files import atomic
from distbn.graph.dag import Dag
from distbn.model.assemble import Node, assemble
from distbn.model.model import Model

FILE_NAME = "network.json"
FORMAT = "distbn-network"
VERSION = 1


class _StoredNode(StoredVariable):
    probabilities: list[float]

    def as_node(self, parents: list[str]) -> Node:
        return Node(self.as_variable(), parents, self.probabilities)


class _StoredNetwork(BaseModel):
    arcs: list[tuple[str, str]]
    variables: list[_StoredNode]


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
    probabilities = model.tables[name].ravel().tolist()
    return variable_record(model.variables[name]) | {"probabilities": probabilities}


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
