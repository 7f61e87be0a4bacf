"""What the user knows before the search: arcs, tiers, roots, leaves and beliefs."""

import os
import tomllib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import fsum, log, prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    SerializerFunctionWrapHandler,
    StrictFloat,
    ValidationError,
    model_serializer,
)

from distbn.data.table import Table
from distbn.errors import TOO_DEEP, InputError, listing, unknown
from distbn.graph.dag import Arc, Dag
from distbn.limits import MAX_TABLE_CELLS
from distbn.toml_text import parse_toml

KnowledgeSource = str | os.PathLike[str] | Mapping[str, Any] | None

_SHAPES = {
    "required": 'a list of [parent, child] pairs, such as [["A", "B"]]',
    "forbidden": 'a list of [parent, child] pairs, such as [["B", "C"]]',
    "tiers": 'a list of lists of names, earliest first, such as [["age", "sex"], ["smoker"]]',
    "roots": 'a list of the variables that have no parents, such as ["age", "sex"]',
    "leaves": 'a list of the variables that have no children, such as ["outcome"]',
    "beliefs": 'a list of [parent, child, probability], such as [["A", "B", 0.9]]',
    "sparsity": "the probability that two variables are not joined, such as 0.9",
}
NO_PREFERENCE = 1 / 3
"""Two variables are not joined, or joined one way, or the other."""
_ROUNDING = 1e-9


def _directed(pair: object) -> object:
    if isinstance(pair, set | frozenset):
        raise ValueError("a set has no direction")
    return pair


_Arcs = tuple[Annotated[Arc, BeforeValidator(_directed)], ...]
_Belief = Annotated[tuple[str, str, StrictFloat], BeforeValidator(_directed)]


class Knowledge(BaseModel):
    """No arc may point from a later tier to an earlier one. Variables in no tier are free.

    No arc may point into one of the `roots`, or out of one of the `leaves`.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    required: _Arcs = ()
    forbidden: _Arcs = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    roots: tuple[str, ...] = ()
    leaves: tuple[str, ...] = ()
    beliefs: tuple[_Belief, ...] = ()
    sparsity: StrictFloat = NO_PREFERENCE

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored runs and the keys of campaign cells from before these keys stay valid."""
        unused = {key: not getattr(self, key) for key in ("roots", "leaves", "beliefs")}
        unused["sparsity"] = self.sparsity == NO_PREFERENCE
        return {key: value for key, value in serialise(self).items() if not unused.get(key)}

    @property
    def usual_log_odds(self) -> float:
        """ln P(arc) − ln P(not joined) for an arc without a belief, even if its reverse has one."""
        if self.sparsity == NO_PREFERENCE:
            return 0.0
        return log((1 - self.sparsity) / 2) - log(self.sparsity)

    def log_odds(self) -> dict[Arc, float]:
        """The same for each arc with a belief (Castelo and Siebes 2000)."""
        believed = {(parent, child): probability for parent, child, probability in self.beliefs}
        share_not_joined, log_odds = 2 * self.sparsity / (1 + self.sparsity), {}
        for (parent, child), probability in believed.items():
            if (child, parent) in believed:
                log_apart = log(1 - (probability + believed[child, parent]))
            else:
                log_apart = log(1 - probability) + log(share_not_joined)
            log_odds[parent, child] = log(probability) - log_apart
        return log_odds

    def log_prior(self, dag: Dag) -> float:
        """ln P(dag) − ln P(no arcs): what the beliefs and the sparsity add to its score."""
        log_odds, usual = self.log_odds(), self.usual_log_odds
        return fsum(log_odds.get(arc, usual) for arc in dag.arcs)

    def believed_directions(self, arcs: Collection[Arc]) -> set[Arc]:
        """Those of `arcs` that the beliefs make more probable than their reverse."""
        log_odds, usual = self.log_odds(), self.usual_log_odds
        return {
            arc
            for arc in arcs
            if log_odds.get(arc, usual) > log_odds.get(arc[::-1], usual) + _ROUNDING
        }

    def allowed(self, names: Sequence[str]) -> NDArray[np.bool_]:
        """A matrix over `names` that says at [child, parent] whether that arc may exist."""
        index = {name: place for place, name in enumerate(names)}
        tier_of = {name: number for number, tier in enumerate(self.tiers) for name in tier}
        tier = np.array([tier_of.get(name, np.nan) for name in names])
        allowed = ~(tier[:, None] < tier) & ~np.eye(len(names), dtype=bool)
        for parent, child in self.forbidden:
            if parent in index and child in index:
                allowed[index[child], index[parent]] = False
        allowed[[index[name] for name in self.roots if name in index]] = False
        allowed[:, [index[name] for name in self.leaves if name in index]] = False
        return allowed

    def why_not(self, arc: Arc) -> str:
        """The rule that an arc breaks, given that it breaks one."""
        if arc in self.forbidden:
            return "forbidden"
        if arc[1] in self.roots:
            return "an arc into a root"
        return "an arc out of a leaf" if arc[0] in self.leaves else "against the tiers"

    def violations(self, dag: Dag) -> list[Arc]:
        """The arcs of `dag` that may not exist."""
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
            reason = self.why_not((parent, child))
            raise InputError(f"The arc {parent} -> {child} is both required and {reason}.")
        _check_sizes(required, table, max_parents)
        self._check_probabilities()
        self._check_beliefs_can_matter(table.names)

    def _check_names(self, names: Sequence[str], columns: Collection[str]) -> None:
        known = set(names)
        believed = [belief[:2] for belief in self.beliefs]
        for group in (
            *self.required,
            *self.forbidden,
            *self.tiers,
            self.roots,
            self.leaves,
            *believed,
        ):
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

    def _check_probabilities(self) -> None:
        if not 0 < self.sparsity < 1:
            raise InputError(f"The sparsity is {self.sparsity:g}. It must be above 0 and below 1.")
        seen: dict[Arc, float] = {}
        for parent, child, probability in self.beliefs:
            belief = f"The belief in {parent} -> {child}"
            if parent == child:
                raise InputError(f"{belief} joins a variable to itself. Remove it.")
            if (parent, child) in seen:
                raise InputError(f"{belief} is given twice. Keep one.")
            if not 0 < probability < 1:
                raise InputError(
                    f"{belief} is {probability:g}. It must be above 0 and below 1. "
                    "An arc that is certain goes under 'required', and one that is impossible "
                    "under 'forbidden'."
                )
            if (both := probability + seen.get((child, parent), 0)) >= 1:
                raise InputError(
                    f"{belief} and that in its reverse sum to {both:g}. Lower them to below 1, "
                    "which leaves a chance that the two are not joined."
                )
            seen[parent, child] = probability

    def _check_beliefs_can_matter(self, names: Sequence[str]) -> None:
        if not self.beliefs:
            return
        allowed, index = self.allowed(names), {name: place for place, name in enumerate(names)}
        for parent, child, _ in self.beliefs:
            if (parent, child) in self.required:
                reason = "it is required"
            elif (child, parent) in self.required:
                reason = "its reverse is required"
            elif not allowed[index[child], index[parent]]:
                reason = f"it is {self.why_not((parent, child))}"
            else:
                continue
            raise InputError(
                f"The belief in {parent} -> {child} can have no effect, since {reason}. "
                "Remove the belief or the rule."
            )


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
        return parse_toml(path.expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the knowledge file {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The knowledge file {path} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise InputError(f"Cannot read the knowledge file {path}. {TOO_DEEP}") from None
