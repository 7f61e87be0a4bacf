"""`learn` and `learn_pareto` by the conventions of scikit-learn and of pgmpy's learners."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from inspect import Parameter, Signature
from operator import itemgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from distbn.api import learn, learn_pareto
from distbn.data.choices import Kind
from distbn.data.codebook import choices_in
from distbn.data.column import default_name
from distbn.data.evidence import read_evidence, read_held_out, read_weights
from distbn.data.labels import MISSING, label_of
from distbn.data.options import ColumnOptions, ReadOptions, RowOptions, named
from distbn.data.read import read_table
from distbn.data.table import Table
from distbn.data.variables.matching import UNOBSERVED
from distbn.declaration import Options
from distbn.em.measures import mean_log_likelihood
from distbn.errors import InputError, unknown
from distbn.graph.knowledge import Knowledge, KnowledgeSource
from distbn.model.causal_graph import from_expert, to_pgmpy_graph
from distbn.model.inference import posterior
from distbn.model.network import model_of
from distbn.run.options import LearnOptions
from distbn.run.pareto_options import ParetoOptions

_ANY_CELLS: dict[str, Any] = {"dtype": None, "ensure_all_finite": False}
_PGMPY_SCORES = {"bic-d": "bic", "aic-d": "aic"}
_PGMPY_GAUSSIAN_SCORES = {"bic-g": "bic", "aic-g": "aic", "bic-cg": "bic", "aic-cg": "aic"}
_RETURN_TYPES = ("dag", "pdag", "cpdag")
_READING = ("na", "codebook", *RowOptions.model_fields)
_READING += tuple(n for n in ColumnOptions.model_fields if n not in ("columns", "drop", "target"))
_NOT_PARAMETERS = {"out", "resume", "progress", "exhaustive"}
_NOT_PARAMETERS |= ReadOptions.model_fields.keys() - _READING


def _constructor(options: type[Options], **own: Parameter) -> Callable[..., None]:
    """An `__init__` that only stores each option, as scikit-learn requires. `own` override some."""
    by_name = {
        each.name: each.replace(default=None) if each.name in _READING else each
        for each in options.parameters()
        if each.name not in _NOT_PARAMETERS
    } | own
    algorithm = by_name.pop("algorithm").replace(kind=Parameter.POSITIONAL_OR_KEYWORD)
    signature = Signature([Parameter("self", algorithm.kind), algorithm, *by_name.values()])

    def __init__(*arguments: Any, **keywords: Any) -> None:
        given = signature.bind(*arguments, **keywords)
        given.apply_defaults()
        vars(given.arguments.pop("self")).update(given.arguments)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def _keyword(name: str, annotation: object, default: object = None) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


class StructureLearner(BaseEstimator):
    """Learns a Bayesian network from the columns of `X`.

    The parameters are the keywords of `learn`, and three of pgmpy's: `scoring_method` for
    `score`, `expert_knowledge` in place of `knowledge`, and `return_type`, "dag" or "pdag".
    `X` may hold labels, numbers and missing values. An array's columns are called x0, x1...
    `counts`, `survey_weights` and `interventions` name columns of `X` that are no variables.

    After `fit`, `causal_graph_` is a pgmpy graph and `adjacency_matrix_` has a row for each
    parent. Both hold all of `variables_`, the other columns of `X`; one that was set aside has
    no arcs. `network_` is the fitted network, and `result_` the whole run.
    """

    __init__ = _constructor(
        LearnOptions,
        score=_keyword("scoring_method", str | type | None),
        expert_knowledge=_keyword("expert_knowledge", "ExpertKnowledge | None"),
        return_type=_keyword("return_type", str, "dag"),
    )

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from a DataFrame or an array. `y` is ignored."""
        options = self.get_params(deep=False)
        return_type = str(options.pop("return_type")).lower()
        if return_type not in _RETURN_TYPES:
            raise unknown("return_type", self.return_type, _RETURN_TYPES)
        options |= _scoring(options.pop("scoring_method"), options["numeric"])
        frame = self._frame(X, reset=True)
        self._reading = _reading_of(self)
        keep = None if isinstance(X, pd.DataFrame) else _array_columns(frame, self._reading)
        reading = read_table(frame, columns=keep, **{name: options.pop(name) for name in _READING})
        names = [label_of(each) or default_name(place) for place, each in enumerate(frame.columns)]
        self._columns, self._roles = frame.columns, _role_places(self, names)
        places = [place for place in range(len(names)) if place not in self._roles.values()]
        columns = _with_answers({names[at]: frame.columns[at] for at in places}, reading.table)
        variables = frame.columns[places]
        if list(columns.values()) != list(variables):
            variables = pd.Index(columns.values())
        del options["expert_knowledge"]
        options["knowledge"] = self._knowledge(reading.table.names, columns)
        self.result_ = learn(reading, **options)
        self.network_ = self.result_.network
        self.variables_ = list(variables)
        known = None if return_type == "dag" else Knowledge(**self.result_.settings["knowledge"])
        dag, targets = model_of(self.network_).dag, reading.table.intervention_targets()
        self.causal_graph_ = to_pgmpy_graph(dag, columns, known, targets)
        self.adjacency_matrix_ = pd.DataFrame(0, variables, variables)
        for parent, child in self.causal_graph_.edges:
            self.adjacency_matrix_.at[parent, child] = 1
        return self

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log-likelihood of a row. Rows with a value that `fit` never saw are left out."""
        check_is_fitted(self)
        model = model_of(self.network_)
        frame = self._frame(_with_role_columns(self, X), reset=False)
        table = read_held_out(frame, list(model.variables.values()), self._reading)
        return mean_log_likelihood(model, table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):  # as an array, its columns would lose their types
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            checks = _ANY_CELLS | {"ensure_min_features": 1 + reset}
            frame = pd.DataFrame(validate_data(self, X, reset=reset, **checks)).add_prefix("x")
        return frame if reset else frame.set_axis(self._columns, axis=1)

    def _knowledge(self, names: Sequence[str], columns: Collection[str]) -> KnowledgeSource:
        if self.knowledge is not None and self.expert_knowledge is not None:
            raise InputError("Give `knowledge` or `expert_knowledge`, not both.")
        given = self.knowledge if self.expert_knowledge is None else self.expert_knowledge
        return from_expert(given, names, columns) if hasattr(given, "search_space") else given


class ParetoClassifier(ClassifierMixin, BaseEstimator):
    """A Bayesian network classifier, picked from the front of MDL against error.

    The parameters are the keywords of `learn_pareto`; `algorithm` may also be "naive-bayes",
    "tan" or "hc". `X` may hold labels, numbers and missing values. Its columns keep their names,
    or are called x0, x1... The class takes the name of `y`, or is called "class".
    `counts`, `survey_weights` and `interventions` name columns of `X` that only `fit` needs.

    After `fit`, `network_` is the picked network and `result_` the whole run, with its front.
    """

    __init__ = _constructor(ParetoOptions)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Bin the columns, search for the front and pick a member, all on these rows alone."""
        cells, classes = validate_data(self, X, _without_blanks(y), **_ANY_CELLS)
        check_classification_targets(classes)
        self.classes_, codes = np.unique(classes, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and a classifier needs at least two.")
        frame, options = self._frame(X, cells), self.get_params()
        reading = self._reading = _reading_of(self)
        names = list(frame.columns)
        self.target_ = _free_name(label_of(getattr(y, "name", None)) or "class", frame.columns)
        self._labels = _class_labels(self.classes_, reading.na)
        frame[self.target_] = np.array(self._labels, object)[codes]
        if reading.categorical != ("all",):
            options["categorical"] = [*named(reading.categorical, frame.columns), self.target_]
        if not isinstance(X, pd.DataFrame):
            options["columns"] = _array_columns(frame, reading)
        self.result_ = learn_pareto(frame, self.target_, **options)
        self.network_, self._roles = self.result_.network, _role_places(self, names)
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A column for each of `classes_`. Values that `fit` never saw count as unobserved."""
        check_is_fitted(self)
        frame, model = self._later_frame(X), model_of(self.network_)
        features = dict(model.variables)
        target = features.pop(self.target_)
        reading = {"na": self.na, "missing": self.missing, "codebook": self._reading.codebook}
        rows = read_evidence(frame, list(features.values()), missing_as_state=True, **reading)
        evidence = {**dict(zip(features, rows.codes, strict=True)), **rows.numbers}
        evidence[self.target_] = np.full(len(frame), UNOBSERVED, np.int16)
        answers = posterior(model, [self.target_], evidence)
        probabilities = np.zeros((len(frame), len(self.classes_)))
        for place, label in enumerate(self._labels):
            if (state := target.code(label)) is not None:  # missing="drop" can lose a class
                probabilities[:, place] = answers[:, state]
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row. A tie goes to the first."""
        likeliest = self.predict_proba(X).round(12).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. Unless `sample_weight` is given, the counts and weights in `X` hold."""
        check_is_fitted(self)
        if sample_weight is None and self._roles.keys() - {"interventions"}:
            # Interventions may name the class, which X lacks.
            settings = self._reading.model_copy(update={"interventions": None})
            sample_weight = read_weights(self._later_frame(X), settings)
        return float(super().score(X, y, sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _later_frame(self, X: ArrayLike) -> pd.DataFrame:
        X = _with_role_columns(self, X)
        return self._frame(X, validate_data(self, X, reset=False, **_ANY_CELLS))

    def _frame(self, X: ArrayLike, cells: NDArray[Any]) -> pd.DataFrame:
        """A DataFrame keeps its columns' types, which `cells` has lost."""
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(cells)
        return frame.set_axis(list(map(label_of, names)), axis=1).copy()


def _reading_of(estimator: BaseEstimator) -> ReadOptions:
    names = ("na", "codebook", "categorical", *RowOptions.model_fields)
    return ReadOptions.check({name: getattr(estimator, name) for name in names})


def _array_columns(frame: pd.DataFrame, reading: ReadOptions) -> list[str]:
    """Nobody puts identifiers or dates in an array, so only a codebook sets a column aside."""
    book = choices_in(reading.codebook) if reading.codebook else {}
    unused = [name for name in book if book[name].kind in (Kind.SET_ASIDE, Kind.LEFT_OUT)]
    return [name for name in frame.columns if name not in unused]


def _with_answers(columns: dict[str, Hashable], table: Table) -> dict[str, Hashable]:
    """With the variables that were split from a column in its place."""
    answers = defaultdict(list)
    for variable in table.variables:
        if variable.answer:
            answers[variable.answer.column].append((variable.name, variable.name))
    return dict(pair for name in columns for pair in answers.get(name, [(name, columns[name])]))


def _role_places(estimator: BaseEstimator, names: Sequence[str]) -> dict[str, int]:
    """Where the columns of counts, weights and interventions are, by their parameter."""
    return {role: names.index(name) for role, name in estimator._reading.roles.items()}


def _with_role_columns(fitted: BaseEstimator, X: ArrayLike) -> ArrayLike:
    """If `X` lacks such columns, they are put back with values that change nothing."""
    places, names = fitted._roles, getattr(fitted, "feature_names_in_", None)
    if not places:
        return X
    if names is not None and isinstance(X, pd.DataFrame):
        lacking = {role: place for role, place in places.items() if names[place] not in X}
    else:
        lacking = places
    if np.shape(X)[1:] != (fitted.n_features_in_ - len(lacking),):
        return X
    whole = X.copy() if isinstance(X, pd.DataFrame) else np.asarray(X)
    for role, place in sorted(lacking.items(), key=itemgetter(1)):
        is_weight = role != "interventions"
        if isinstance(whole, pd.DataFrame):
            name = place if names is None else names[place]
            whole.insert(place, name, 1 if is_weight else None, allow_duplicates=True)
        else:
            whole = np.insert(whole, place, int(is_weight), axis=1)
    return whole


def _scoring(method: object, numeric: str | None) -> dict[str, object]:
    """The options that a `scoring_method` stands for."""
    if not isinstance(method, str | type | None):
        raise InputError(f"scoring_method must be a name, such as 'bdeu', not {method!r}.")
    if (name := str(method).lower()) not in _PGMPY_GAUSSIAN_SCORES:
        return {"score": _PGMPY_SCORES.get(name, method)}
    if numeric == "bin":
        raise InputError(f"scoring_method={method!r} is for measurements. Leave out numeric='bin'.")
    return {"score": _PGMPY_GAUSSIAN_SCORES[name], "numeric": "gaussian"}


def _without_blanks(y: ArrayLike) -> ArrayLike:
    if y is not None and (blanks := np.count_nonzero(pd.isna(np.asarray(y)))):
        raise InputError(f"Input y contains NaN or None in {blanks:,} rows. Leave those rows out.")
    return y


def _free_name(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _class_labels(classes: NDArray[Any], na: Sequence[str]) -> list[str]:
    """The classes as text. They are numbered if reading would merge some, or see them as blank."""
    labels = list(map(label_of, classes))
    if len(set(labels) - {MISSING, "NaN", "nan", *na}) == len(labels):
        return labels
    return [f"class {number}" for number in range(len(labels))]
