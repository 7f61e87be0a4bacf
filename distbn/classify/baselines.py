"""The classifiers to beat: naive Bayes, TAN and hill climbing. They obey the knowledge too."""

import numpy as np

from distbn.classify.base import FrontSearch, FrontSettings
from distbn.classify.evaluation import evaluate_graph
from distbn.classify.problem import Classification
from distbn.graph.parent_sets import ParentSets
from distbn.jit import FlagMatrix, Flags
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.independence import independence_test
from distbn.search.matrices.evaluation import make_repair, repair_graph
from distbn.search.matrices.graphs import as_matrix, as_parent_sets
from distbn.search.rng import Rng, make_rng
from distbn.search.tabu import Tabu, TabuSettings


def naive_bayes(problem: Classification, _halt: Flags) -> ParentSets:
    return _with_class_as_parent(problem, np.zeros((problem.size, problem.size), bool))


def tan(problem: Classification, halt: Flags) -> ParentSets:
    """Friedman, Geiger and Goldszmidt (1997): naive Bayes, and among the other variables the tree
    of most mutual information given the class. Knowledge can split it into a forest.
    """
    nodes, target, test = problem.size, problem.class_node, independence_test(problem.indexed)
    outside, tree = np.arange(nodes) != target, np.zeros((nodes, nodes), bool)
    link, parent = np.full(nodes, IMPOSSIBLE), np.zeros(nodes, int)
    required = as_matrix(problem.rules.required) & outside
    free = ~required.any(axis=1)  # the others have their parent in the tree already
    prior = np.zeros((nodes, nodes), np.int64)
    for child in range(nodes):
        problem.add_prior(child, prior[child])
    # Prim's algorithm, from a root that may point at many, which matters under tiers.
    roots = np.lexsort((-problem.rules.optional.sum(axis=0), ~free))
    while outside.any() and not halt[0]:
        waiting = roots[outside[roots]]
        node = waiting[link[waiting].argmax()]
        tree[node, parent[node]], outside[node] = link[node] != IMPOSSIBLE, False
        gains = test.gains(node, outside & free & problem.rules.optional[:, node], given=(target,))
        gains += np.where(gains == IMPOSSIBLE, 0, prior[:, node])
        gains[required[:, node]] = -IMPOSSIBLE
        parent[gains > link], link = node, np.maximum(link, gains)
    return _with_class_as_parent(problem, tree)


def hill_climbing(problem: Classification, halt: Flags) -> ParentSets:
    """On MDL alone, from no arcs."""
    climber = Tabu(problem, TabuSettings(tenure=0, patience=0), _rng(problem))
    climber.step(halt)
    return climber.best.graph


def baseline(name: str, problem: Classification, halt: Flags) -> ParentSets:
    """Built once in a process. If `halt` cuts that short, it still obeys the rules."""
    built = problem.workspace(_make_cache)
    if name in built:
        return built[name].copy()
    graph = {"naive-bayes": naive_bayes, "tan": tan, "hc": hill_climbing}[name](problem, halt)
    if not halt[0]:
        built[name] = graph.copy()
    return graph


def _make_cache(_nodes: int) -> dict[str, ParentSets]:
    return {}


def _with_class_as_parent(problem: Classification, arcs: FlagMatrix) -> ParentSets:
    """Where a variable has room for only some of its parents, the class comes first."""
    repair = make_repair(problem, "random-arc")
    arcs[:, problem.class_node] = repair.weights[:, problem.class_node] = True
    repair_graph(arcs, repair, _rng(problem))
    return as_parent_sets(arcs)


def _rng(problem: Classification) -> Rng:
    """A baseline is the same network on every island and in the report."""
    return make_rng(np.random.SeedSequence(problem.seed))


class Baseline(FrontSearch[FrontSettings]):
    """A baseline as a search, whose front has one member."""

    settings_type = FrontSettings
    name: str

    def run_generation(self, halt: Flags) -> None:
        evaluate_graph(self.evaluator, baseline(self.name, self.problem, halt))


class NaiveBayes(Baseline):
    name = "naive-bayes"


class Tan(Baseline):
    name = "tan"


class HillClimbing(Baseline):
    name = "hc"
