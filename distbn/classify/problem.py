"""The search problem of a classifier: MDL, a class to predict, and the folds that judge it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from distbn.classify.validation import Validator, make_validator
from distbn.jit import Ints
from distbn.search.problem import Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class Classification(Problem):
    """Every island, and every algorithm, is judged on the same folds."""

    target: str
    folds: int

    @property
    def class_node(self) -> int:
        return self.table.names.index(self.target)

    @cached_property
    def fold_of_row(self) -> Ints:
        return stratified_folds(self.table.codes[self.class_node], self.folds, self.seed)

    @cached_property
    def validator(self) -> Validator:
        return make_validator(self.table, self.class_node, self.fold_of_row)


def stratified_folds(classes: NDArray[np.uint8], folds: int, seed: int) -> Ints:
    """Each row's fold. The rows are shuffled, then dealt out like cards, class after class."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    dealt = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return np.argsort(dealt) % folds
