"""What the scores of tables with measurements have in common."""

from functools import cached_property

from distbn.graph.parent_sets import ParentSet
from distbn.jit import Ints, kernel
from distbn.scoring.backend import Backend, call_kernel
from distbn.scoring.score import BaseScore


class MeasuredScore(BaseScore):
    """A single family is scored by the backend that a search would get."""

    resamplings = ("corrected", "bootstrap", "subsample")

    def fixed_point_score(self, node: int, parents: ParentSet) -> int:
        return _score_family(self._backend.local_score, self._backend.state, node, parents)

    @cached_property
    def _backend(self) -> Backend:
        return self.make_backend()


@kernel
def _score_family(address: int, block: Ints, node: int, parents: ParentSet) -> int:
    return call_kernel(address, (block, node, parents))
