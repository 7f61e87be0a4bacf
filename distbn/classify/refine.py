"""`mopso-bn+refine`: the swarm with a good start, local moves, and a guard."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from distbn.classify.baselines import baseline
from distbn.classify.judging import weigh
from distbn.classify.mopso_bn import Mopso, MopsoSettings
from distbn.classify.moves import explore
from distbn.classify.problem import Classification
from distbn.classify.registry import BASELINES
from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags
from distbn.scoring.formulas import UNIT
from distbn.search.chance import Rng
from distbn.search.order_ga import OrderGA, OrderGASettings

MDL_PATIENCE = 8


class RefinedSettings(MopsoSettings):
    generations: PositiveInt = 50
    population: PositiveInt = 25
    moves: NonNegativeInt = 225
    guard: bool = True
    toll: NonNegativeFloat = 1.0
    mode: int = 0

    @property
    def evaluations(self) -> int:
        return self.generations * (self.population + self.moves)


class RefinedMopso(Mopso[RefinedSettings]):
    settings_type = RefinedSettings

    def __init__(self, problem: Classification, settings: RefinedSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        aim = self.judge.aim._replace(guarded=settings.guard, toll=round(settings.toll * UNIT))
        self.judge = self.judge._replace(aim=aim, mode=settings.mode)

    def breed(self, halt: Flags) -> None:
        if self.generation == 0:
            for name in BASELINES:
                weigh(self.judge, baseline(name, self.problem, halt))
            weigh(self.judge, self._least_mdl(halt))
        super().breed(halt)
        explore(self.judge, self.judge.ledger.guides, self.settings.moves, self.rng, halt)

    def _least_mdl(self, halt: Flags) -> ParentSets:
        search = OrderGA(self.problem, OrderGASettings(patience=MDL_PATIENCE), self.rng)
        while not (search.finished or halt[0]):
            search.step(halt)
        return search.best.graph
