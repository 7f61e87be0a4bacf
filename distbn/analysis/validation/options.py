"""The options of `validate`: its own, and those of every learner."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, Literal, Self

from pydantic import SkipValidation

from distbn.data.options import ReadOptions
from distbn.declaration import flag, option
from distbn.errors import InputError
from distbn.limits import MAX_FOLDS
from distbn.run.options import EnsembleOptions, FitOptions, LearnOptions, RunOptions, Truth
from distbn.run.pareto_options import ParetoOptions
from distbn.run.posterior_options import PosteriorOptions

LEARNERS: Mapping[str, type[RunOptions]] = {
    "learn": LearnOptions,
    "ensemble": EnsembleOptions,
    "posterior": PosteriorOptions,
    "pareto": ParetoOptions,
}
PRIOR_OPTIONS = ("prior", "pseudo_count", "ess")
"""Those of `fit` that a fixed graph takes."""
_OWN = {"learner", "graph", "folds", "missing_as_state", "seed"}
_OWN |= {"workers", "address", "out", "resume", "progress", *ReadOptions.model_fields}


class ValidateOptions(LearnOptions, EnsembleOptions, ParetoOptions, PosteriorOptions):
    """Cross-validate a learner or a graph, bins included, beside baselines."""

    target: str | None = ReadOptions.like(
        "target", help="The column to predict. Naming it does not change the bins."
    )
    learner: str | None = option(
        None,
        "The command that learns in each fold. Its options can be given too.",
        choices=tuple(LEARNERS),
        shown="learn",
        noun="learner",
    )
    graph: SkipValidation[Any] = option(
        None, "Instead, keep these arcs, and only cut bins and fit tables.", "GRAPH"
    )
    prior: str | None = FitOptions.like("prior", help="With --graph: BDeu's, or none.")
    pseudo_count: float | None = FitOptions.like(
        "pseudo_count", help="With --graph: as the prior, add this to every count."
    )
    folds: int = option(10, "Each is held out once.", "K", ge=2, le=MAX_FOLDS)
    missing_as_state: Truth = option(
        False, "In a held-out row, take a blank as evidence of the state for missing."
    )
    binning: str | None = ReadOptions.like("binning", shown="quantile, or pareto's own")
    algorithm: SkipValidation[str | type | Sequence[str | type] | None] = option(  # type: ignore[assignment]
        None, "As in the learner's command.", "A[,B...]", shown="the learner's"
    )
    threshold: float | Literal["auto"] | None = EnsembleOptions.like(  # type: ignore[assignment]
        "threshold", shown="the learner's"
    )
    inner_folds: int | None = option(
        None, "The --folds of pareto's own search.", "K", shown="10", ge=2, le=MAX_FOLDS
    )
    seed: int = RunOptions.like("seed", help="The same seed gives the same folds and networks.")
    time_limit: float | None = RunOptions.like(
        "time_limit", help="For the search in each fold, which then keeps its best so far."
    )

    @classmethod
    def check(cls, keywords: Mapping[str, Any]) -> Self:
        """In `learn`, a target asks for CAIM's bins. Here it only says what to predict."""
        given = {name: value for name, value in keywords.items() if value is not None}
        if "graph" not in given:
            given.setdefault("learner", "learn")
        if given.get("learner") != "pareto":
            given.setdefault("binning", "quantile")
        options = super().check(given)
        options._check_learner()
        return options

    @classmethod
    def taken_by(cls, learner: str | None) -> Set[str]:
        """The options that have a meaning with this learner, or with None for a fixed graph."""
        of_learner = {*LEARNERS[learner].declared()} if learner else {*PRIOR_OPTIONS}
        return _OWN | of_learner | ({"inner_folds"} if learner == "pareto" else set())

    def for_learner(self) -> dict[str, Any]:
        """The keywords of its function, but for those of reading."""
        keywords = {name: getattr(self, name) for name in self._given() - _OWN}
        if self.learner == "pareto":
            keywords |= {"target": self.target, "folds": keywords.pop("inner_folds", None)}
        return keywords | {"seed": self.seed}

    def _given(self) -> Set[str]:
        return {name for name in self.model_fields_set if getattr(self, name) is not None}

    def _check_learner(self) -> None:
        if self.graph is not None and self.learner:
            raise InputError("With --graph nothing is searched for. Leave out --learner.")
        if self.learner == "pareto" and self.target is None:
            raise InputError("--learner pareto learns a classifier. Name its class with --target.")
        for name in sorted(self._given() - self.taken_by(self.learner)):
            owners = [_choice(each) for each in (*LEARNERS, None) if name in self.taken_by(each)]
            raise InputError(
                f"{flag(name)} has no meaning with {_choice(self.learner)}. "
                f"It is for {' or '.join(owners)}."
            )


def _choice(learner: str | None) -> str:
    return f"--learner {learner}" if learner else "--graph"
