"""What every score is. `distbn/registry.py` lists them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet
from distbn.scoring.backend import Backend
from distbn.scoring.counting import Columns, index_columns
from distbn.scoring.repeats import fold_repeats, weigh_rows
from distbn.scoring.sweep import Sweep, make_sweep

if TYPE_CHECKING:
    from distbn.scoring.measurements.moments import Moments


@dataclass(frozen=True)
class IndexedTable:
    """A table with the indexes for counting it, each built when it is first used."""

    table: Table
    fold: bool = True
    """Folding repeated rows pays over a search, but not for the families of one network."""

    @cached_property
    def columns(self) -> Columns:
        return index_columns(*(fold_repeats if self.fold else weigh_rows)(self.table))

    @cached_property
    def sweep(self) -> Sweep:
        return make_sweep(self.columns)

    @cached_property
    def moments(self) -> "Moments":
        from distbn.scoring.measurements.moments import measure  # which other tables never compile

        return measure(self.table)


class BaseScore(ABC):
    """A decomposable score on one table. Higher is better."""

    uses_ess: ClassVar[bool] = False
    resamplings: ClassVar[tuple[str, ...]] = ("bootstrap", "corrected", "subsample")
    """Those that an ensemble may use with it, its default first."""

    def __init__(self, data: IndexedTable, ess: float, extra_penalty: float) -> None:
        """`extra_penalty` is taken off for each parameter, in nats."""
        self._indexed, self.ess, self._extra_penalty = data, ess, extra_penalty

    @abstractmethod
    def fixed_point_score(self, node: int, parents: ParentSet) -> int:
        """One family's score, or IMPOSSIBLE if it does not fit."""

    @abstractmethod
    def make_backend(self) -> Backend:
        """The same score for a search's kernels."""
