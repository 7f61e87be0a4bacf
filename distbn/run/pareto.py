"""`pareto`: search on islands, pool their fronts of MDL against a loss, and pick a member."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from distbn.classify.archive import Archive
from distbn.classify.base import FrontSearch
from distbn.classify.choice import choose
from distbn.classify.front import Member, measured, measured_baselines, pool_fronts
from distbn.classify.problem import Classification
from distbn.classify.target import with_known_classes
from distbn.data.read import Reading
from distbn.data.sources import Data
from distbn.em.measures import fit_and_measure
from distbn.errors import InputError
from distbn.files import write_csv
from distbn.graph.knowledge import Knowledge
from distbn.history import HistoryRow
from distbn.limits import MAX_PARENTS
from distbn.model.native import write_network
from distbn.model.network import Network, model_of
from distbn.model.prior import CLASSIFIER_PRIOR
from distbn.record import ParetoRecord
from distbn.registry import BASELINES, MDL, AlgorithmSpec, ScoreSpec, find_classifier, find_score
from distbn.run.archipelago import IslandJob, Outcome
from distbn.run.checkpoint import CheckpointStore
from distbn.run.job import check_network, finish
from distbn.run.pareto_options import LOG_LOSS, ParetoOptions, checked_pick
from distbn.run.population import Island, IslandFactory, Status
from distbn.run.result import Result
from distbn.run.workers import RAY_SECONDS
from distbn.scoring.budget import UNLIMITED
from distbn.search.problem import Candidate, Problem
from islands.timer import halt_after

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.classifiers import Classifiers
    from distbn.report.run import Additions

# Roughly what one evaluation costs, for choosing whether to start Ray.
SECONDS_PER_LOG_ODDS = 4e-9
SECONDS_PER_BIT = 1e-8

USEFUL_NETWORKS = 10
"""The baselines and a few more."""

SECONDS_FOR_BASELINES = 1.0
"""After a search that was stopped early. They are only drawn for comparison."""
OPTIMISM = (
    "These errors are optimistic: the networks and any CAIM bins were chosen on the rows "
    "that measure them. `distbn validate --learner pareto` gives honest figures."
)
FILLED = " Errors and MDL are those of a table whose blanks were filled once, without the class."
NEEDS_LOG_LOSS = "--pick log-loss needs a front that was searched with --loss log-loss."


class ParetoResult(Result):
    """What `learn_pareto` returns: a `Result` whose `score` is an MDL, for which lower is better.

    Attributes:
        picked: The row of `front` that `network` is.
        error: Its cross-validated error, which is optimistic.
    """

    _record: ParetoRecord

    def __init__(
        self,
        problem: Classification,
        members: Sequence[Member],
        baselines: Mapping[str, Member],
        record: ParetoRecord,
        history: Sequence[HistoryRow],
    ) -> None:
        self._problem, self._members = replace(problem), members  # a copy, without its caches
        self._baselines = baselines
        self.picked, self.error = record["picked"], record["error"]
        check_network(problem, dag := members[self.picked].dag)
        network, _, losses = fit_and_measure(problem.data, dag, problem.score, CLASSIFIER_PRIOR)
        super().__init__(network, record, history, losses)

    @property
    def front(self) -> "pd.DataFrame":
        """A row for each member, as in front.csv. The errors are optimistic."""
        import pandas as pd

        return pd.DataFrame(self._record["front"])

    @property
    def baselines(self) -> "pd.DataFrame":
        """The same columns for naive Bayes, TAN and hill climbing, on the same folds."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._record["baselines"], orient="index")

    def member(self, pick: str | int) -> Network:
        """The network that "knee", "error", "log-loss", "mdl" or a row of the front names."""
        if (row := _choose(self._members, checked_pick(pick))) == self.picked:
            return self.network
        # Fitted only now, since the tables of all members might not fit in memory.
        return finish(self._problem, self._members[row].dag, CLASSIFIER_PRIOR)

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        for index in range(len(self._members)):
            write_network(model_of(self.member(index)), folder / "front" / f"{index}.json")
        front = self._record["front"]
        write_csv(folder / "front.csv", list(front[0]), (list(row.values()) for row in front))

    def _classifiers(self) -> "Classifiers":
        from distbn.report.classifiers import Classifiers

        baselines = {name: each.dag for name, each in self._baselines.items()}
        members = [each.dag for each in self._members]
        return Classifiers(self._record, self._problem.data, members, baselines)

    def _additions(self) -> "Additions":
        from distbn.report.run import Additions

        found, subject = self._classifiers(), f"Classifiers for {self._problem.target},"
        return Additions(list(found.findings()), cautions=list(found.cautions()), subject=subject)

    def _report(self) -> str:
        """Only the page draws every member, and not a notebook's view."""
        from distbn.report.front import front_section
        from distbn.report.run import render_run

        added = self._additions()._replace(opening=[front_section(self._classifiers())])
        return render_run(self.network, self._record, self._history, self._strengths, added=added)


@dataclass(frozen=True)
class FrontStatus(Status):
    front: Archive

    @property
    def score(self) -> float:
        """The least MDL."""
        return -super().score


class FrontIsland(Island):
    """Its evaluations are networks, as in the paper's budget, and not local scores."""

    _search: FrontSearch[Any]

    def __init__(
        self, problem: Classification, algorithm: AlgorithmSpec, number: int, share: int
    ) -> None:
        super().__init__(problem, algorithm, number)
        self._budget, self._evaluations, self._limit = self._search.budget, 0, share

    def status(self) -> FrontStatus:
        return FrontStatus(**vars(super().status()), front=self._search.front)


