"""The search problem of a classifier: MDL, a class to predict, and cross-validation folds."""

from dataclasses import dataclass, replace
from functools import cached_property

from distbn.classify.folds import fold_cases
from distbn.classify.validation import Validator, make_validator
from distbn.errors import InputError
from distbn.limits import MAX_PARENTS
from distbn.search.problem import Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class Classification(Problem):
    """Every island, and every algorithm, is evaluated on the same folds."""

    target: str
    folds: int
    log_loss: bool = False
    """Whether that is the second objective, in place of the error."""

    @property
    def class_node(self) -> int:
        return self.table.names.index(self.target)

    def check(self) -> None:
        if self.max_parents > MAX_PARENTS:  # a swarm's rows of parents have no room for more
            raise InputError(
                f"--max-parents should be less than or equal to {MAX_PARENTS}, "
                f"not {self.max_parents}."
            )
        super().check()

    @cached_property
    def validator(self) -> Validator:
        table, target = self.table, self.class_node
        rows, folds, counts = fold_cases(
            table.codes[target], table.row_counts, self.folds, self.seed
        )
        in_folds = replace(table.take(rows), counts=counts)
        return make_validator(in_folds, target, folds, log_loss=self.log_loss)
