"""The search problem of a classifier: MDL, a class to predict, and cross-validation folds."""

from dataclasses import dataclass
from functools import cached_property

from distbn.classify.validation import Validator, make_validator
from distbn.data.table import stratified_folds
from distbn.jit import Ints
from distbn.search.problem import Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class Classification(Problem):
    """Every island, and every algorithm, is evaluated on the same folds."""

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
