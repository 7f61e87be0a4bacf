"""distbn's own searches, ensembles and classifiers as learners. Each runs in its cell's process."""

import inspect
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

import distbn
from distbn.campaign.learner import Learner, Options, Outcome, as_frame
from distbn.campaign.sources import Split
from distbn.campaign.trace import Trace
from distbn.data.read import Reading
from distbn.data.summary import Summary
from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.graph.knowledge import read_knowledge
from distbn.model.sampling import sample_table
from distbn.run.options import LearnOptions, checked
from distbn.run.request import accept

if TYPE_CHECKING:
    from distbn.run.ensemble.request import EnsembleJob
    from distbn.run.result import Result

FRESH = "fresh"
# The campaign decides these, or they have no meaning in a cell.
_NOT_FOR_ENTRIES = {"algorithm", "seed", "workers", "address", "progress", "out", "resume"}


class _Ours(Learner):
    """Its options are the keywords of the public function that it calls."""

    function: ClassVar[str]

    def __init__(self, method: Any, folder: Path) -> None:
        if not isinstance(method, str):
            raise InputError(f"An algorithm is given by its name, not as {method!r}.")
        super().__init__(method.strip().lower(), folder)
        self._folder = folder

    def takes(self) -> Collection[str]:
        return [name for name in _defaults(self.function) if name not in _NOT_FOR_ENTRIES]

    def configure(self, options: Options) -> None:
        """An option at its default is left out, so that writing it down makes no new cells."""
        defaults = _defaults(self.function)
        self.options = {
            name: value
            for name, value in options.items()
            if name not in defaults or value != defaults[name]
        }
        if (source := self.options.get("knowledge")) is not None:
            knowledge = read_knowledge(self._folder / source if isinstance(source, str) else source)
            self.options["knowledge"] = knowledge.model_dump(mode="json")

    def arguments(self, seed: int) -> dict[str, Any]:
        """One worker: a cell that asked the cluster for CPUs could wait for those held by cells."""
        given = {"algorithm": self.method, "seed": seed, "workers": 1}
        return _defaults(self.function) | self.options | given


class Search(_Ours):
    function = "learn"

    def check(self, split: Split) -> None:
        given = self.arguments(0)
        options = checked(LearnOptions, given)
        job = accept(
            as_reading(split.train), {}, given["knowledge"], self.method, given["set"], options
        )
        if options.islands and options.islands < len(job.entrants):
            raise InputError(f"{len(job.entrants)} algorithms need at least as many islands.")

    def load(self) -> None:
        _rehearse(self.function, self.method)

    def learn(self, split: Split, seed: int) -> Outcome:
        trace = Trace()
        arguments = self.arguments(seed) | {"progress": trace.note}
        return _outcome(
            _public(self.function)(as_reading(split.train), **arguments), trace.figures()
        )


class Ensemble(_Ours):
    """With `resampling = "fresh"`, all members but the first get new rows of the true network."""

    function = "learn_ensemble"

    def check(self, split: Split) -> None:
        if self._fresh and split.population is None:
            raise InputError(f"Only `networks` can give {FRESH} samples.")
        self._accept(split)

    def load(self) -> None:
        _rehearse(self.function, self.method, resamples=1)

    def arguments(self, seed: int) -> dict[str, Any]:
        return super().arguments(seed) | ({"resampling": None} if self._fresh else {})

    def learn(self, split: Split, seed: int) -> Outcome:
        data = self.fresh_samples(split, seed) if self._fresh else as_reading(split.train)
        result = _public(self.function)(data, **self.arguments(seed))
        if result.failures:
            raise RuntimeError(f"A member failed: {result.failures[0]['reason']}")
        return _outcome(result, {})

    @property
    def _fresh(self) -> bool:
        return self.options.get("resampling") == FRESH

    def _accept(self, split: Split) -> "EnsembleJob":
        from distbn.run.ensemble.options import EnsembleOptions
        from distbn.run.ensemble.request import accept_ensemble

        given, data = self.arguments(0), as_reading(split.train)
        options = checked(EnsembleOptions, given)
        return accept_ensemble(data, {}, given["knowledge"], self.method, given["set"], options)

    def fresh_samples(self, split: Split, seed: int) -> list[pd.DataFrame]:
        assert split.population is not None
        plan = self._accept(split).plan
        seeds = np.random.SeedSequence(seed).generate_state(plan.resamples * plan.repeats - 1)
        more = [sample_table(split.population, split.train.rows, int(each)) for each in seeds]
        return list(map(as_frame, [split.train, *more]))


class Classifier(_Ours):
    function = "learn_pareto"

    def check(self, split: Split) -> None:
        from distbn.run.pareto.request import accept, checked_options

        if split.target is None:
            raise InputError("A classifier needs a data file with a `target`.")
        given: Options = self.arguments(0) | {"target": split.target, "reading": {}}
        options = checked_options(given)
        accept(as_reading(split.train), {}, given["knowledge"], given["set"], options)

    def load(self) -> None:
        exhaustive = self.options.get("exhaustive", False)
        _rehearse(self.function, self.method, target="a", exhaustive=exhaustive)

    def learn(self, split: Split, seed: int) -> Outcome:
        assert split.target is not None
        result = _public(self.function)(
            as_reading(split.train), split.target, **self.arguments(seed)
        )
        return _outcome(result, {"search_error": result.error})


def as_reading(table: Table) -> Reading:
    summary = Summary(
        source="a campaign",
        decimal=".",
        rows=table.rows,
        incomplete_rows=0,
        dropped_rows={},
        columns=[],
        left_out=[],
        notices=[],
    )
    return Reading(table, summary, {})


@cache
def _rehearse(function: str, algorithm: str, **options: Any) -> None:
    """A kernel's first call, too, costs more than a small search."""
    variables = tuple(Variable(name, ("0", "1")) for name in "abc")
    table = Table(variables, np.tile(np.array([0, 1], np.uint8), (3, 20)))
    _public(function)(as_reading(table), algorithm=algorithm, generations=1, workers=1, **options)


def _outcome(result: "Result", figures: Options) -> Outcome:
    common = {name: getattr(result, name) for name in ("seconds", "evaluations", "stopped_because")}
    return Outcome(result.network.arcs, {**common, **figures})


@cache
def _public(function: str) -> Callable[..., Any]:
    return getattr(distbn, function)


@cache
def _defaults(function: str) -> dict[str, Any]:
    parameters = inspect.signature(_public(function)).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
