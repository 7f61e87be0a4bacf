"""The search problem: a table, a score, and the arcs that a network must or may have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from distbn.data.table import BLANK, Table
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import NONE, WIDTH, ParentSet, ParentSets, as_row, no_parents, size_of
from distbn.jit import FlagMatrix, Flags, Ints, inline_kernel
from distbn.limits import MAX_PARENTS
from distbn.plugins import Plugin
from distbn.registry import ScoreSpec
from distbn.scoring.budget import Budget
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.graphs import relevant_names, varied
from distbn.scoring.prior import Prior, add_arc_terms, make_prior, with_prior
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import Scorer, known_scores, make_scorer, score_extensions, score_graph
from distbn.scoring.soundness import (
    check_family,
    check_strict,
    most_parents,
    warn_of_few_rows,
    warn_of_numbers,
)
from distbn.search.curve import current_curve

Workspace = TypeVar("Workspace")


class Rules(NamedTuple):
    """A node's parents are its `required` ones and any that are `optional`, up to the limit."""

    required: ParentSets
    optional: FlagMatrix  # [child, parent]
    max_parents: int
    choices: Ints  # how many optional parents each node has


def make_rules(required: ParentSets, optional: FlagMatrix, max_parents: int) -> Rules:
    return Rules(required, optional, max_parents, optional.sum(axis=1, dtype=np.int64))


@inline_kernel
def choices_left(rules: Rules, node: int, parents: ParentSet) -> int:
    """How many optional parents are not among `parents`."""
    left = rules.choices[node]
    for slot in range(size_of(parents)):
        left -= rules.optional[node, parents[slot]]
    return left


class Candidate(NamedTuple):
    """A DAG with its local scores. This is what migrates, whatever the algorithm."""

    graph: ParentSets
    scores: Ints

    @property
    def total(self) -> int:
        return int(self.scores.sum())

    def copy(self) -> "Candidate":
        return Candidate(self.graph.copy(), self.scores.copy())


