"""The base for your own algorithms and scores, and tests for them. See docs/extending.md."""

from distbn.contracts import AlgorithmContract, ScoreContract
from distbn.registry import find_algorithms
from distbn.scoring.plugin import Score
from distbn.search.plugin import Algorithm

__all__ = ["Algorithm", "AlgorithmContract", "Score", "ScoreContract", "refined"]


def refined(algorithm: type[Algorithm]) -> object:
    """Your class with `+refine`, to pass as `algorithm=`."""
    return find_algorithms(algorithm)[0].refined()
