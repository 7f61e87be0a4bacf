"""One member: a search on some of the rows, from start to end, in the process that it is in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distbn.run.ensemble.rules import FusionRules
from distbn.run.lineup import Entrant
from distbn.run.scoring import score_dag
from distbn.scoring.formulas import UNIT
from distbn.scoring.scorer import Scorer, make_scorer
from distbn.search.chance import make_rng
from distbn.search.problem import Problem
from ensemble.members import MemberResult
from ensemble.resampling import Rows


class CorrectedProblem(Problem):
    """A bootstrap sample, scored with the correction of Steck and Jaakkola (2003).

    Repeated rows raise the log-likelihood by about ½ for each parameter, which would buy arcs
    that the table itself does not support. So each parameter costs that much more.
    """

    @cached_property
    def scorer(self) -> Scorer:
        scorer = make_scorer(self.table, self.score, self.ess)
        cost = scorer.formula.per_parameter + UNIT // 2
        return scorer._replace(formula=scorer.formula._replace(per_parameter=cost))


@dataclass(frozen=True)
class BaseLearner:
    whole: Problem
    entrant: Entrant
    corrected: bool

    def __call__(self, rows: Rows, seed: int) -> MemberResult:
        whole, kind = self.whole, CorrectedProblem if self.corrected else Problem
        table = whole.data.take(rows)
        problem = kind(table, whole.score, seed, whole.knowledge, whole.max_parents, whole.ess)
        search = self.entrant.start(problem, make_rng(np.random.SeedSequence(seed, spawn_key=[0])))
        never = np.zeros(1, bool)
        while not search.finished:
            search.step(never)
        dag, rules = problem.dag_of(search.best.graph), FusionRules(whole, whole.max_parents)
        return MemberResult(
            graph=rules.classify(rules.numbered(dag.arcs)),
            score=score_dag(whole.data, dag, whole.score, whole.ess),
            generations=search.generation,
            evaluations=int(problem.scorer.evaluations[0]),
        )