@dataclass(frozen=True, eq=False)
class Problem:
    """Only its fields are pickled. Each process builds the caches, which its islands share."""

    data: Table
    score: ScoreSpec
    seed: int
    knowledge: Knowledge = field(default_factory=Knowledge)
    max_parents: int = MAX_PARENTS

    def __post_init__(self) -> None:
        object.__setattr__(self, "score", self.score.suited_to(self.data))

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def check(self) -> None:
        if self.max_parents > (most := most_parents(self.data)):
            raise InputError(
                f"--max-parents should be less than or equal to {most}, not {self.max_parents}."
            )
        if self.data.numbers:
            self._check_measurements()
        if isinstance(self.score.home, Plugin):
            self._check_plugin()

    def _check_measurements(self) -> None:
        table, required = self.data, self.knowledge.required
        check_strict(table, required, self.score)
        variables = dict(zip(table.names, table.variables, strict=True))
        for child, parents in Dag(table.names, required).parents.items():
            check_family([variables[name] for name in (*parents, child)])
        warn_of_few_rows(table, self.score)
        if not table.has_blanks:
            warn_of_numbers(table, self.score)

    def _check_plugin(self) -> None:
        """Refuse a score that would ignore weights or interventions, by trying a family."""
        table = self.table
        if table.has_blanks:  # it will be filled, and then have weights
            filled = np.where(table.codes == BLANK, np.uint8(0), table.codes)
            table = replace(table, codes=filled, counts=table.row_counts)
        if table.weighted or table.intervened is not None:
            self.score.create(IndexedTable(table, fold=False)).fixed_point_score(0, as_row([1]))

    @cached_property
    def table(self) -> Table:
        """The columns to search over, shuffled: no tie can then depend on a column's place."""
        names = relevant_names(self.data, self.knowledge.required)
        order = np.random.default_rng(self.seed).permutation(len(names))
        return self.data.select([names[place] for place in order])

    @property
    def size(self) -> int:
        return len(self.table.variables)

    @property
    def width(self) -> int:
        """Of a row of parents."""
        return max(min(self.max_parents + 1, self.size), WIDTH)

    def allowed(self, names: Sequence[str]) -> FlagMatrix:
        """At [child, parent], the arcs that the knowledge and the kind of model permit."""
        allowed = self.knowledge.allowed(names)
        if self.score.strict:
            measured = np.array([name in self.data.numbers for name in names])
            allowed[np.ix_(~measured, measured)] = False
        return allowed

    @cached_property
    def rules(self) -> Rules:
        optional, constant = self.allowed(self.table.names), ~varied(self.table)
        optional[constant] = optional[:, constant] = False
        if self.table.intervened is not None:  # no row tells of the causes of what was always set
            optional[self.table.intervened.all(axis=1)] = False
        required = self.graph_of(Dag(self.table.names, self.knowledge.required))
        children, slots = np.nonzero(required != NONE)
        parents = required[children, slots]
        optional[children, parents] = optional[parents, children] = False
        return make_rules(required, optional, self.max_parents)

    @cached_property
    def scorer(self) -> Scorer:
        backend = self.score.create(self.indexed).make_backend()
        return make_scorer(with_prior(backend, self._prior), self.size, self.width)

    @cached_property
    def budget(self) -> Budget:
        return Budget(self.scorer.evaluations, self.size)

    @cached_property
    def _prior(self) -> Prior:
        return make_prior(self.knowledge, self.table.names, most_parents(self.data))

    @property
    def symmetric(self) -> bool:
        """Whether two variables tell as much about each other, and neither way is more probable."""
        mixed = 0 < len(self.table.numbers) < self.size
        return self.table.intervened is None and not (self.knowledge.beliefs or mixed)

    def add_prior(self, node: int, gains: Ints) -> None:
        """To what `node` gains from each parent in a test of independence, which has no prior."""
        add_arc_terms(self._prior, node, 0, gains)

    def believed_arcs(self) -> FlagMatrix:
        """At [child, parent], the optional arcs that a belief makes more probable than no arc."""
        prior, arcs = self._prior, np.zeros_like(self.rules.optional)
        children = np.repeat(np.arange(self.size), np.diff(prior.starts))
        arcs[children, prior.parents] = prior.per_arc + prior.extras > 0
        return arcs & self.rules.optional

    @cached_property
    def indexed(self) -> IndexedTable:
        """For the score, and for tests of independence."""
        return IndexedTable(self.table)

    @cached_property
    def _workspaces(self) -> dict[object, Any]:
        return {}

    def workspace(self, make: Callable[..., Workspace], *more: Any) -> Workspace:
        """Scratch arrays or a pure cache for this many nodes, made once for all islands."""
        if make not in self._workspaces:
            self._workspaces[make] = make(self.size, *more)
        return self._workspaces[make]

    def candidate(self, graph: ParentSets) -> Candidate:
        """At one evaluation a node. If the budget refuses that, all its scores are IMPOSSIBLE."""
        candidate = Candidate(graph.copy(), np.zeros(self.size, np.int64))
        score_graph(self.scorer, *candidate)
        return candidate

    def recall(self, graph: ParentSets) -> Candidate:
        """A network of families that the search has paid for before. It costs no evaluations."""
        candidate = Candidate(graph.copy(), np.zeros(self.size, np.int64))
        known_scores(self.scorer, *candidate)
        return candidate

    @property
    def required_network(self) -> Candidate:
        """Where every search begins. A run pays for it once, however many islands it has."""
        return self.recall(self.rules.required)

    def note_gain(self, total: int) -> None:
        """Tell a curve, if one is being recorded, that the search has a network with this score."""
        if curve := current_curve():
            curve.note(self.budget.spent, total)

    def note_scores(self, scores: Ints) -> None:
        """As `note_gain`, for inner loops: the sum is taken only if a curve wants it."""
        if current_curve():
            self.note_gain(int(scores.sum()))

    def extension_scores(self, node: int, parents: ParentSet, candidates: Flags) -> Ints:
        """The node's score with each of `candidates` as a further parent, or IMPOSSIBLE."""
        scores = np.full(self.size, IMPOSSIBLE)
        if size_of(parents) < self.rules.max_parents:
            score_extensions(self.scorer, node, parents, candidates, IMPOSSIBLE, scores)
        return scores

    def graph_of(self, dag: Dag) -> ParentSets:
        index = {name: node for node, name in enumerate(self.table.names)}
        graph = no_parents(self.size, width=self.width)
        for name, node in index.items():
            parents = sorted(index[parent] for parent in dag.parents[name])
            graph[node, : len(parents)] = parents
        return graph

    def dag_of(self, graph: ParentSets) -> Dag:
        names = self.table.names
        children, slots = np.nonzero(graph != NONE)
        arcs = zip(graph[children, slots], children, strict=True)
        return Dag(self.data.names, [(names[parent], names[child]) for parent, child in arcs])
