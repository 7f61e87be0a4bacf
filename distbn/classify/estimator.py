"""`ParetoClassifier`: `learn_pareto` by scikit-learn's conventions."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from distbn.data.labels import MISSING, label_of
from distbn.data.options import Names, named, settle
from distbn.errors import InputError
from distbn.graph.knowledge import KnowledgeSource
from distbn.model.network import model_of
from distbn.run.pareto.front import learn_pareto

_ANY_CELLS = {"dtype": None, "ensure_all_finite": False}


class ParetoClassifier(ClassifierMixin, BaseEstimator):
    """A Bayesian network classifier, picked from the front of MDL against error.

    The parameters are the keywords of `learn_pareto`; `algorithm` may also be "naive-bayes",
    "tan" or "hc". `X` may hold labels, numbers and missing values. Its columns keep their names,
    or are called x0, x1... The class takes the name of `y`, or is called "class".

    After `fit`, `network_` is the picked network and `result_` the whole run, with its front.
    """

    def __init__(
        self,
        algorithm: str = "mopso-bn+refine",
        *,
        pick: str | int = "knee",
        folds: int = 10,
        knowledge: KnowledgeSource = None,
        max_parents: int | None = None,
        generations: int | None = None,
        time_limit: float | None = None,
        max_evaluations: int | None = None,
        islands: int | None = None,
        topology: str | None = None,
        migrate_every: int | None = None,
        migrants: int = 3,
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
        self.pick = pick
        self.folds = folds
        self.knowledge = knowledge
        self.max_parents = max_parents
        self.generations = generations
        self.time_limit = time_limit
        self.max_evaluations = max_evaluations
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Bin the columns, search for the front and pick a member, all on these rows alone."""
        cells, classes = validate_data(self, X, _without_blanks(y), **_ANY_CELLS)
        check_classification_targets(classes)
        self.classes_, codes = np.unique(classes, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and a classifier needs at least two.")
        frame, options = self._frame(X, cells), self.get_params()
        reading = settle({"na": self.na, "categorical": self.categorical})
        self.target_ = _free_name(label_of(getattr(y, "name", None)) or "class", frame.columns)
        self._labels = _class_labels(self.classes_, reading.na)
        frame[self.target_] = np.array(self._labels, object)[codes]
        if reading.categorical != ("all",):
            options["categorical"] = [*named(reading.categorical, frame.columns), self.target_]
        if not isinstance(X, pd.DataFrame):  # nobody puts identifiers or dates in an array
            options["columns"] = list(frame.columns)
        self.result_ = learn_pareto(frame, self.target_, **options)
        self.network_ = self.result_.network
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A column for each of `classes_`. Values that `fit` never saw count as unobserved."""
        check_is_fitted(self)
        frame = self._frame(X, validate_data(self, X, reset=False, **_ANY_CELLS))
        answers = self.network_.predict(frame, self.target_, na=self.na, missing_as_state=True)
        target = model_of(self.network_).variables[self.target_]
        probabilities = np.zeros((len(frame), len(self.classes_)))
        for place, label in enumerate(self._labels):
            if (state := target.code(label)) is not None:  # missing="drop" can lose a class
                probabilities[:, place] = answers.iloc[:, 1 + state]
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row. A tie goes to the first."""
        likeliest = self.predict_proba(X).round(12).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: ArrayLike, cells: NDArray[Any]) -> pd.DataFrame:
        """A DataFrame keeps its columns' types, which `cells` has lost."""
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(cells)
        return frame.set_axis(list(map(label_of, names)), axis=1).copy()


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
