"""Exact inference for many rows, each with its own unobserved variables.

For each row, only the tables joined to the targets through unobserved variables matter: with
the Markov blanket observed, those of the target and its children. Rows that agree on those are
solved once. They go in groups that share an elimination order, and a group is split for as long as
that saves work.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distbn.errors import InputError, listing
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.elimination import Factor, Plan, eliminate, plan_elimination
from distbn.model.model import Model, Probabilities

Evidence = Mapping[str, NDArray[np.int16]]
"""For every variable, its state in each row, or -1 where it is unobserved."""
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

_CELLS_PER_STEP = 15_000
"""The arithmetic that takes about as long as planning and starting one step of an elimination."""
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class _Group:
    """Some rows, and for each of them which variables are unknown and whose tables matter."""

    rows: Rows
    unknown: dict[str, Mask]
    tables: dict[str, Mask]

    def take(self, chosen: Rows) -> "_Group":
        def narrowed(masks: dict[str, Mask]) -> dict[str, Mask]:
            return {name: part for name, mask in masks.items() if (part := mask[chosen]).any()}

        return _Group(self.rows[chosen], narrowed(self.unknown), narrowed(self.tables))

    def split(self) -> list["_Group"]:
        """Two groups, parted by the variable that divides the rows most evenly; none if alike."""
        half = len(self.rows) / 2
        mask = min(self.unknown.values(), key=lambda mask: abs(np.count_nonzero(mask) - half))
        return [] if mask.all() else [self.take(np.flatnonzero(side)) for side in (mask, ~mask)]


def posterior(
    model: Model, targets: Sequence[str], evidence: Evidence, check_all: bool = False
) -> Probabilities:
    """The joint distribution of unobserved `targets`, as `[row, *states]`.

    A row is NaN if the evidence that bears on the targets is impossible, or with `check_all` if
    any of its evidence is.
    """
    everything = _relevant(model, targets, evidence, check_all)
    first_of = _first_duplicates(model, evidence, everything)
    distinct = everything.take(np.flatnonzero(first_of == everything.rows))
    parts = []
    for group, plan in _planned(model, targets, distinct):
        batch = max(1, _BATCH_CELLS // plan.cells)
        for start in range(0, len(group.rows), batch):
            factors = _factors(model, evidence, group, slice(start, start + batch))
            logs = eliminate(factors, plan.order, targets).logs
            parts.append((group.rows[start : start + batch], _normalised(logs)))
    result = np.empty((len(everything.rows), *map(model.arity, targets)))
    for rows, probabilities in parts:
        result[rows] = probabilities
    return result[first_of]


def _relevant(model: Model, targets: Sequence[str], evidence: Evidence, check_all: bool) -> _Group:
    """Spread from the targets through tables and their unobserved variables, in all rows."""
    rows = len(evidence[targets[0]])
    needed = _ancestral(model, targets, evidence)
    tables = {name: np.zeros(rows, bool) for name in model.dag.nodes}
    unknown = {name: np.zeros(rows, bool) for name in model.dag.nodes}
    appears_in: dict[str, list[str]] = {name: [name] for name in model.dag.nodes}
    for parent, child in model.dag.arcs:
        appears_in[parent].append(child)
    # Only a table with a zero can make evidence impossible.
    zeros = [name for name in model.dag.nodes if check_all and not model.tables[name].all()]
    for name in [*targets, *zeros]:
        tables[name] |= needed[name]
    pending = deque([*targets, *zeros])
    while pending:
        table = pending.popleft()
        for name in model.family(table):
            if not _grow(unknown[name], tables[table] & (evidence[name] < 0)):
                continue
            for other in appears_in[name]:
                if _grow(tables[other], unknown[name] & needed[other]) and other not in pending:
                    pending.append(other)
    return _Group(np.arange(rows), _in_use(unknown), _in_use(tables))


def _first_duplicates(model: Model, evidence: Evidence, group: _Group) -> Rows:
    """For each row, the first with the same tables and values, which has the same answer."""
    read: dict[str, Mask] = {}
    for table, matters in group.tables.items():
        for name in model.family(table):
            read[name] = read.get(name, False) | matters
    values = [np.where(mask, evidence[name], -1).astype(np.uint8) for name, mask in read.items()]
    keys = np.column_stack([*values, *np.packbits(list(group.tables.values()), axis=0)])
    whole_rows = keys.view(np.dtype((np.void, keys.shape[1]))).ravel()
    _, first, inverse = np.unique(whole_rows, return_index=True, return_inverse=True)
    return first[inverse]


def _ancestral(model: Model, targets: Sequence[str], evidence: Evidence) -> dict[str, Mask]:
    """Where each variable is a target, is observed, or is an ancestor of one that is."""
    needed = {name: (states >= 0) | (name in targets) for name, states in evidence.items()}
    for child in reversed(model.dag.topological_order):
        for parent in model.dag.parents[child]:
            needed[parent] |= needed[child]
    return needed


def _grow(mask: Mask, more: Mask) -> bool:
    """Add rows to a mask, and say whether any were new."""
    grew = (more > mask).any()
    mask |= more
    return bool(grew)


def _in_use(masks: dict[str, Mask]) -> dict[str, Mask]:
    return {name: mask for name, mask in masks.items() if mask.any()}


def _planned(model: Model, targets: Sequence[str], whole: _Group) -> Iterator[tuple[_Group, Plan]]:
    pending = [whole]
    while pending:
        group = pending.pop()
        scopes = (_scope(model, table, group) for table in group.tables)
        plan = plan_elimination(scopes, targets, model.arity)
        cheap = plan and plan.cells * len(group.rows) <= _CELLS_PER_STEP * len(group.tables)
        if not cheap and (halves := group.split()):
            pending += halves
        elif plan:
            yield group, plan
        else:
            where = f" in row {group.rows[0] + 1:,}" if len(whole.rows) > 1 else ""
            raise InputError(
                f"Exact inference for {listing(targets)}{where} needs a table of more than "
                f"{MAX_INFERENCE_CELLS:,} numbers. Observe more of the variables nearby, ask "
                "about fewer at once, or learn with a lower --max-parents."
            )


def _scope(model: Model, table: str, group: _Group) -> tuple[str, ...]:
    return tuple(name for name in model.family(table) if name in group.unknown)


def _factors(model: Model, evidence: Evidence, group: _Group, batch: slice) -> Iterator[Factor]:
    rows = group.rows[batch]
    for table, matters in group.tables.items():
        family = model.family(table)
        known = [axis for axis, name in enumerate(family) if name not in group.unknown]
        states = tuple(evidence[family[axis]][rows] for axis in known)
        values = np.moveaxis(model.tables[table], known, range(len(known)))
        values = np.moveaxis(values[states], 0, -1) if known else values[..., None]
        with np.errstate(divide="ignore"):
            logs = np.log(values)
        # Left alone, a table that no evidence touches keeps one column for all the rows.
        if not matters[batch].all():
            logs = np.where(matters[batch], logs, 0.0)
        yield Factor(_scope(model, table, group), np.ascontiguousarray(logs))
    # A variable that only some of the group's rows lack is held to its state in the others.
    for name in group.unknown:
        observed = evidence[name][rows]
        if observed.max() < 0:
            continue
        allowed = (observed < 0) | (observed == np.arange(model.arity(name))[:, None])
        yield Factor((name,), np.where(allowed, 0.0, -np.inf))


def _normalised(logs: NDArray[np.float64]) -> Probabilities:
    """From logarithms as `[*states, row]` to probabilities as `[row, *states]`."""
    axes = tuple(range(logs.ndim - 1))
    with np.errstate(invalid="ignore"):
        weights = np.exp(logs - logs.max(axis=axes))
    return np.moveaxis(weights / weights.sum(axis=axes), -1, 0)
