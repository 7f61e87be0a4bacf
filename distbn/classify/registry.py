"""The searches for classifiers, by name. Nothing is compiled until one is loaded."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from distbn.errors import InputError, unknown
from distbn.search.registry import Algorithm

if TYPE_CHECKING:
    from distbn.search.base import Search

DEFAULT = "mopso-bn+refine"
EXHAUSTIVE = "exhaustive"
PSEUDO_COUNT = 0.5
"""Added to every cell of a classifier's tables."""
BASELINES = {"naive-bayes": "naive Bayes", "tan": "TAN", "hc": "hill climbing"}
"""With the names that people know them by."""


@dataclass(frozen=True)
class FrontAlgorithm(Algorithm):
    score: str = "mdl"
    topology: str = "none"

    def load(self) -> "type[Search[Any]]":
        return resolve_name(f"distbn.classify.{self.home}")


_ALL = [
    FrontAlgorithm(DEFAULT, "refine:RefinedMopso", islands=4, topology="ring"),
    FrontAlgorithm("mopso-bn", "mopso_bn:Mopso", islands=10),
    FrontAlgorithm("naive-bayes", "baselines:NaiveBayes"),
    FrontAlgorithm("tan", "baselines:Tan"),
    FrontAlgorithm("hc", "baselines:HillClimbing"),
    FrontAlgorithm(EXHAUSTIVE, "exhaustive:Exhaustive"),
]
CLASSIFIERS = {algorithm.name: algorithm for algorithm in _ALL}


def find_classifier(name: str, exhaustive: bool = False) -> FrontAlgorithm:
    key = str(name).strip().lower()
    if key not in CLASSIFIERS:
        raise unknown("algorithm", name, CLASSIFIERS)
    if exhaustive and key not in (DEFAULT, EXHAUSTIVE):
        raise InputError(f"--exhaustive replaces the search, so leave out --algorithm {key}.")
    return CLASSIFIERS[EXHAUSTIVE if exhaustive else key]
