"""What the islands of `order-ga` share: parent-set lists, a population and the best network."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE
from distbn.jit import Ints
from distbn.search.base import leaves, saved_under
from distbn.search.orderings.extensions import Sweeps, make_extensions, store_sweeps
from distbn.search.orderings.lists import Families, make_lists, offer_families, revert
from distbn.search.orderings.members import Children, Members
from distbn.search.orderings.recombination import recombine, recombine_all
from distbn.search.problem import Candidate, Problem

Rows = TypeVar("Rows", Families, Children, Sweeps)

_ENTRY_FIELDS = "sets", "scores", "signatures", "added_at"


class Findings(NamedTuple):
    best: Candidate
    families: Families  # that are new to the lists
    children: Children
    sweeps: Sweeps

    def arrays(self) -> dict[str, NDArray[Any]]:
        return dict(
            leaves("findings", {name: part._asdict() for name, part in self._asdict().items()})
        )

    @classmethod
    def from_arrays(cls, saved: Mapping[str, NDArray[Any]]) -> "Findings":
        parts = get_type_hints(cls).items()
        return cls(*(kind(**saved_under(f"findings.{name}", saved)) for name, kind in parts))


def joined(parts: Sequence[Rows]) -> Rows:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def combine(findings: Sequence[Findings]) -> Findings:
    bests, *others = zip(*findings, strict=True)
    return Findings(recombine_all(bests), *map(joined, others))


class Shared:
    def __init__(self, problem: Problem, population: int, lifetime: int) -> None:
        self._problem, self.best = problem, problem.required_network
        self.members = Members(self.best, population, lifetime)
        self.lists = make_lists(self.best)
        self.working_lists = make_lists(self.best)._replace(mentions=self.lists.mentions)
        """The islands of a process take turns on this copy of the lists."""
        self.version = 0

    def begin_turn(self, families: Families) -> None:
        """Leave in the working lists only what is shared, and an island's own `families`."""
        revert(self.working_lists, self.lists)
        offer_families(self.working_lists, families)

    def absorb(self, findings: Findings | None) -> None:
        self.version += 1
        if findings is None:
            return
        # Arrays that came through Ray are read-only, which kernels do not take.
        offer_families(self.lists, Families(*map(np.array, findings.families)))
        store_sweeps(self._problem.workspace(make_extensions), findings.sweeps)
        self.members.replace_parents(findings.children)
        best = recombine(self.best, findings.best)  # with a lag, the islands had not seen ours
        if best.total > self.best.total:
            self.members.include(best)
        self.best = best

    def save(self) -> dict[str, NDArray[Any]]:
        lists, in_use = self.lists, self._in_use(self.lists.length)
        return {
            **{f"lists.{name}": getattr(lists, name)[in_use] for name in _ENTRY_FIELDS},
            **{f"members.{name}": array.copy() for name, array in self.members.arrays().items()},
            "lists.length": lists.length.copy(),
            "best.graph": self.best.graph.copy(),
            "best.scores": self.best.scores.copy(),
            "counts": np.array([self.version, lists.clock[0]]),
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        lists, in_use = self.lists, self._in_use(saved["lists.length"])
        for name in _ENTRY_FIELDS:
            getattr(lists, name)[in_use] = saved[f"lists.{name}"]
        lists.length[:], lists.changed[:] = saved["lists.length"], True
        entries, slots = np.nonzero(saved["lists.sets"] != NONE)
        lists.mentions[saved["lists.sets"][entries, slots], in_use[0][entries]] = True
        for name, array in self.members.arrays().items():
            array[...] = saved[f"members.{name}"]
        self.best = Candidate(saved["best.graph"], saved["best.scores"]).copy()
        self.version, lists.clock[0] = map(int, saved["counts"])

    @staticmethod
    def _in_use(length: Ints) -> tuple[Ints, ...]:
        return np.nonzero(np.arange(length.max()) < length[:, None])
