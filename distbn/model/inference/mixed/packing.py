"""A network, or the part of it that a question needs, as the kernel's arrays."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np

from distbn.model.inference.mixed.plan import Layout
from distbn.model.inference.question import Drawn, Given, Span
from distbn.model.model import Model
from distbn.scoring.regressions import Linear, Logistic, Reals


class Packed:
    """The distributions of `names`. Any other parents of theirs must be known."""

    def __init__(self, model: Model, names: Collection[str], given: Given, drawn: Drawn) -> None:
        parents = {name: model.dag.parents[name] for name in names}
        self.names = _parents_first(model, parents)
        self.place = {name: number for number, name in enumerate(self.names)}
        self.outside = np.array([name not in parents for name in self.names])
        blocks = [
            _parameters(model, name, drawn) if name in parents else np.empty((1, 0))
            for name in self.names
        ]
        draws = max(map(len, blocks))
        self.parameters = np.hstack([np.broadcast_to(b, (draws, b.shape[1])) for b in blocks])
        self.parameters = np.ascontiguousarray(self.parameters)
        arity = np.array([model.arity(name) for name in self.names])
        lists = [[self.place[each] for each in parents.get(name, ())] for name in self.names]
        offsets = _starts([block.shape[1] for block in blocks])
        self.layout = Layout._make(
            [arity, *_arcs(lists, arity), offsets, *self._vague(given, arity)]
        )

    def row(self, given: Given) -> Reals:
        """As a table of one row. A variable outside that is not given has only one state."""
        row = np.where(self.outside, 0.0, np.nan)
        for name, value in given.items():
            if name in self.place and not np.ndim(value):
                row[self.place[name]] = value
        return row[None]

    def columns(self, names: Sequence[str]) -> list[int]:
        """The places of its variables among these."""
        column = {name: number for number, name in enumerate(names)}
        return [column[name] for name in self.names]

    def _vague(self, given: Given, arity: np.ndarray) -> tuple[np.ndarray, Reals, Reals]:
        vague, ranges = np.zeros(len(arity), np.bool_), np.zeros((len(arity), 2))
        likelihoods = np.ones((len(arity), arity.max() + 1))
        for name in self.place.keys() & given.keys():
            place, value = self.place[name], given[name]
            vague[place] = np.ndim(value)
            if isinstance(value, Span):
                ranges[place] = value
            elif vague[place]:
                likelihoods[place, : arity[place]] = value
        with np.errstate(divide="ignore"):
            return vague, ranges, np.log(likelihoods)


def _parents_first(model: Model, parents: Mapping[str, Sequence[str]]) -> list[str]:
    """Depth first, so that a variable comes just before it is needed, and few are open at once."""
    order, seen = [], set()
    pending = [(name, False) for name in model.dag.topological_order if name in parents]
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            order.append(name)
        elif name not in seen:
            seen.add(name)
            pending += [(name, True), *((parent, False) for parent in parents.get(name, ()))]
    return order


def _arcs(parents: list[list[int]], arity: np.ndarray) -> tuple[np.ndarray, ...]:
    is_measured = (arity == 0).tolist()
    flat = np.fromiter(chain(*(sorted(each, key=is_measured.__getitem__) for each in parents)), int)
    starts = _starts(list(map(len, parents)))
    owners = np.arange(len(parents)).repeat(np.diff(starts))
    discrete = np.bincount(owners[arity[flat] > 0], minlength=len(parents))
    children = owners[flat.argsort(kind="stable")]
    child_starts = _starts(np.bincount(flat, minlength=len(parents)).tolist())
    return flat, starts, starts[:-1] + discrete, children, child_starts


def _starts(lengths: Sequence[int]) -> np.ndarray:
    return np.cumsum([0, *lengths])


def _parameters(model: Model, name: str, drawn: Drawn) -> Reals:
    """At [draw, parameter]: for each configuration and state, an intercept and then the slopes.

    A table's intercepts are its log probabilities, and a measurement's deviation comes last.
    """
    own = model.regressions[name].estimate if name in model.regressions else model.tables[name]
    found = drawn.get(name, own)
    if isinstance(found, Linear):
        parts = [found.intercepts[..., None], found.slopes, found.deviations[..., None]]
        lines = np.concatenate(parts, axis=-1)
    elif isinstance(found, Logistic):
        slopes = found.slopes[..., None, :, :].repeat(found.intercepts.shape[-2], axis=-3)
        lines = np.concatenate([found.intercepts[..., None], slopes], axis=-1)
    else:
        with np.errstate(divide="ignore"):
            lines = np.log(found)
    return lines.reshape(len(lines) if name in drawn else 1, -1)
