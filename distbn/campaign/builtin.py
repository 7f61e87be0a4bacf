"""distbn's own searches, ensembles and classifiers as learners. Each runs in its cell's process."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from distbn.campaign.learner import Learner, Options, Outcome, as_frame
from distbn.campaign.sources import Split
from distbn.campaign.trace import Trace
from distbn.data.options import ReadOptions
from distbn.data.read import Reading
from distbn.data.summary import Summary
from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.graph.knowledge import read_knowledge
from distbn.model.sampling import sample_table
from distbn.registry import EXHAUSTIVE, SEARCH_SCORES, find_algorithms, find_score, plugin_digests
from distbn.run.options import FUSION_DEFAULTS
from distbn.run.result import Result
from distbn.search.curve import recording

FRESH = "fresh"
# The campaign decides these, or they have no meaning in a cell.
_NOT_FOR_ENTRIES = {"algorithm", "seed", "workers", "address", "progress", "out", "resume"}
_NOT_FOR_ENTRIES |= {"start"}  # what its file holds would not be in a cell's key


class _Builtin(Learner):
    """Its options are those of its command."""

    job_path: ClassVar[str]
    """Imported when it is used, so that a cell loads only its own command's kernels."""
    key_omits: ClassVar[Options]
    """Defaults that are left out of a cell's key, so that spelling one out makes no new cells.

    Stored campaigns depend on these values. Add the default of a new option, but change none.
    """

    def __init__(self, method: Any, folder: Path) -> None:
        if not isinstance(method, str):
            raise InputError(f"An algorithm is given by its name, not as {method!r}.")
        super().__init__(method.strip() if ":" in method else method.strip().lower(), folder)
        self._arguments: dict[str, Any] = {"algorithm": self.method}
        self._plugins: dict[str, str] = {}

    @property
    def job_type(self) -> Any:
        return resolve_name(self.job_path)

    def takes(self) -> Collection[str]:
        fixed = {*_NOT_FOR_ENTRIES, *ReadOptions.model_fields}
        return [name for name in self.job_type.options_type.declared() if name not in fixed]

    def configure(self, options: Options) -> None:
        options = dict(options)
        if (source := options.get("knowledge")) is not None:
            knowledge = read_knowledge(self._folder / source if isinstance(source, str) else source)
            options["knowledge"] = knowledge.model_dump(mode="json")
        self._arguments |= options
        self.options = {k: v for k, v in options.items() if (k, v) not in self.key_omits.items()}
        if "score" in options:
            self._find_plugins(options)

    def content(self) -> object:
        return self.method, self.options, *self._plugins.values()

    def check(self, split: Split) -> None:
        self._job(split)

    def load(self) -> None:
        """Run a tiny search too: a kernel's first call costs more than a small search does."""
        if self._plugins:  # they are only imported: they might fail on so small a table
            for spec in (*self._arguments["algorithm"], self._arguments["score"]):
                spec.load()
        method = EXHAUSTIVE if self.options.get("exhaustive") else self.method
        _warm_up(self.job_path, "hc" if self._plugins else method)

    def arguments(self, split: Split, seed: int) -> dict[str, Any]:
        """One worker: a cell that asked the cluster for CPUs could wait for those held by cells."""
        return self._arguments | {"seed": seed, "workers": 1}

    def _find_plugins(self, options: Options) -> None:
        """Their files are beside the spec, and must travel to the workers from here."""
        algorithms = find_algorithms(self.method, self._folder)
        score = find_score(options["score"], options["ess"], self._folder, SEARCH_SCORES)
        self.score = replace(score, penalty=options.get("penalty"))
        self._arguments |= {"algorithm": algorithms, "score": self.score}
        self._plugins = plugin_digests(self.score, *algorithms)

    def _job(self, split: Split) -> Any:
        options = self.job_type.options_type.check(self.arguments(split, 0))
        return self.job_type(as_reading(split.train), options)


class Search(_Builtin):
    job_path = "distbn.run.learn:LearnJob"
    key_omits: ClassVar[Options] = {"ess": 1, "topology": "ring", "migrants": 1, "prove": False}

    def learn(self, split: Split, seed: int) -> Outcome:
        trace = Trace()
        arguments = self.arguments(split, seed) | {"progress": trace.note}
        with recording() as curve:
            result = self.job_type.run(as_reading(split.train), arguments)
        if split.train.has_blanks:  # each round of EM scores another table
            return _outcome(result, {})
        figures = trace.figures(curve.gains)
        if result.settings["knowledge"].keys() & {"beliefs", "sparsity"}:
            del figures["trace"]  # with a prior, its scores could not be set beside the others'
        return _outcome(result, figures)


