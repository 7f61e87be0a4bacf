"""network.json, the lossless format that docs/networks.md describes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, NonNegativeFloat, ValidationError

from distbn.data.stored import StoredVariable, variable_record
from distbn.errors import TOO_DEEP, InputError
from distbn.files import atomic
from distbn.graph.dag import Dag
from distbn.model.assemble import Node, assemble
from distbn.model.local.stored import UNCERTAINTY, regression_record
from distbn.model.model import Model
from distbn.model.prior import Prior

FILE_NAME = "network.json"
FORMAT = "distbn-network"
VERSION = 2
DISCRETE_VERSION = 1
"""A network without regressions is written as this one, which every release opens."""


class _StoredNode(StoredVariable):
    probabilities: list[float] = Field(default_factory=list)
    regression: dict[str, list[float]] | None = None
    rows: list[NonNegativeFloat] | None = None

    def as_node(self, parents: list[str]) -> Node:
        return Node(self.as_variable(), parents, self.probabilities)


class StoredPrior(BaseModel, allow_inf_nan=False):
    ess: NonNegativeFloat = 0.0
    pseudo_count: NonNegativeFloat = 0.0

    def as_prior(self) -> Prior:
        return Prior(self.ess, self.pseudo_count)


class _StoredNetwork(BaseModel):
    prior: StoredPrior | None = None
    causal: bool = False
    fixed: list[tuple[str, str]] = []
    arcs: list[tuple[str, str]]
    variables: list[_StoredNode]


def write_network(model: Model, path: Path) -> None:
    with atomic(path) as draft:
        draft.write_bytes(format_network(model))


def format_network(model: Model) -> bytes:
    """An arc or a variable to a line. Equal networks give equal bytes."""
    fields = {
        "format": json.dumps(FORMAT),
        "version": VERSION if model.regressions else DISCRETE_VERSION,
        "prior": model.rows is not None and json.dumps(prior_record(model.prior)),
        "causal": model.causal and "true",
        "arcs": _one_to_a_line(model.dag.arcs),
        "fixed": model.fixed and _one_to_a_line(sorted(model.fixed)),
        "variables": _one_to_a_line([_record(model, name) for name in model.dag.nodes]),
    }
    lines = ",\n".join(f'  "{key}": {text}' for key, text in fields.items() if text)
    return f"{{\n{lines}\n}}\n".encode()


def parse_network(content: bytes) -> Model:
    stored = _validated(content)
    dag = Dag((each.name for each in stored.variables), stored.arcs)
    nodes = [each.as_node(list(dag.parents[each.name])) for each in stored.variables]
    records = {each.name: each.regression for each in stored.variables if each.regression}
    model = assemble(nodes, records)
    model = replace(model, causal=stored.causal, fixed=frozenset(stored.fixed) & set(dag.arcs))
    if stored.prior is None:
        return model
    for name, record in records.items():
        if absent := UNCERTAINTY - record.keys():
            raise InputError(f"It is damaged: the regression of {name!r} has no {min(absent)}.")
    rows = {each.name: _rows(each, model) for each in stored.variables if not each.regression}
    return replace(model, rows=rows, prior=stored.prior.as_prior())


def prior_record(prior: Prior) -> dict[str, float]:
    return {key: float(value) for key, value in asdict(prior).items() if value}


def short_numbers(amounts: NDArray[np.float64]) -> list[float] | list[int]:
    """Flat, and without a decimal point if all are whole."""
    return (amounts if (amounts % 1).any() else amounts.astype(np.int64)).ravel().tolist()


def _rows(node: _StoredNode, model: Model) -> NDArray[np.float64]:
    lines = model.tables[node.name][..., 0]
    if node.rows is None or len(node.rows) != lines.size:
        raise InputError(
            f"It is damaged: the rows of {node.name!r} need a number for each of the "
            f"{lines.size:,} lines of its table."
        )
    return np.reshape(node.rows, lines.shape)


def _record(model: Model, name: str) -> dict[str, object]:
    variable = variable_record(model.variables[name])
    if name in model.regressions:
        with_uncertainty = model.rows is not None
        return variable | {
            "regression": regression_record(model.regressions[name], with_uncertainty)
        }
    probabilities = model.tables[name].ravel().tolist()
    rows = {"rows": short_numbers(model.rows[name])} if model.rows else {}
    return variable | {"probabilities": probabilities} | rows


def _one_to_a_line(items: Iterable[object]) -> str:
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
    if version not in (DISCRETE_VERSION, VERSION):
        raise InputError(f"It is damaged: {version!r} is not a format version.")
    try:
        return _StoredNetwork.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"It is damaged at {place}: {reason}.") from None
