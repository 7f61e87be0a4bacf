"""What the user knows before the search: required arcs, forbidden arcs and tiers."""

import os
import tomllib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from distbn.data.table import Table
from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Arc, Dag
from distbn.limits import MAX_TABLE_CELLS

KnowledgeSource = str | os.PathLike[str] | Mapping[str, Any] | None

_SHAPES = {
    "required": 'a list of [parent, child] pairs, such as [["A", "B"]]',
    "forbidden": 'a list of [parent, child] pairs, such as [["B", "C"]]',
    "tiers": 'a list of lists of names, earliest first, such as [["age", "sex"], ["smoker"]]',
}


def _directed(pair: object) -> object:
    if isinstance(pair, set | frozenset):
        raise ValueError("a set has no direction")
    return pair


_Arcs = tuple[Annotated[Arc, BeforeValidator(_directed)], ...]


class Knowledge(BaseModel):
    """No arc may point from a later tier to an earlier one. Variables in no tier are free."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    required: _Arcs = ()
    forbidden: _Arcs = ()
    tiers: tuple[tuple[str, ...], ...] = ()

    def allowed(self, names: Sequence[str]) -> NDArray[np.bool_]:
        """A matrix over `names` that says at [child, parent] whether that arc may exist."""
        index = {name: place for place, name in enumerate(names)}
        tier_of = {name: number for number, tier in enumerate(self.tiers) for name in tier}
        tier = np.array([tier_of.get(name, np.nan) for name in names])
        allowed = ~(tier[:, None] < tier) & ~np.eye(len(names), dtype=bool)
        for parent, child in self.forbidden:
            if parent in index and child in index:
                allowed[index[child], index[parent]] = False
        return allowed

    def violations(self, dag: Dag) -> list[Arc]:
        """The arcs of `dag` that are forbidden, or run against the tiers."""
        allowed = self.allowed(dag.nodes)
        index = {name: place for place, name in enumerate(dag.nodes)}
        return [arc for arc in dag.arcs if not allowed[index[arc[1]], index[arc[0]]]]

    def check(self, table: Table, max_parents: int, columns: Collection[str] = ()) -> None:
        """Refuse knowledge that no network over `table`, read from `columns`, could obey."""
        self._check_names(table.names, columns)
        try:
            required = Dag(table.names, self.required)
        except InputError as error:
            raise InputError(f"The required arcs cannot all hold. {error}") from None
        for parent, child in self.violations(required):
            reason = "forbidden" if (parent, child) in self.forbidden else "against the tiers"
            raise InputError(f"The arc {parent} -> {child} is both required and {reason}.")
        _check_sizes(required, table, max_parents)

    def _check_names(self, names: Sequence[str], columns: Collection[str]) -> None:
        known = set(names)
        for group in (*self.required, *self.forbidden, *self.tiers):
            for name in group:
                if name not in known and name in columns:
                    raise InputError(
                        f"The knowledge names {name!r}, a column that was set aside or left out. "
                        "Remove it from the knowledge, or keep the column."
                    )
                if name not in known:
                    raise unknown("variable in the knowledge:", name, names)
        for name, count in Counter(name for tier in self.tiers for name in set(tier)).items():
            if count > 1:
                raise InputError(f"The variable {name!r} is in {count} tiers. Keep it in one.")


def _check_sizes(required: Dag, table: Table, max_parents: int) -> None:
    states = {variable.name: len(variable.states) for variable in table.variables}
    for child, parents in required.parents.items():
        if len(parents) > max_parents:
            raise InputError(
                f"{child!r} has {len(parents)} required parents ({listing(parents)}), "
                f"but the parent limit is {max_parents}."
            )
        if (cells := prod(states[name] for name in (child, *parents))) > MAX_TABLE_CELLS:
            raise InputError(
                f"The required parents of {child!r} ({listing(parents)}) give it a table of "
                f"{cells:,} probabilities; the limit is {MAX_TABLE_CELLS:,}."
            )


def read_knowledge(source: KnowledgeSource) -> Knowledge:
    """From a TOML file, or a mapping with the same keys."""
    entries = _read_toml(Path(source)) if isinstance(source, str | os.PathLike) else source
    if entries is None:
        return Knowledge()
    if not isinstance(entries, Mapping):
        raise InputError("The knowledge must be a TOML file, or a dict with its keys.")
    for key in entries:
        if key not in _SHAPES:
            raise unknown("key in the knowledge:", key, _SHAPES)
    try:
        return Knowledge(**entries)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise InputError(f"In the knowledge, {key!r} must be {_SHAPES[key]}.") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the knowledge file {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The knowledge file {path} is not TOML in UTF-8: {error}") from None
