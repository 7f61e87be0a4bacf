"""A search as the island model sees it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.dag import Dag
from distbn.jit import Flags, load_kernels
from distbn.registry import AlgorithmSpec, ScoreSpec
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.cooperation import CooperativeSearch, Team
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import make_rng
from islands.population import Exchange
from islands.timer import halt_after

KEPT_NETWORKS = 4


@dataclass(frozen=True)
class Status:
    algorithm: str
    best: Candidate
    generation: int
    evaluations: int
    best_generation: int
    findings: Any = field(default=None, kw_only=True)  # for its team, if it has one

    @property
    def score(self) -> float:
        """As the history shows it."""
        return in_nats(self.best.total)

    def with_best(self, best: Candidate) -> "Status":
        gained = best.total - self.best.total > SAME_SCORE
        generation = self.generation if gained else self.best_generation
        return replace(self, best=best, best_generation=generation)


class Island:
    def __init__(
        self,
        problem: Problem,
        algorithm: AlgorithmSpec,
        number: int,
        budget: int | None = None,
        team: Team | None = None,
        start: Dag | None = None,
    ) -> None:
        self._name, self._counter = algorithm.name, problem.scorer.evaluations
        self._evaluations, self._budget = 0, budget
        self._best_generation, self._in_team = 0, team is not None
        seed = np.random.SeedSequence(problem.seed, spawn_key=(number,))
        with self._counting():
            self._search = algorithm.start(problem, make_rng(seed), team)
            self._start = start and problem.candidate(problem.graph_of(start))
            if self._start:  # in place of the graph without arcs, even if that scores better
                self._search.best.graph[:], self._search.best.scores[:] = self._start
                self._search.admit(self._start.copy())

    @property
    def finished(self) -> bool:
        spent = self._budget is not None and self._evaluations >= self._budget
        return self._search.finished or (spent and self._search.generation > 0)

    def step(self, halt: Flags) -> None:
        with self._counting(), self._noting_gain():
            is_first = self._search.generation == 0
            self._search.step(halt)
            if is_first and self._start and not halt[0]:  # only now is there a population to join
                self._search.admit(self._start.copy())

    def emigrants(self, count: int) -> list[Candidate]:
        """A search may draw them at random, and how often it is asked must not matter."""
        before = self._search.rng.copy()
        chosen = self._search.emigrants(count)
        self._search.rng[:] = before
        return chosen

    def admit(self, immigrants: Sequence[Candidate]) -> None:
        with self._counting(), self._noting_gain():
            if self._in_team:
                self._search.catch_up()
            for immigrant in immigrants:
                self._search.admit(immigrant.copy())  # Ray's arrays are read-only

    def status(self) -> Status:
        search = self._search
        findings = search.findings() if self._in_team else None
        return Status(
            self._name,
            findings.best if findings else search.best.copy(),  # one object is sent only once
            search.generation,
            self._evaluations,
            self._best_generation,
            findings=findings,
        )

    def save(self) -> dict[str, NDArray[Any]]:
        return self._search.save() | {
            "counts": np.array([self._evaluations, self._best_generation])
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._search.restore(saved)
        self._evaluations, self._best_generation = map(int, saved["counts"])

    @contextmanager
    def _counting(self) -> Iterator[None]:
        """The islands of one process share a scorer, and its counter."""
        before = self._counter[0]
        yield
        self._evaluations += int(self._counter[0] - before)

    @contextmanager
    def _noting_gain(self) -> Iterator[None]:
        before = self._search.best.total
        yield
        if self._search.best.total - before > SAME_SCORE:
            self._best_generation = self._search.generation


@dataclass(frozen=True)
class IslandFactory:
    """Assigns the algorithms to the islands, in turn."""

    problem: Problem
    algorithms: Sequence[AlgorithmSpec]
    budget: int | None = None  # of evaluations, for each island
    connected: int = 0  # the number of islands, if they may exchange anything
    start: Dag | None = field(default=None, kw_only=True)

    def prepare(self) -> None:
        load_code(self.problem.score, self.algorithms)

    def create_shared(self) -> Any:
        if not self._team:
            return None
        return self._team_type.make_shared(self.problem, self._algorithm(self._team[0]).settings)

    def create(self, island: int, shared: Any) -> Island:
        team = self._team
        place = Team(shared, team.index(island), len(team)) if island in team else None
        return Island(self.problem, self._algorithm(island), island, self.budget, place, self.start)

    def combine(self, statuses: Sequence[Status]) -> Any:
        findings = [status.findings for status in statuses if status.findings]
        return self._team_type.combine(findings) if findings else None

    def save_exchange(self, exchange: Exchange) -> dict[str, NDArray[Any]]:
        networks = [each for emigrants in exchange.emigrants for each in emigrants]
        return {
            "counts": np.array([len(each) for each in exchange.emigrants]),
            "graphs": np.array([each.graph for each in networks]),
            "scores": np.array([each.scores for each in networks]),
            **(exchange.findings.arrays() if exchange.findings else {}),
        }

    def restore_exchange(self, saved: Mapping[str, NDArray[Any]]) -> Exchange:
        networks = map(Candidate, saved["graphs"], saved["scores"])
        findings = self._team_type.findings_type.from_arrays(saved) if self._team else None
        return Exchange([list(islice(networks, count)) for count in saved["counts"]], findings)

    def after_exchange(self, statuses: Sequence[Status]) -> list[Status]:
        """The statuses once the team has put its networks together, as it does between epochs."""
        combined = self.combine(statuses)
        return [each.with_best(combined.best) if each.findings else each for each in statuses]

    def elite(self, statuses: Sequence[Status], earlier: Sequence[Candidate]) -> list[Candidate]:
        """The networks worth keeping, the best first. `earlier` are those kept before a resume."""
        found = [*(status.best for status in self.after_exchange(statuses)), *earlier]
        return sorted(found, key=lambda candidate: -candidate.total)[:KEPT_NETWORKS]

    def _algorithm(self, island: int) -> AlgorithmSpec:
        return self.algorithms[island % len(self.algorithms)]

    @property
    def _team_type(self) -> Any:
        return self._algorithm(self._team[0]).load()

    @cached_property
    def _team(self) -> list[int]:
        """The islands that divide their work: those of the first algorithm that can."""
        able = [each.name for each in self.algorithms if issubclass(each.load(), CooperativeSearch)]
        islands = [i for i in range(self.connected) if self._algorithm(i).name in able[:1]]
        return islands if len(islands) > 1 else []


class Found(NamedTuple):
    dag: Dag
    generations: int
    evaluations: int
    cut_short: bool


def search_alone(
    problem: Problem, algorithm: AlgorithmSpec, time_limit: float, start: Dag | None = None
) -> Found:
    """A whole search in this process, without islands."""
    with halt_after(time_limit) as halt:
        rng = make_rng(np.random.SeedSequence(problem.seed, spawn_key=[0]))
        search = algorithm.start(problem, rng)
        if start:
            search.admit(problem.candidate(problem.graph_of(start)))
        while not (search.finished or halt[0]):
            search.step(halt)
        cut_short = bool(halt[0])
    evaluations = int(problem.scorer.evaluations[0])
    return Found(problem.dag_of(search.best.graph), search.generation, evaluations, cut_short)


def load_code(score: ScoreSpec, algorithms: Sequence[AlgorithmSpec]) -> None:
    """Import and compile all that a worker needs, before its clock starts."""
    score.load()
    for algorithm in algorithms:
        algorithm.load()
    load_kernels()
