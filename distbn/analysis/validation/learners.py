"""What makes a network from a fold's training rows: a command that learns, or a fixed graph."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

from distbn.analysis.validation.options import PRIOR_OPTIONS, ValidateOptions
from distbn.data.read import Reading
from distbn.em.measures import fit_network
from distbn.graph.dag import Dag
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.prior import Prior
from distbn.registry import find_algorithms
from distbn.run.fit import chosen_prior

# By name, so that a validation loads only its own learner's kernels.
_JOBS = {
    "learn": "distbn.run.learn:LearnJob",
    "ensemble": "distbn.run.ensemble:EnsembleJob",
    "posterior": "distbn.run.posterior:PosteriorJob",
    "pareto": "distbn.run.pareto:ParetoJob",
}

_log = logging.getLogger("distbn")


class Learned(NamedTuple):
    model: Model
    seconds: float
    stopped_because: str


@dataclass(frozen=True)
class Command:
    name: str
    keywords: Mapping[str, Any]
    """They name no file, since a worker may be on another machine."""
    settings: Mapping[str, Any]
    """With the defaults filled in."""

    @classmethod
    def checked(cls, name: str, options: ValidateOptions, whole: Reading) -> "Command":
        """Refuses whatever the command would refuse on the whole table."""
        job_type, keywords = resolve_name(_JOBS[name]), options.for_learner()
        job = job_type(whole, job_type.options_type.check(keywords))
        settings = job.settings()
        keywords |= {each: settings[each] for each in ("knowledge", "start") if each in keywords}
        if "plugins" in settings:
            algorithms = find_algorithms(job.options.algorithm)
            keywords |= {"algorithm": algorithms, "score": job.problem.score}
        if name == "pareto":
            settings["inner_folds"] = settings.pop("folds")
        # One worker: a fold that asked for CPUs could wait for those that other folds hold.
        return cls(name, keywords | {"workers": 1}, settings)

    def learn(self, training: Reading) -> Learned:
        result = resolve_name(_JOBS[self.name]).run(training, self.keywords)
        return Learned(model_of(result.network), result.seconds, result.stopped_because)


@dataclass(frozen=True)
class FixedGraph:
    dag: Dag
    prior: Prior
    settings: Mapping[str, Any]

    @classmethod
    def checked(cls, dag: Dag, options: ValidateOptions) -> "FixedGraph":
        settings = {name: getattr(options, name) for name in PRIOR_OPTIONS}
        return cls(dag, chosen_prior(options), settings | {"graph": list(map(list, dag.arcs))})

    def learn(self, training: Reading) -> Learned:
        start = time.perf_counter()
        model = model_of(fit_network(training.table, self.dag, self.prior))
        return Learned(model, time.perf_counter() - start, "fitted")


Learner = Command | FixedGraph


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Keep this thread's messages from the user, who would get each once for every fold."""
    warnings, thread = [], threading.get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread != thread or record.module == "jit":  # which explains a wait, once
            return True
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return False

    _log.addFilter(passes)
    try:
        yield warnings
    finally:
        _log.removeFilter(passes)
