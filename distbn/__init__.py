"""Learn Bayesian networks from tables, on a laptop or a Ray cluster, and ask them questions.

The names in `__all__`, and those of `distbn.extend`, are the public interface. They load on first
use, so that the command line can print its help without importing NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from distbn.errors import InputError
from distbn.shadowing import refuse_shadowed_packages
from distbn.version import RELEASE

if TYPE_CHECKING:  # for editors and type checkers
    from distbn.analysis.check import Check
    from distbn.analysis.validation.result import Validation
    from distbn.api import (
        check,
        compare,
        fit,
        learn,
        learn_ensemble,
        learn_pareto,
        learn_posterior,
        load,
        load_graph,
        score,
        validate,
    )
    from distbn.estimators import ParetoClassifier, StructureLearner
    from distbn.graph.metrics import Comparison
    from distbn.model.graph import Graph
    from distbn.model.network import Network
    from distbn.run.ensemble import EnsembleResult
    from distbn.run.pareto import ParetoResult
    from distbn.run.posterior import PosteriorResult
    from distbn.run.result import Result

_HOMES = {
    "Check": "distbn.analysis.check",
    "Comparison": "distbn.graph.metrics",
    "EnsembleResult": "distbn.run.ensemble",
    "Graph": "distbn.model.graph",
    "Network": "distbn.model.network",
    "ParetoClassifier": "distbn.estimators",
    "ParetoResult": "distbn.run.pareto",
    "PosteriorResult": "distbn.run.posterior",
    "Result": "distbn.run.result",
    "StructureLearner": "distbn.estimators",
    "Validation": "distbn.analysis.validation.result",
    "check": "distbn.api",
    "compare": "distbn.api",
    "fit": "distbn.api",
    "learn": "distbn.api",
    "learn_ensemble": "distbn.api",
    "learn_pareto": "distbn.api",
    "learn_posterior": "distbn.api",
    "load": "distbn.api",
    "load_graph": "distbn.api",
    "score": "distbn.api",
    "validate": "distbn.api",
}
__all__ = ["InputError", *_HOMES]
__version__ = RELEASE


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'distbn' has no attribute {name!r}")
    refuse_shadowed_packages()
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
