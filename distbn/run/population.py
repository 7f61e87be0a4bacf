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
from distbn.scoring.budget import UNLIMITED
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.cooperation import CooperativeSearch, Team
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import make_rng
from islands.population import Exchange
from islands.timer import halt_after

KEPT_NETWORKS = 4
NEVER = -1
USEFUL_SWEEPS = 100
"""For each node. An island that could afford fewer does better to leave its share to the others."""


@dataclass(frozen=True)
class Status:
    algorithm: str
    best: Candidate
    generation: int
    evaluations: int
    best_generation: int
    out_of_budget: bool = field(default=False, kw_only=True)
    findings: Any = field(default=None, kw_only=True)  # for its team, if it has one

    @property
    def score(self) -> float:
        """As the history shows it."""
        return in_nats(self.best.total)

    def with_best(self, best: Candidate) -> "Status":
        gained = best.total - self.best.total > SAME_SCORE
        generation = self.generation if gained else self.best_generation
        return replace(self, best=best, best_generation=generation)


def starting_cost(problem: Problem, start: Dag | None) -> int:
    """Of the network of the required arcs, and of `start`."""
    return problem.size * (1 if start is None else 2)


class Island:
    """`share` limits its evaluations. The first island also pays for the networks that all get."""

    def __init__(
        self,
        problem: Problem,
        algorithm: AlgorithmSpec,
        number: int,
        share: int = UNLIMITED,
        team: Team | None = None,
        start: Dag | None = None,
    ) -> None:
        self._name, self._budget = algorithm.name, problem.budget
        self._evaluations = 0 if number else starting_cost(problem, start)
        self._limit, self._refused_under = self._evaluations + share, NEVER
        self._budget.charge(self._evaluations)
        self._best_generation, self._in_team = 0, team is not None
        self._cut_generation = 0  # that the budget ended
        self._start = start and problem.recall(problem.graph_of(start))
        problem.note_gain((self._start or problem.required_network).total)
        seed = np.random.SeedSequence(problem.seed, spawn_key=(number,))
        with self._counting():
            self._search = algorithm.start(problem, make_rng(seed), team)
            if self._start:  # in place of the graph without arcs, even if that scores better
                self._search.best.graph[:], self._search.best.scores[:] = self._start
                self._search.admit(self._start.copy())

    @property
    def finished(self) -> bool:
        return self._search.finished or self._out_of_budget

    def step(self, halt: Flags) -> None:
        with self._counting(halt), self._noting_gain():
            is_first = self._search.generation == 0
            self._search.step(halt)
            self._cut_generation = self._search.next_generation if self._budget.exhausted else 0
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
            self._generation,
            self._evaluations,
            self._best_generation,
            out_of_budget=self._out_of_budget and not search.finished,
            findings=findings,
        )

    def save(self) -> dict[str, NDArray[Any]]:
        return self._search.save() | {
            "counts": np.array([self._evaluations, self._best_generation]),
            "budget": np.array([self._refused_under, self._cut_generation]),
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._search.restore(saved)
        self._evaluations, self._best_generation = map(int, saved["counts"])
        self._refused_under, self._cut_generation = map(int, saved["budget"])

    @property
    def _generation(self) -> int:
        return self._cut_generation or self._search.generation

    @property
    def _out_of_budget(self) -> bool:
        """A resumed run may have another limit than the one under which a request was refused."""
        return self._limit <= self._refused_under

    @contextmanager
    def _counting(self, halt: Flags | None = None) -> Iterator[None]:
        """The islands of one process share a scorer, and its budget."""
        budget, before = self._budget, self._budget.spent
        left = 0 if self._out_of_budget else max(self._limit - self._evaluations, 0)
        with budget.limited(left, np.zeros(1, bool) if halt is None else halt):
            yield
            if budget.exhausted:
                self._refused_under = max(self._limit, self._refused_under)
        self._evaluations += budget.spent - before

    @contextmanager
    def _noting_gain(self) -> Iterator[None]:
        before = self._search.best.total
        yield
        if self._search.best.total - before > SAME_SCORE:
            self._best_generation = self._generation


@dataclass(frozen=True)
class IslandFactory:
    """Assigns the algorithms to the islands, in turn."""

    problem: Problem
    algorithms: Sequence[AlgorithmSpec]
    budget: int | None = None  # of evaluations, for all islands together
    connected: int = 0  # the number of islands, if they may exchange anything
    islands: int = field(default=1, kw_only=True)
    start: Dag | None = field(default=None, kw_only=True)

    @staticmethod
    def useful_share(problem: Problem) -> int:
        """A budget gets no more islands by default than can have so much each."""
        return USEFUL_SWEEPS * problem.size**2

    @property
    def least_budget(self) -> int:
        """With which each island can score one network."""
        return starting_cost(self.problem, self.start) + self.islands * self.problem.size

    @property
    def share(self) -> int:
        if self.budget is None:
            return UNLIMITED
        return (
            max(min(self.budget, UNLIMITED) - starting_cost(self.problem, self.start), 0)
            // self.islands
        )

    def prepare(self) -> None:
        load_code(self.problem.score, self.algorithms)

    def create_shared(self) -> Any:
        if not self._team:
            return None
        return self._team_type.make_shared(self.problem, self._algorithm(self._team[0]).settings)

    def create(self, island: int, shared: Any) -> Island:
        team = self._team
        place = Team(shared, team.index(island), len(team)) if island in team else None
        return Island(self.problem, self._algorithm(island), island, self.share, place, self.start)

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
    problem: Problem,
    algorithm: AlgorithmSpec,
    time_limit: float,
    start: Dag | None = None,
    max_evaluations: int = UNLIMITED,
) -> Found:
    """A whole search in this process, without islands."""
    budget, at_start = problem.budget, starting_cost(problem, start)
    with halt_after(time_limit) as halt:
        with budget.limited(max(max_evaluations - at_start, 0), halt):
            rng = make_rng(np.random.SeedSequence(problem.seed, spawn_key=[0]))
            search = algorithm.start(problem, rng)
            if start:
                search.admit(problem.recall(problem.graph_of(start)))
            while not (search.finished or halt[0]):
                search.step(halt)
        cut_short = bool(halt[0])
    dag = problem.dag_of(search.best.graph)
    return Found(dag, search.generation, at_start + budget.spent, cut_short)


def load_code(score: ScoreSpec, algorithms: Sequence[AlgorithmSpec]) -> None:
    """Import and compile all that a worker needs, before its clock starts."""
    score.load()
    for algorithm in algorithms:
        algorithm.load()
    load_kernels()
