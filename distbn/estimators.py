"""`StructureLearner`: `learn` by the conventions of scikit-learn and of pgmpy's learners."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from distbn.api import learn
from distbn.data.evidence import UNOBSERVED, read_evidence
from distbn.data.labels import label_of
from distbn.data.options import Names
from distbn.data.read import read_table
from distbn.errors import InputError, unknown
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.graph.knowledge import Knowledge, KnowledgeSource
from distbn.model.arcs import one_way_arcs
from distbn.model.network import model_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pgmpy.base import DAG, PDAG
    from pgmpy.causal_discovery import ExpertKnowledge

_PGMPY_SCORES = {"bic-d": "bic", "aic-d": "aic"}
_RETURN_TYPES = ("dag", "pdag", "cpdag")
_READING = ("na", "missing", "categorical", "continuous", "bins", "binning")


class StructureLearner(BaseEstimator):
    """Learns a discrete Bayesian network from the columns of `X`.

    The parameters are the keywords of `learn`, and three of pgmpy's: `scoring_method` for
    `score`, `expert_knowledge` in place of `knowledge`, and `return_type`, "dag" or "pdag".
    `X` may hold labels, numbers and missing values. An array's columns are called x0, x1...

    After `fit`, `causal_graph_` is a pgmpy graph and `adjacency_matrix_` has a row for each
    parent. Both hold all of `variables_`, the columns of `X`; one that was set aside has no
    arcs. `network_` is the fitted network, and `result_` the whole run.
    """

    def __init__(
        self,
        algorithm: str | Sequence[str] = "order-ga",
        *,
        scoring_method: str | None = None,
        ess: float = 1.0,
        knowledge: KnowledgeSource = None,
        expert_knowledge: ExpertKnowledge | None = None,
        return_type: str = "dag",
        max_parents: int | None = None,
        generations: int | None = None,
        time_limit: float | None = None,
        islands: int | None = None,
        topology: str = "ring",
        migrate_every: int | None = None,
        migrants: int = 1,
        set: Mapping[str, Any] | None = None,
        seed: int = 0,
        workers: int | None = None,
        address: str | None = None,
        na: Names | None = None,
        missing: str | None = None,
        categorical: Names | None = None,
        continuous: Names | None = None,
        bins: int | None = None,
        binning: str | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.scoring_method = scoring_method
        self.ess = ess
        self.knowledge = knowledge
        self.expert_knowledge = expert_knowledge
        self.return_type = return_type
        self.max_parents = max_parents
        self.generations = generations
        self.time_limit = time_limit
        self.islands = islands
        self.topology = topology
        self.migrate_every = migrate_every
        self.migrants = migrants
        self.set = set
        self.seed = seed
        self.workers = workers
        self.address = address
        self.na = na
        self.missing = missing
        self.categorical = categorical
        self.continuous = continuous
        self.bins = bins
        self.binning = binning

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from a DataFrame or an array. `y` is ignored."""
        options = self.get_params(deep=False)
        return_type = str(options.pop("return_type")).lower()
        if return_type not in _RETURN_TYPES:
            raise unknown("return_type", self.return_type, _RETURN_TYPES)
        options["score"] = _score_name(options.pop("scoring_method"))
        frame = self._frame(X, reset=True)
        # Nobody puts identifiers or dates in an array.
        keep = None if isinstance(X, pd.DataFrame) else list(frame.columns)
        reading = read_table(frame, columns=keep, **{name: options.pop(name) for name in _READING})
        columns = {label_of(column): column for column in frame.columns}
        del options["expert_knowledge"]
        options["knowledge"] = self._knowledge(reading.table.names, columns)
        self.result_ = learn(reading, **options)
        self.network_ = self.result_.network
        self.variables_ = list(frame.columns)
        known = None if return_type == "dag" else Knowledge(**self.result_.settings["knowledge"])
        self.causal_graph_ = _pgmpy_graph(model_of(self.network_).dag, columns, known)
        self.adjacency_matrix_ = pd.DataFrame(0, frame.columns, frame.columns)
        for parent, child in self.causal_graph_.edges:
            self.adjacency_matrix_.at[parent, child] = 1
        return self

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log-likelihood of a row. Rows with a value that `fit` never saw are left out."""
        check_is_fitted(self)
        model = model_of(self.network_)
        frame, variables = self._frame(X, reset=False), list(model.variables.values())
        codes = read_evidence(frame, variables, missing_as_state=True, na=self.na)
        whole = (codes != UNOBSERVED).all(axis=0)
        if not whole.any():
            raise InputError("Every row has a value that `fit` never saw, so none can be scored.")
        states = dict(zip(model.variables, codes[:, whole], strict=True))
        return sum(
            float(np.log(table[tuple(states[each] for each in model.family(name))]).mean())
            for name, table in model.tables.items()
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):  # as an array, its columns would lose their types
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            checks = {"dtype": None, "ensure_all_finite": False, "ensure_min_features": 1 + reset}
            frame = pd.DataFrame(validate_data(self, X, reset=reset, **checks)).add_prefix("x")
        return frame if reset else frame.set_axis(self.variables_, axis=1)

    def _knowledge(self, names: Sequence[str], columns: Collection[str]) -> KnowledgeSource:
        if self.knowledge is not None and self.expert_knowledge is not None:
            raise InputError("Give `knowledge` or `expert_knowledge`, not both.")
        given = self.knowledge if self.expert_knowledge is None else self.expert_knowledge
        return _from_pgmpy(given, names, columns) if hasattr(given, "search_space") else given


def _score_name(method: object) -> str | None:
    if not isinstance(method, str | None):
        raise InputError(f"scoring_method must be a name, such as 'bdeu', not {method!r}.")
    return method and _PGMPY_SCORES.get(method.lower(), method)


def _from_pgmpy(
    expert: ExpertKnowledge, names: Sequence[str], columns: Collection[str]
) -> dict[str, Any]:
    """`names` are the variables. What bars arcs at the other `columns` holds already."""
    required, forbidden, allowed = (
        {(label_of(parent), label_of(child)) for parent, child in edges}
        for edges in (expert.required_edges, expert.forbidden_edges, expert.search_space)
    )
    if strangers := {name for arc in allowed for name in arc}.difference(columns):
        raise unknown("variable in the search space:", min(strangers), columns)
    if allowed:
        forbidden |= set(permutations(names, 2)) - allowed - required
    aside = set(columns) - set(names)
    tiers = [sorted(set(map(label_of, tier)) - aside) for tier in expert.temporal_order]
    return {
        "required": sorted(required),
        "forbidden": sorted(arc for arc in forbidden if aside.isdisjoint(arc)),
        "tiers": [tier for tier in tiers if tier],
    }


def _pgmpy_graph(dag: Dag, columns: Mapping[str, Hashable], known: Knowledge | None) -> DAG | PDAG:
    """The DAG or, given what was `known`, the class of equivalent DAGs that obey it."""
    from pgmpy.base import DAG, PDAG

    edges = {arc: (columns[arc[0]], columns[arc[1]]) for arc in dag.arcs}
    if known is None:
        graph = DAG(list(edges.values()))
    else:
        reversible = reversible_arcs(dag, one_way_arcs(dag, known))
        undirected = [edges.pop(arc) for arc in sorted(reversible)]
        graph = PDAG(list(edges.values()), undirected)
    graph.add_nodes_from(columns.values())
    return graph
