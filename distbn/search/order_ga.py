"""`order-ga`: annealing of the best network's regions, and a genetic algorithm over orderings.

Its islands divide the work of each round, and share the parent sets that they find. A round is one
`step`: a generation of children or, on a large graph, about one pass over its regions.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags, Ints
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.base import Settings, leaves, saved_under
from distbn.search.cooperation import CooperativeSearch, Team
from distbn.search.orderings.climber import Climber
from distbn.search.orderings.enumeration import enumerate_sets
from distbn.search.orderings.extensions import Sweeps, make_extensions, take_sweeps
from distbn.search.orderings.lists import Families, added_since
from distbn.search.orderings.members import Children, child_of
from distbn.search.orderings.recombination import recombine
from distbn.search.orderings.regions import cover
from distbn.search.orderings.shared import Findings, Shared, combine, joined
from distbn.search.orderings.variation import log_uniform
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, below, make_rng, permutation, uniform

ENUMERATION_ROUND = 3
"""When all small parent sets are scored: late, so that a short time limit goes to climbing."""
REGION_SIZES, USUAL_REGION = (14, 48), 28
REGION_TEMPERATURES, GRAPH_TEMPERATURES = (0.06, 2.0), (0.01, 0.3)
"""The first of an annealing, as shares of what the average node gains from its parents."""
SMALL_GRAPH = 250
"""Up to this many nodes, children of the whole graph gain more than regions of the best do."""
FEWEST_REGIONS = 3
"""For an island in a round, so that its work outweighs its messages."""
REGION_ROUNDS = 8
"""In a generation on a large graph, so that it is about as much work as one of children."""
MUTATION, REGION_ANNEALING = 0.3, 0.6
FEWEST_CHILDREN, MOST_CHILDREN, SQUARED_ARCS_PER_CHILD = 80, 900, 15
COSTLY_ROWS = 25_000
SWEEPS_PER_CLIMB = 6
"""About how many the first climb makes for each node."""
LEAST_PATIENCE, LARGE_GRAPH_PATIENCE = 3, 15


class OrderGASettings(Settings):
    population: Annotated[int, Field(ge=1, le=1000)] = 8
    crossover: Annotated[float, Field(ge=0, le=1)] = 0.4
    lifetime: PositiveInt = 16
    annealing: NonNegativeInt = 30
    patience: PositiveInt | None = None
    tolerance: NonNegativeFloat = 0.01


class OrderGA(CooperativeSearch[OrderGASettings]):
    settings_type, findings_type = OrderGASettings, Findings
    # What this island has found since the shared state last changed.
    families: Families
    children: Children
    sweeps: Sweeps

    def __init__(
        self, problem: Problem, settings: OrderGASettings, rng: Rng, team: Team | None = None
    ) -> None:
        super().__init__(problem, settings, rng)
        self.team = team or Team(self.make_shared(problem, settings), 0, 1)
        self.shared: Shared = self.team.shared
        self.climber = Climber(problem, self.shared.working_lists, rng)
        self.large = problem.size > SMALL_GRAPH
        self.rounds_per_generation = REGION_ROUNDS if self.large else 1
        self.start_score = self.best.total
        self.team_seed = np.array(problem.seed % (1 << 63) if team else below(rng, 1 << 53))
        self.version = np.array(0)  # of the shared state, when this island last took it in
        self.last_gain = np.array([0, self.best.total])  # its round and score
        self.last_rise = self.last_gain.copy()  # the same, however small it was
        self._forget_findings()

    @staticmethod
    def make_shared(problem: Problem, settings: OrderGASettings) -> Shared:
        return Shared(problem, settings.population, settings.lifetime)

    @staticmethod
    def combine(findings: Sequence[Findings]) -> Findings:
        return combine(findings)

    def run_generation(self, halt: Flags) -> None:
        self._note_gain()
        self.shared.begin_turn(self.families)
        self._do_own_part(halt)
        self.families = added_since(self.climber.lists, self.shared.lists)
        self.sweeps = joined([self.sweeps, take_sweeps(self.problem.workspace(make_extensions))])
        if self.team.size == 1:
            self.shared.absorb(self.findings())
            self.catch_up()

    def emigrants(self, count: int) -> list[Candidate]:
        return self.shared.members.elite(self.best, count)

    def admit(self, immigrant: Candidate) -> None:
        """Take each region in which it is better. On a tie, stay with the team's network."""
        self.best = recombine(immigrant, self.best)

    def findings(self) -> Findings:
        return Findings(self.best.copy(), self.families, self.children, self.sweeps)

    def catch_up(self) -> None:
        if self.version != self.shared.version:
            self.version[...] = self.shared.version
            self._keep(self.shared.best)
            self._forget_findings()

    @property
    def round(self) -> int:
        return super().generation

    @property
    def generation(self) -> int:
        return -(-self.round // self.rounds_per_generation)

    @property
    def next_generation(self) -> int:
        return self.round // self.rounds_per_generation + 1

    @property
    def finished(self) -> bool:
        if self.settings.generations is not None:
            return self.round >= self.settings.generations * self.rounds_per_generation
        idle = self.round - int(self.last_gain[0])
        enumerated = self.round > ENUMERATION_ROUND + 2  # and, even with a lag, used the new sets
        return enumerated and idle >= self._patience() and not self._is_a_gain(self.best)

    def arrays(self) -> Mapping[str, Any]:
        return {
            "team_seed": self.team_seed,
            "version": self.version,
            "last_gain": self.last_gain,
            "last_rise": self.last_rise,
        }

    def save(self, prefix: str = "state") -> dict[str, NDArray[Any]]:
        parts = {"families": self.families._asdict(), "children": self.children._asdict()}
        if self.team.size == 1:
            parts["shared"] = self.shared.save()
        return super().save(prefix) | {name: each.copy() for name, each in leaves(prefix, parts)}

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "state") -> None:
        super().restore(saved, prefix)
        self.families = Families(**saved_under(f"{prefix}.families", saved))
        self.children = Children(**saved_under(f"{prefix}.children", saved))
        if self.team.size == 1:
            self.shared.restore(saved_under(f"{prefix}.shared", saved))

    def _do_own_part(self, halt: Flags) -> None:
        own_nodes = np.arange(self.team.rank, self.problem.size, self.team.size)
        if self.round == ENUMERATION_ROUND:
            enumerate_sets(self.climber.lists, self.problem, own_nodes, halt)
        if self.round == 0 and (self.large or self._must_divide_first_climb()):
            order = permutation(self._team_rng(), self.problem.size)
            self._keep(self.climber.fit_parents(order, own_nodes, halt))
        elif not self.large or self._regions_have_stalled():
            self._breed(halt)
        else:
            self._anneal_regions(halt)

    def _must_divide_first_climb(self) -> bool:
        """Islands that cannot afford one each would all spend their shares on the same nodes."""
        return self.team.size > 1 and self.budget.left < SWEEPS_PER_CLIMB * self.problem.size**2

    def _anneal_regions(self, halt: Flags) -> None:
        """The team's regions cover the best network at least about once."""
        (_, rank, islands), rng = self.team, self._team_rng()
        size = round(log_uniform(rng, *REGION_SIZES))
        each = max(round(self.problem.size / islands / size), FEWEST_REGIONS)
        for region in cover(self.shared.best.graph, size, each * islands, rng)[rank::islands]:
            if not halt[0]:
                self._keep(self._annealed(self.best, region, REGION_TEMPERATURES, halt))

    def _breed(self, halt: Flags) -> None:
        """Each member has a child, and each island makes at least one."""
        (_, rank, islands), size = self.team, self.settings.population
        for turn in range(-(-size // islands)):
            if not halt[0]:
                member = (self.round + turn * islands + rank) % size
                self._keep(child := self._child_of(member, self._team_rng(turn), halt))
                self.children = joined([self.children, child_of(member, child)])

    def _child_of(self, member: int, team_rng: Rng, halt: Flags) -> Candidate:
        """The islands choose the same operator, so that they take about the same time."""
        members, size = self.shared.members, self.settings.population
        parent = members[member]
        if members.expired(member):
            return self.climber.climb(self.climber.random_order(), halt)
        if size > 1 and uniform(team_rng) < self.settings.crossover:
            mate = members[(member + 1 + below(self.rng, size - 1)) % size]
            return self.climber.vary(parent, mate, halt)
        if uniform(team_rng) < MUTATION:
            return self.climber.vary(parent, None, halt)
        if uniform(team_rng) < REGION_ANNEALING:
            [region] = cover(parent.graph, round(log_uniform(team_rng, *REGION_SIZES)), 1, self.rng)
            return self._annealed(parent, region, REGION_TEMPERATURES, halt)
        return self._annealed(parent, np.arange(self.problem.size), GRAPH_TEMPERATURES, halt)

    def _annealed(
        self, start: Candidate, nodes: Ints, shares: tuple[float, float], halt: Flags
    ) -> Candidate:
        average_gain = (self.best.total - self.start_score) / self.problem.size
        hottest = log_uniform(self.rng, *shares) * average_gain
        return self.climber.anneal(start, nodes, hottest, self.settings.annealing, halt)

    def _keep(self, found: Candidate) -> None:
        """Ties go to the new network, so that the search drifts."""
        self.best = recombine(self.best, found)
        self.problem.note_gain(self.best.total)

    def _regions_have_stalled(self) -> bool:
        """Whether the rounds since the last rise have cost as much as the children would."""
        children = max(self.settings.population, self.team.size)
        covers = max(self.team.size * FEWEST_REGIONS * USUAL_REGION / self.problem.size, 1)
        rounds = max(round(children / covers), 1)
        return (self.round - int(self.last_rise[0])) % (rounds + 1) == rounds

    def _patience(self) -> float:
        """In rounds. More arcs make more local optima, and more rows make each try cost more."""
        if self.settings.patience:
            return self.settings.patience * self.rounds_per_generation
        if self.large:  # the gains of regions come ever more rarely
            rounds: float = max(int(self.last_gain[0]), LARGE_GRAPH_PATIENCE)
        else:
            arcs = int(np.count_nonzero(self.shared.best.graph != NONE))
            children = min(max(arcs**2 / SQUARED_ARCS_PER_CHILD, FEWEST_CHILDREN), MOST_CHILDREN)
            rounds = children / max(self.team.size, self.settings.population)
        return max(rounds * min(COSTLY_ROWS / self.problem.data.size, 1), LEAST_PATIENCE)

    def _is_a_gain(self, network: Candidate) -> bool:
        gain = in_nats(network.total - self.last_gain[1])
        return gain > self.settings.tolerance * self.problem.size

    def _note_gain(self) -> None:
        """Of the shared network, so that all islands take the same decisions."""
        best = self.shared.best
        if self._is_a_gain(best):
            self.last_gain[:] = self.round, best.total
        if best.total > self.last_rise[1] + SAME_SCORE:
            self.last_rise[:] = self.round, best.total

    def _forget_findings(self) -> None:
        graph, scores = self.best
        self.families = Families(np.arange(0), graph[:0], scores[:0])
        self.children = Children(np.arange(0), graph[None][:0], scores[None][:0])
        self.sweeps = take_sweeps(self.problem.workspace(make_extensions))

    def _team_rng(self, turn: int = 0) -> Rng:
        """The same on every island of the team, in this round."""
        return make_rng(np.random.SeedSequence([int(self.team_seed), self.round, turn]))
