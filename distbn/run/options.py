"""The options of the commands that learn. The command line imports this for its help."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, SkipValidation, field_validator

from distbn.data.options import ReadOptions
from distbn.declaration import option
from distbn.errors import InputError
from distbn.limits import MAX_GAUSSIAN_PARENTS, MAX_ISLANDS, MAX_PARENTS
from distbn.registry import (
    ALGORITHMS,
)
from distbn.run.score_options import ScoreOptions
from islands.topology import TOPOLOGIES

RESAMPLINGS = ("bootstrap", "corrected", "subsample")
# `paper` is Gao et al. (2023). The rest was measured: see docs/ensembles.md.
FUSION_DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "presence": {"resamples": 100, "weights": "equal", "threshold": 0.5},
    "paper": {"resamples": 20, "weights": "score", "threshold": 0.35, "resampling": "bootstrap"},
}

Truth = Annotated[bool, BeforeValidator(bool)]

_ALGORITHMS = f"{', '.join(ALGORITHMS)}, or a plug-in as FILE.py:NAME. Add +refine for local search"


def _by_fusion(name: str) -> str:
    return f"{FUSION_DEFAULTS['presence'][name]}; paper: {FUSION_DEFAULTS['paper'][name]}"


class RunOptions(ReadOptions):
    """Those of every command that learns."""

    knowledge: SkipValidation[str | os.PathLike[str] | Mapping[str, Any] | None] = option(
        None, "Required and forbidden arcs, tiers, roots, leaves and beliefs.", "FILE.toml"
    )
    max_parents: int | None = option(
        None,
        "The most parents of one variable.",
        "K",
        shown=f"{MAX_PARENTS}, or {MAX_GAUSSIAN_PARENTS} with Gaussian variables",
        ge=0,
    )
    generations: int | None = option(
        None, "Run exactly so many, instead of by the algorithm's own rule.", "G", gt=0
    )
    time_limit: float | None = option(
        None, "Stop after so many seconds, with the best result so far.", "SECONDS", gt=0
    )
    set: Mapping[str, Any] | None = option(
        None, "Change an algorithm's settings.", "[ALGORITHM.]NAME=VALUE"
    )
    seed: int = option(0, "The same seed gives the same network.", "S", ge=0)
    workers: int | None = option(
        None, "1 is this process; more use Ray.", "N", shown="by the job's size", gt=0
    )
    address: str | None = option(None, "Attach to a running Ray cluster.", "HOST:PORT")
    out: SkipValidation[str | os.PathLike[str] | None] = option(
        None, "The folder, a path or a URI, for the result and the checkpoints.", "DIR"
    )
    resume: Truth = option(False, "Continue the run in that folder, with its saved options.")
    progress: Callable[[Any], object] | None = option(None, "Is called as the run goes on.")

    @field_validator("set", mode="before")
    @classmethod
    def _settings_by_name(cls, settings: Any) -> dict[str, Any]:
        if not isinstance(settings, Mapping):
            raise InputError("`set` must be a dict of settings, such as {'population': 8}.")
        return {str(name): value for name, value in settings.items()}

    @field_validator("progress", mode="before")
    @classmethod
    def _function(cls, progress: Any) -> Any:
        if progress and not callable(progress):
            raise InputError(
                "`progress` must be a function, which is called as the search goes on."
            )
        return progress or None


class IslandOptions(RunOptions):
    islands: int | None = option(
        None, "Populations.", "N", shown="16 for order-ga, else one each", ge=1, le=MAX_ISLANDS
    )
    topology: str | None = option(
        "ring", "Who gets whose migrants.", choices=tuple(TOPOLOGIES), noun="topology"
    )
    migrate_every: int | None = option(
        None, "Generations in an epoch.", "G", shown="by the algorithm", gt=0
    )
    migrants: int = option(1, "Networks that an island sends.", "K", ge=0)
    max_evaluations: int | None = option(
        None, "Ask for at most so many local scores, start-up included.", "N", gt=0
    )


class LearnOptions(ScoreOptions, IslandOptions):
    """Learn a network from a table."""

    algorithm: SkipValidation[str | type | Sequence[str | type]] = option(
        "order-ga", f"One or more of {_ALGORITHMS}.", "A[,B...]"
    )
    start: SkipValidation[Any] = option(None, "Search on from this graph or network.", "GRAPH")
    prove: Truth = option(
        False, "Then prove that no network within --max-parents scores more, or bound the gap."
    )
    lag: int | None = option(
        None,
        "With 1, migrants arrive an epoch late, so that no worker waits for another.",
        "L",
        shown="1 for order-ga on up to 1,000 variables without --migrate-every, else 0",
        ge=0,
        le=1,
    )


class FitOptions(ScoreOptions, ReadOptions):
    """Estimate the tables of a graph that you give, and perhaps edit."""

    add: SkipValidation[Any] = option((), "Add this arc.", "A,B")
    remove: SkipValidation[Any] = option((), "Remove this arc.", "A,B")
    reverse: SkipValidation[Any] = option((), "Turn the arc A -> B around.", "A,B")
    prior: str | None = option(
        None, "BDeu's, or none: maximum likelihood.", choices=("bdeu", "mle"), shown="bdeu"
    )
    pseudo_count: float | None = option(
        None, "As the prior, add this to every count.", "C", ge=1e-9, le=1e6
    )
    ess: float = ScoreOptions.like(
        "ess", help="The equivalent sample size of the prior, and of bdeu, bds and perks."
    )
    score: SkipValidation[str | type | None] = ScoreOptions.like("score", shown="bic")
    out: SkipValidation[str | os.PathLike[str] | None] = RunOptions.like(
        "out", help="The folder, a path or a URI, for the result."
    )


class EnsembleOptions(ScoreOptions, RunOptions):
    """Fuse networks from resamples, and say how far to trust each arc."""

    algorithm: SkipValidation[str | type] = option(
        "esl-ga+refine", f"What a member runs: {_ALGORITHMS}.", "A"
    )
    resamples: int | None = option(
        None, "Members of the ensemble.", "B", shown=_by_fusion("resamples"), gt=0
    )
    threshold: float | Literal["auto"] | None = option(
        None, "Keep arcs stronger than this.", "T|auto", shown=_by_fusion("threshold")
    )
    max_evaluations: int | None = IslandOptions.like(
        "max_evaluations", help="The members share so many local scores, start-up included."
    )
    repeats: int = option(1, "Run so many ensembles, and fuse those.", "R", gt=0)
    fusion: str = option(
        "presence", "Vote on pairs first, or on directed arcs.", choices=tuple(FUSION_DEFAULTS)
    )
    directions: str = option(
        "class",
        "Direct a pair as most equivalence classes do, or by any majority, however slight.",
        choices=("class", "majority"),
    )
    resampling: str | None = option(
        None, "How a member's rows are drawn.", choices=RESAMPLINGS, shown="by the score"
    )
    weights: str | None = option(
        None, "Of the members' votes.", choices=("equal", "score"), shown=_by_fusion("weights")
    )
    score: SkipValidation[str | type | None] = ScoreOptions.like(
        "score", shown="perks, or a published method's own"
    )

    @field_validator("threshold", mode="before")
    @classmethod
    def _share_or_auto(cls, value: Any) -> Any:
        if value == "auto":
            return value
        try:
            if 0 <= float(value) <= 1:
                return float(value)
        except (TypeError, ValueError):
            pass
        raise InputError(f"--threshold must be a number from 0 to 1, or auto, not {value!r}.")
