"""A Bayesian network: a graph, and a probability table for each variable."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from distbn.errors import InputError
from distbn.model.coefficients import arc_labels
from distbn.model.drawing import inline_svg
from distbn.model.graph import Graph
from distbn.model.model import Model
from distbn.model.subject import Subject

if TYPE_CHECKING:
    import pandas as pd
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    from distbn.data.sources import Data
    from distbn.model.arcs import Arcs
    from distbn.model.graph_set import SavedGraphs
    from distbn.model.queries.estimates import Source
    from distbn.model.queries.evidence import Values


class Network(Graph):
    """A Bayesian network. Get one from `distbn.learn` or `distbn.load`."""

    # Methods import their work when called, so that a command loads only the libraries it uses.

    def __init__(
        self, model: Model, arcs: Arcs | None = None, graphs: SavedGraphs | None = None
    ) -> None:
        super().__init__(model.dag)
        self._model, self._arcs, self._graphs = model, arcs, graphs
        self._causal = model.causal
        # Pictures show what the run that learned the network knows of its arcs.
        self._widths, self._fixed = (arcs.widths(), arcs.fixed) if arcs else ({}, set(model.fixed))

    def states(self, variable: Hashable) -> list[str]:
        """The labels of a variable's states."""
        if (found := self._model.variable(variable)).gaussian:
            raise InputError(
                f"{found.name!r} is a measurement, so it has no states. `query` describes it."
            )
        return list(found.states)

    def probabilities(self, variable: Hashable, *, rows: bool = False) -> pd.DataFrame:
        """A variable's table: a row for each configuration of its parents, a column a state.

        `rows` adds a last column, with the rows of data behind each line.
        """
        from distbn.model.answers import table_frame

        return table_frame(self._model, variable, rows)

    @property
    def measurements(self) -> list[str]:
        """The variables that are kept as numbers, and so have no states."""
        return [name for name in self.variables if self._model.variables[name].gaussian]

    def coefficients(self, variable: Hashable) -> pd.DataFrame:
        """The regression of a measurement, or of a discrete variable that depends on one: each
        term's `estimate`, its standard `error`, and the `rows` of data behind it.
        """
        from distbn.model.coefficients import coefficient_frame

        return coefficient_frame(self._model, variable)

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Random rows, in categories or, for measurements, numbers. A missing state is NaN."""
        from distbn.model.sampling import sample_frame

        return sample_frame(self._model, rows, seed)

    def query(
        self,
        variables: Hashable | Iterable[Hashable],
        given: Values = None,
        *,
        do: Values = None,
        joint: bool = False,
        quantiles: Iterable[float] | None = None,
        interval: float | None = None,
        equivalent: bool | None = None,
        average: bool | None = None,
        strict: bool = False,
        seed: int = 0,
        workers: int | None = None,
        address: str | None = None,
    ) -> pd.Series | pd.DataFrame:
        """Probabilities, `given` what is observed and with the variables in `do` set.

        For one name, the index is its states. For a list it is (variable, state), or with
        `joint` the combinations of their states. With `interval`, such as 0.95, the result is a
        DataFrame of `probability`, `lower` and `upper`.

        A measurement has an `estimate` of its mean, deviation and `quantiles` instead. Asking for
        "bmi>30" or "bmi=25..30" adds the probability of that range.

        A given value is a label or number, a list of them, a slice, or a dict of likelihoods. One
        that cannot be used is ignored with a `UserWarning`, or with `strict` refused. For the
        other keywords, see `effect`.
        """
        from distbn.model.answers import announced, estimates_alone, query
        from distbn.model.queries.estimates import Settings

        settings = Settings(interval, equivalent, average, strict, seed, workers, address)
        frame = announced(query(source_of(self), variables, given, do, joint, settings, quantiles))
        return frame if interval else estimates_alone(frame)

    def effect(
        self,
        treatment: Hashable,
        outcome: Hashable,
        given: Values = None,
        *,
        baseline: object = None,
        to: object = None,
        interval: float | None = None,
        equivalent: bool | None = None,
        average: bool | None = None,
        strict: bool = False,
        seed: int = 0,
        workers: int | None = None,
        address: str | None = None,
    ) -> pd.DataFrame:
        """For each state that `treatment` is set to and each state of `outcome`: the `risk`, and
        its `difference` from and `ratio` to the risk under the `baseline` treatment.

        A measured treatment goes from `baseline` `to` another value: by default from its middle to
        one unit more. A measured outcome has a `mean` and a `difference`.

        `interval` adds columns that end in `_lower` and `_upper`. Those that end in `_min` and
        `_max` span the `equivalent` graphs, which for a learned network count by default.
        `average` uses a run's graphs: by default a posterior's, and an ensemble's for an interval.
        `workers` on Ray may share them.
        """
        from distbn.model.answers import announced
        from distbn.model.queries.effects import effect
        from distbn.model.queries.estimates import Settings

        settings = Settings(interval, equivalent, average, strict, seed, workers, address)
        return announced(effect(source_of(self), treatment, outcome, given, baseline, settings, to))

    def most_probable(
        self,
        variables: Hashable | Iterable[Hashable] = None,
        given: Values = None,
        *,
        do: Values = None,
        strict: bool = False,
        seed: int = 0,
    ) -> pd.Series:
        """The likeliest combination of states of `variables`, or of all that are not known.

        Its probability, given the evidence, is in the result's `attrs["probability"]`.
        """
        from distbn.model.answers import announced, most_probable
        from distbn.model.queries.estimates import Settings

        settings = Settings(strict=strict, seed=seed)
        return announced(most_probable(source_of(self), variables, given, do, settings))

    def predict(
        self,
        data: Data,
        target: str,
        *,
        explain: bool = False,
        typed: bool = False,
        average: bool | None = None,
        strict: bool = False,
        seed: int = 0,
        **options: Any,
    ) -> pd.DataFrame:
        """For each row of a file, DataFrame, Arrow table or list of dicts, the likeliest state of
        `target` in the column `prediction`, then each state's probability. For a measurement,
        its mean and then its `deviation`.

        `explain` adds how far each value moved it. `typed` gives predictions in the frame's own
        type, not as text. `strict` refuses values that would be ignored. `seed` is for rows that
        must be sampled. `average` uses a run's graphs, as is the default for a posterior's.
        `options` say how to read a file.
        """
        from distbn.model.predictions import predict

        choices = {"explain": explain, "typed": typed, "strict": strict}
        return predict(
            source_of(self), data, target, options, average=average, seed=seed, **choices
        )

    def impute(
        self,
        data: Data,
        *,
        draws: int | None = None,
        strict: bool = False,
        seed: int = 0,
        **options: Any,
    ) -> pd.DataFrame:
        """The table with each row's blanks filled by their likeliest values together.

        With `draws`, so many copies of it, filled at random and numbered in a column `imputation`.
        `strict` refuses values that would be ignored. `options` say how to read a file.
        """
        from distbn.model.imputation import impute

        return impute(self._model, data, options, draws=draws, strict=strict, seed=seed)

    def to_pgmpy(self) -> DiscreteBayesianNetwork | LinearGaussianBayesianNetwork:
        """The same network as a pgmpy model, with its names, labels and isolated nodes.

        pgmpy has none for a mixed network, nor for transformed measurements.
        """
        from distbn.model.bridge import to_pgmpy

        return to_pgmpy(self._model)

    def _subject(self) -> Subject:
        return Subject(self._dag, self._fixed, model=self._model, arcs=self._arcs)

    def _repr_svg_(self) -> str:
        """How a notebook shows the network."""
        return inline_svg(self._dag, self._widths, self._fixed, labels=arc_labels(self._model))


def model_of(network: Network) -> Model:
    """The graph, variables and arrays of a network, for use inside distbn."""
    return network._model


def source_of(network: Network) -> Source:
    """All that a network can answer a question with, for use inside distbn."""
    from distbn.model.queries.estimates import Source

    # For a network that was stored without them, its run's other files tell the fixed arcs.
    model, arcs = replace(network._model, fixed=frozenset(network._fixed)), network._arcs
    return Source(model, network._graphs, arcs.command if arcs else None)


def graphs_of(network: Network) -> SavedGraphs | None:
    return network._graphs


def with_graphs(network: Network, graphs: SavedGraphs) -> Network:
    return Network(network._model, network._arcs, graphs)