class Ensemble(_Builtin):
    """With `resampling = "fresh"`, all members but the first get new rows of the true network."""

    job_path = "distbn.run.ensemble:EnsembleJob"
    key_omits: ClassVar[Options] = {"ess": 1, "repeats": 1, "fusion": "presence"}

    def former_content(self, own_keys: Collection[str]) -> Any:
        inherited = {"time_limit", "max_evaluations"}.difference(own_keys)
        options = {name: value for name, value in self.options.items() if name not in inherited}
        return None if options == self.options else (self.method, options, *self._plugins.values())

    def check(self, split: Split) -> None:
        if self._fresh and split.population is None:
            raise InputError(f"Only `networks` can give {FRESH} samples.")
        super().check(split)

    def arguments(self, split: Split, seed: int) -> dict[str, Any]:
        return super().arguments(split, seed) | ({"resampling": None} if self._fresh else {})

    def learn(self, split: Split, seed: int) -> Outcome:
        data = self.fresh_samples(split, seed) if self._fresh else as_reading(split.train)
        reading = {"numeric": "gaussian"} if self._fresh and split.train.numbers else {}
        counts = {"resamples": None} if self._fresh else {}  # a budget may pay for fewer tables
        result = self.job_type.run(data, self.arguments(split, seed) | reading | counts)
        if result.failures:
            raise RuntimeError(f"A member failed: {result.failures[0]['reason']}")
        default = FUSION_DEFAULTS[result.settings["fusion"]]["resamples"]
        is_cut = result.settings["resamples"] < (self.options.get("resamples") or default)
        return _outcome(result, {"stopped_because": "evaluations"} if is_cut else {})

    def fresh_samples(self, split: Split, seed: int) -> list[pd.DataFrame]:
        assert split.population is not None
        job = self._job(split)
        count = job.plan["resamples"] * job.options.repeats
        seeds = np.random.SeedSequence(seed).generate_state(count - 1)
        more = [sample_table(split.population, split.train.rows, int(each)) for each in seeds]
        return list(map(as_frame, [split.train, *more]))

    @property
    def _fresh(self) -> bool:
        return self.options.get("resampling") == FRESH


class Classifier(_Builtin):
    job_path = "distbn.run.pareto:ParetoJob"
    key_omits: ClassVar[Options] = {
        "pick": "knee",
        "exhaustive": False,
        "folds": 10,
        "migrants": 3,
        "loss": "error",
    }

    def arguments(self, split: Split, seed: int) -> dict[str, Any]:
        if split.target is None:
            raise InputError("A classifier needs a data file with a `target`.")
        return super().arguments(split, seed) | {"target": split.target}

    def learn(self, split: Split, seed: int) -> Outcome:
        result = self.job_type.run(as_reading(split.train), self.arguments(split, seed))
        return _outcome(result, {"search_error": result.error})


def as_reading(table: Table) -> Reading:
    summary = Summary(
        source="a campaign",
        decimal=".",
        rows=table.cases,
        incomplete_rows=0,
        dropped_rows={},
        columns=[],
        left_out=[],
        notices=[],
    )
    if table.case_weights is not None:
        summary["effective_rows"] = table.size
    if table.intervened is not None:
        summary["interventions"] = table.intervention_targets()
    return Reading(table, summary, {})


@cache
def _warm_up(job_path: str, algorithm: str) -> None:
    variables = tuple(Variable(name, ("0", "1")) for name in "abc")
    table = Table(variables, np.tile(np.array([0, 1], np.uint8), (3, 20)))
    job = resolve_name(job_path)
    tiny = {"algorithm": algorithm, "generations": 1, "workers": 1, "resamples": 1, "target": "a"}
    job.run(as_reading(table), {k: v for k, v in tiny.items() if k in job.options_type.declared()})


def _outcome(result: Result, figures: Options) -> Outcome:
    common = {name: getattr(result, name) for name in ("seconds", "evaluations", "stopped_because")}
    return Outcome(result.network.arcs, {**common, **figures})
