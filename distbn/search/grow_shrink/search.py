"""`order-ga` on a table with measurements: one climb, and then annealing of the network's regions.

Its islands divide the regions of each round, and put together what they gain.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.base import Settings, leaves, saved_under
from distbn.search.cooperation import CooperativeSearch, Team
from distbn.search.grow_shrink.climber import PASSES, REGION_SIZES, Climber, region_size
from distbn.search.orderings.recombination import recombine, recombine_all
from distbn.search.orderings.regions import cover
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, below, make_rng

USUAL_REGION = sum(REGION_SIZES) // 2
FEWEST_REGIONS, ARCS_PER_REGION = 64, 2
"""That are annealed in vain before the search counts as converged."""
COSTLY_ROWS = 5000


class GrowShrinkSettings(Settings):
    annealing: NonNegativeInt = PASSES
    patience: PositiveInt | None = None
    tolerance: NonNegativeFloat = 0.01


class Findings(NamedTuple):
    best: Candidate

    def arrays(self) -> dict[str, NDArray[Any]]:
        return dict(leaves("findings", self.best._asdict()))

    @classmethod
    def from_arrays(cls, saved: Mapping[str, NDArray[Any]]) -> "Findings":
        return cls(Candidate(**saved_under("findings", saved)))


class FirstClimb(NamedTuple):
    network: Candidate
    evaluations: int
    cut_short: bool  # by the budget


class Shared:
    """The team's best network."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self.best = problem, problem.required_network
        self._first: FirstClimb | None = None

    def first_climb(self, rng: Rng, islands: int, halt: Flags) -> FirstClimb:
        """It is the same on every island, so a process makes it once, and charges none of them."""
        if self._first:
            return self._first
        budget, before = self._problem.budget, self._problem.budget.spent
        with budget.limited(islands * budget.left, halt):  # all have as much left
            network = Climber(self._problem, rng).first_network(halt)
            found = FirstClimb(network, budget.spent - before, budget.exhausted)
        budget.charge(-found.evaluations)
        self._first = None if halt[0] else found
        return found

    def absorb(self, findings: Findings | None) -> None:
        if findings is not None:
            self.best = recombine(self.best, findings.best)

    def save(self) -> dict[str, NDArray[Any]]:
        return self.best.copy()._asdict()

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self.best = Candidate(**saved).copy()


class GrowShrinkSearch(CooperativeSearch[GrowShrinkSettings]):
    settings_type, findings_type = GrowShrinkSettings, Findings

    def __init__(
        self, problem: Problem, settings: GrowShrinkSettings, rng: Rng, team: Team | None = None
    ) -> None:
        super().__init__(problem, settings, rng)
        self.team = team or Team(self.make_shared(problem, settings), 0, 1)
        self.climber = Climber(problem, rng)
        self.team_seed = np.array(problem.seed % (1 << 63) if team else below(rng, 1 << 53))
        self.last_gain = np.array([0, self.best.total])  # its round and score
        self._regions_each = max(round(problem.size / self.team.size / USUAL_REGION), 1)

    @staticmethod
    def make_shared(problem: Problem, settings: GrowShrinkSettings) -> Shared:
        return Shared(problem)

    @staticmethod
    def combine(findings: Sequence[Findings]) -> Findings:
        return Findings(recombine_all([each.best for each in findings]))

    def run_generation(self, halt: Flags) -> None:
        if self._is_a_gain(self._common_best):
            self.last_gain[:] = self.generation, self._common_best.total
        if self.generation == 0:
            self._begin(halt)
        else:
            self._anneal_regions(halt)

    def admit(self, immigrant: Candidate) -> None:
        """Take each region in which it is better. On a tie, stay with the team's network."""
        self.best = recombine(immigrant, self.best)

    def findings(self) -> Findings:
        return Findings(self.best.copy())

    def catch_up(self) -> None:
        self.best = recombine(self.best, self.team.shared.best)

    @property
    def finished(self) -> bool:
        if self.settings.generations is not None:
            return super().finished
        idle = self.generation - int(self.last_gain[0])
        return idle >= self._patience() and not self._is_a_gain(self.best)

    def arrays(self) -> Mapping[str, Any]:
        return {"team_seed": self.team_seed, "last_gain": self.last_gain}

    @property
    def _common_best(self) -> Candidate:
        """The same on every island of the team, so that all take the same decisions."""
        return self.team.shared.best if self.team.size > 1 else self.best

    def _begin(self, halt: Flags) -> None:
        """A network that was handed in, as in a round of EM, is climbed from as well."""
        (shared, rank, islands), given = self.team, self.best.copy() if self.has_gained else None
        first = shared.first_climb(self._team_rng(), islands, halt)
        if first.cut_short:
            self.budget.use_up()
        else:
            self.budget.charge((first.evaluations + rank) // islands)
        self._keep(first.network)
        if given and rank == 0:
            self._keep(self.climber.improve(given, halt))

    def _anneal_regions(self, halt: Flags) -> None:
        """The team's regions cover the network at least about once."""
        (_, rank, islands), rng = self.team, self._team_rng()
        regions = cover(self.best.graph, region_size(rng), self._regions_each * islands, rng)
        for region in regions[rank::islands]:
            if not halt[0]:
                self._keep(self.climber.anneal(self.best, region, self.settings.annealing, halt))

    def _keep(self, found: Candidate) -> None:
        """A tie leaves the network as it is, so that the islands' gains fit together."""
        together = recombine(found, self.best)
        if together.total > self.best.total + SAME_SCORE:
            self.best = together
            self.problem.note_gain(together.total)

    def _patience(self) -> float:
        """In rounds. More arcs make more local optima, and late gains promise later ones."""
        if self.settings.patience:
            return self.settings.patience
        arcs = np.count_nonzero(self._common_best.graph != NONE)
        regions = max(FEWEST_REGIONS, self.problem.size, arcs / ARCS_PER_REGION)
        if len(self.problem.table.numbers) < self.problem.size:  # a mixed table's rows are read
            regions *= min(COSTLY_ROWS / self.problem.data.rows, 1)
        return max(regions / (self._regions_each * self.team.size), int(self.last_gain[0]), 2)

    def _is_a_gain(self, network: Candidate) -> bool:
        gain = in_nats(network.total - self.last_gain[1])
        return gain > self.settings.tolerance * self.problem.size

    def _team_rng(self) -> Rng:
        """The same on every island of the team, in this round."""
        return make_rng(np.random.SeedSequence([int(self.team_seed), self.generation]))
