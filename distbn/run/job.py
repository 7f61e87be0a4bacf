"""One path for every command that learns. A command is a subclass of `Job`."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from typing import Any, ClassVar, Generic, TypeVar

from cluster.folder import title_of
from distbn.data.options import ReadOptions
from distbn.data.read import Reading, announce, read_quietly
from distbn.data.sources import Data
from distbn.em.measures import fit_network
from distbn.errors import listing
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge, read_knowledge
from distbn.jit import load_kernels
from distbn.model.arcs import fixed_arcs
from distbn.model.fit import check_magnitudes
from distbn.model.model import Model
from distbn.model.network import Network, model_of
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.model.regression_notices import regression_notices
from distbn.record import FORMAT, VERSION, DataRecord, EmRound, RunRecord, versions
from distbn.registry import AlgorithmSpec, ScoreSpec, plugin_digests
from distbn.run.checkpoint import CheckpointStore
from distbn.run.identity import Identity
from distbn.run.options import RunOptions
from distbn.run.result import Result, record_of
from distbn.scoring.blank_arcs import arcs_from_blanks, blank_warning
from distbn.scoring.soundness import most_parents
from distbn.search.configuration import configure
from distbn.search.problem import Problem

JobOptions = TypeVar("JobOptions", bound=RunOptions)
JobResult = TypeVar("JobResult", bound=Result)

_NOT_RECORDED = {"out", "resume", "progress", "address", "exhaustive"}

_log = logging.getLogger("distbn")


class Job(ABC, Generic[JobOptions, JobResult]):
    """One run of a command. Making it reads the table and checks everything, but writes nothing."""

    command: ClassVar[str]
    options_type: ClassVar[type[RunOptions]]
    per_invocation: ClassVar[tuple[str, ...]] = ("time_limit",)
    """Options that a resumed run may change, and does not take from the saved run."""
    before_options: ClassVar[Mapping[str, Any]] = {}
    """For options that a saved run may be older than: the values that do as it did."""

    @classmethod
    def run(cls, data: Data | Reading, keywords: Mapping[str, Any]) -> JobResult:
        options: Any = cls.options_type.check(keywords)
        store, saved_settings = CheckpointStore(options.out, options.resume), {}
        if (saved := store.saved_identity()) and saved.command == cls.command:
            kept = saved.options(options.declared(), file_name(data), without=cls.per_invocation)
            given = {name: value for name, value in keywords.items() if value is not None}
            options = cls.options_type.check({**cls.before_options, **kept, **given})
            saved_settings = saved.algorithm_settings(without=cls.per_invocation)
        job = cls(data, options, saved_settings)
        load_kernels()  # only now: on a new machine this compiles, and a mistake should not wait
        with store.running(job.identity, job.may_change()):
            result = job.execute(store)
            note_regressions(record_of(result), job.reading, model_of(result.network))
            store.save_result(result)
        return result

    def __init__(
        self, data: Data | Reading, options: JobOptions, saved_settings: Mapping[str, Any] = {}
    ) -> None:
        self.options, self._file = options, file_name(data)
        self.em_rounds: list[EmRound] = []
        self.algorithms = list(self.choose_algorithms())
        score, knowledge = self.choose_score(), read_knowledge(options.knowledge)
        score.check()
        self.reading = self.read(data).in_natural_order()
        check_magnitudes(self.reading.table)
        algorithms = [
            replace(each, values={**each.values, **saved_settings.get(each.name, {})})
            for each in (algorithm.suited_to(self.reading.table) for algorithm in self.algorithms)
        ]
        self.algorithms = configure(algorithms, options.set or {}, options.generations)
        most = most_parents(self.reading.table)
        max_parents = most if options.max_parents is None else options.max_parents
        knowledge.check(self.reading.table, max_parents, self.columns)
        self.problem = self.make_problem(score, knowledge, max_parents)
        self.problem.check()
        if score.strict and not self.problem.data.numbers:
            _log.warning("--mixed strict has no effect without Gaussian variables. See --numeric.")
        for algorithm in self.algorithms:
            algorithm.settings.check(self.problem)
        self.check()
        if self.problem.data.has_blanks:
            import_module("distbn.run.incomplete")  # so that its kernels are loaded with the others

    @abstractmethod
    def choose_algorithms(self) -> Sequence[AlgorithmSpec]: ...

    @abstractmethod
    def choose_score(self) -> ScoreSpec: ...

    @abstractmethod
    def execute(self, store: CheckpointStore) -> JobResult:
        """Do the work, going on from the checkpoints that `store` has."""

    @property
    def columns(self) -> list[str]:
        """Those of the source, whether or not they became variables."""
        summary = self.reading.summary
        return [*(each["name"] for each in summary["columns"]), *summary["left_out"]]

    def read(self, data: Data | Reading) -> Reading:
        """Campaigns and estimators have read their table already."""
        return data if isinstance(data, Reading) else announce(read_quietly(data, self.options))

    def make_problem(self, score: ScoreSpec, knowledge: Knowledge, max_parents: int) -> Problem:
        return Problem(self.reading.table, score, self.options.seed, knowledge, max_parents)

    def check(self) -> None:
        """Refuse whatever else can be known to fail."""

    def may_change(self) -> tuple[str, ...]:
        """The options that may differ from those of the saved run."""
        return self.per_invocation

    def settings(self) -> dict[str, Any]:
        """Every option with its default filled in, as run.json and checkpoints hold them."""
        problem, skipped = self.problem, {*_NOT_RECORDED, *ReadOptions.model_fields}
        names = [name for name in self.options.declared() if name not in skipped]
        plugins = plugin_digests(problem.score, *self.algorithms)
        return {name: getattr(self.options, name) for name in names} | {
            "algorithm": ",".join(each.name for each in self.algorithms),
            "score": problem.score.name,
            "ess": problem.score.ess,
            **({"penalty": problem.score.penalty} if "penalty" in names else {}),
            "max_parents": problem.max_parents,
            "knowledge": problem.knowledge.model_dump(mode="json"),
            "set": {each.name: each.settings.model_dump(mode="json") for each in self.algorithms},
            "reading": self.reading.options,
            **({"plugins": plugins} if plugins else {}),
        }

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.command, self.reading, self.settings(), self._file)

    def record(
        self, score: float, seconds: float, evaluations: int, stopped: str, workers: int | None
    ) -> RunRecord:
        settings = self.settings() | {"workers": workers}
        return make_record(
            self.command, self.reading, settings, score, seconds, evaluations, stopped
        )

    def with_remarks(self, record: RunRecord, dag: Dag) -> RunRecord:
        """Add what only some runs have to say, and warn of arcs that only blanks support."""
        knowledge = self.problem.knowledge
        if self.em_rounds:
            record["em_rounds"] = self.em_rounds
        if knowledge.beliefs or knowledge.usual_log_odds:
            record["log_prior"] = knowledge.log_prior(dag)
        note_blank_arcs(record, self.reading, dag)
        return record


def make_record(
    command: str,
    reading: Reading,
    settings: dict[str, Any],
    score: float,
    seconds: float,
    evaluations: int,
    stopped: str,
) -> RunRecord:
    return RunRecord(
        format=FORMAT,
        version=VERSION,
        command=command,
        score=score,
        seconds=seconds,
        evaluations=evaluations,
        stopped_because=stopped,
        settings=settings,
        data=DataRecord(sha256=reading.table.fingerprint(), **reading.summary),
        versions=dict(versions()),
    )


def note_blank_arcs(record: RunRecord, reading: Reading, dag: Dag) -> None:
    chosen = reading.options.get("missing", "state") != "state" or reading.table.has_blanks
    if not chosen and (arcs := arcs_from_blanks(reading.table, dag)):
        record["blank_arcs"] = list(map(list, arcs))
        _log.warning("%s", blank_warning(arcs))


def note_regressions(record: RunRecord, reading: Reading, model: Model) -> None:
    for notice in regression_notices(model, reading.table):
        record.setdefault("regression_notices", []).append(notice)
        _log.warning("%s", notice)


def finish(problem: Problem, dag: Dag, prior: Prior = DEFAULT_PRIOR) -> Network:
    check_network(problem, dag)
    fixed = fixed_arcs(dag, problem.knowledge, problem.data.intervention_targets())
    model = model_of(fit_network(problem.data, dag, prior))
    return Network(replace(model, causal=False, fixed=frozenset(fixed)))


def check_network(problem: Problem, dag: Dag) -> None:
    """The one check at the exit. `Dag` has refused cycles, and `fit` refuses oversized tables."""
    knowledge = problem.knowledge
    faults = [
        *(f"lacks {name}" for name in set(problem.data.names) - set(dag.nodes)),
        *(f"lacks {u} -> {v}" for u, v in set(knowledge.required) - set(dag.arcs)),
        *(f"has {u} -> {v}" for u, v in knowledge.violations(dag)),
        *(
            f"has {len(parents)} parents of {name}"
            for name, parents in dag.parents.items()
            if len(parents) > problem.max_parents
        ),
    ]
    if faults:
        raise RuntimeError(f"A bug in distbn: the network {listing(faults)}.")


def file_name(data: object) -> str:
    return PurePath(title_of(data)).name if isinstance(data, str | os.PathLike) else ""


def time_left(limit: float | None, spent: float) -> float | None:
    """Never zero, which would mean no limit."""
    return limit and max(limit - spent, 1e-9)