class FrontFactory(IslandFactory):
    problem: Classification

    @staticmethod
    def useful_share(problem: Problem) -> int:
        return USEFUL_NETWORKS

    @property
    def least_budget(self) -> int:
        return self.islands

    @property
    def share(self) -> int:
        return min(self.budget or UNLIMITED, UNLIMITED) // self.islands

    def create(self, island: int, shared: None) -> FrontIsland:
        return FrontIsland(self.problem, self.algorithms[0], island, self.share)

    def elite(self, statuses: Sequence[Any], earlier: Sequence[Candidate]) -> list[Candidate]:
        """The pooled front."""
        graphs = pool_fronts(self.problem, [status.front for status in statuses], earlier)
        return [self.problem.candidate(graph) for graph in graphs]


class ParetoJob(IslandJob[ParetoOptions, ParetoResult]):
    command, options_type, factory_type = "pareto", ParetoOptions, FrontFactory
    problem: Classification

    def choose_algorithms(self) -> list[AlgorithmSpec]:
        return [find_classifier(self.options.algorithm, self.options.exhaustive)]

    def choose_score(self) -> ScoreSpec:
        return find_score(MDL)

    def read(self, data: Data | Reading) -> Reading:
        return with_known_classes(super().read(data), self._target, self.options.folds)

    def make_problem(self, score: ScoreSpec, knowledge: Knowledge, limit: int) -> Classification:
        options = self.options
        return Classification(
            self.reading.table,
            score,
            options.seed,
            knowledge,
            min(limit, MAX_PARENTS) if options.max_parents is None else limit,
            target=self._target,
            folds=options.folds,
            log_loss=options.loss == LOG_LOSS,
        )

    def check(self) -> None:
        """No two members of a front have the same loss. Unless weighted, errors are a count."""
        (algorithm,), pick, table = self.algorithms, self.options.pick, self.problem.data
        if pick == LOG_LOSS and not self.problem.log_loss:
            raise InputError(NEEDS_LOG_LOSS)
        if table.numbers:
            import_module("distbn.classify.regressions")  # its kernels are loaded with the others
        counted = table.case_weights is None and not self.problem.log_loss
        errors = table.cases if counted else math.inf
        single = algorithm.name in BASELINES or algorithm.settings.objective != "both"
        if isinstance(pick, int) and pick > (last := 0 if single else errors):
            raise InputError(
                f"--pick {pick} is past the end of the front, whose last member can be at most "
                f"{last} with {algorithm.name} and these settings."
            )

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"target": self._target}

    def worth_ray(self) -> bool:
        problem, options = self.problem, self.options
        planned = self.archipelago.islands * self.algorithms[0].settings.evaluations
        rows = problem.table.row_counts.clip(max=options.folds).sum()  # once in each of its folds
        log_odds = rows * (problem.table.arity[problem.class_node] - 1)
        each = log_odds * SECONDS_PER_LOG_ODDS + problem.size**2 * SECONDS_PER_BIT
        seconds = min(planned, options.max_evaluations or math.inf) * each
        return min(seconds, options.time_limit or math.inf) >= RAY_SECONDS

    def execute(self, store: CheckpointStore) -> ParetoResult:
        observed = self.problem
        outcome = self._search_filled(store) if observed.data.has_blanks else self.search(store)
        members = self._front(outcome)
        try:
            picked = _choose(members, self.options.pick)
        except InputError as error:
            advice = " The search is saved: pass --resume with another --pick."
            raise InputError(f"{error}{advice if store.folder else ''}") from None
        common = self.search_record(outcome, members[picked].dag, members[picked].row["mdl"])
        stopped_early = outcome.stopped_because in ("time limit", "interrupted")
        with halt_after(SECONDS_FOR_BASELINES if stopped_early else math.inf) as halt:
            baselines = measured_baselines(self.problem, halt)
        record = ParetoRecord(
            **common,
            error=members[picked].row["error"],
            caveat=OPTIMISM + FILLED * observed.data.has_blanks,
            picked=picked,
            front=[member.row for member in members],
            baselines={name: each.row for name, each in baselines.items()},
        )
        return ParetoResult(observed, members, baselines, record, outcome.history)

    def _search_filled(self, store: CheckpointStore) -> Outcome:
        """From here on, the job's problem has no blanks."""
        from distbn.run.incomplete import fill_features

        start, limit = time.perf_counter(), self.options.time_limit
        resumed = next(store.checkpoints(), None)
        table, self.em_rounds, attachments = fill_features(
            self.problem, self._target, limit, resumed
        )
        self.problem = replace(self.problem, data=table)
        return self.search(store, time.perf_counter() - start, attachments)

    @property
    def _target(self) -> str:
        return self.options.target or ""

    def _front(self, outcome: Outcome) -> list[Member]:
        """By rising MDL. A search for one objective alone keeps only its best."""
        fronts = [status.front for status in outcome.statuses]
        graphs = pool_fronts(self.problem, fronts, outcome.earlier)
        kept = {"both": graphs, "mdl": graphs[:1], "error": graphs[-1:]}
        objective = self.algorithms[0].settings.objective
        return [measured(self.problem, graph) for graph in kept[objective]]


def _choose(members: Sequence[Member], pick: str | int) -> int:
    """The knee is that of the loss that was searched for."""
    rows = [member.row for member in members]
    if pick == LOG_LOSS and "log_loss" not in rows[0]:
        raise InputError(NEEDS_LOG_LOSS)
    losses = [
        row["error"] if pick == "error" else row.get("log_loss", row["error"]) for row in rows
    ]
    return choose(np.column_stack([[row["mdl"] for row in rows], losses]), pick)
