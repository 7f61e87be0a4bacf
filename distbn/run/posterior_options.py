"""The options of `posterior`. The command line imports this for its help."""

from collections.abc import Mapping
from typing import Any

from pydantic import SkipValidation

from distbn.declaration import option
from distbn.run.options import RunOptions
from distbn.run.score_options import ScoreOptions

# The first of each pair was chosen by benchmarks/accuracy.
DEFAULT_SCORE, GAUSSIAN_SCORE = "perks", "bge-scaled"
SIZE_PRIOR, TOLERANCE = 1.5, 0.05
MOST_SWEEPS, SEARCH_GENERATIONS = 50_000, 3


class PosteriorOptions(ScoreOptions, RunOptions):
    """Sample networks from their posterior, and give each arc's probability."""

    tolerance: float = option(
        TOLERANCE, "Run until the ladders differ by no more on any arc.", "P", gt=0, le=1
    )
    max_sweeps: int = option(
        MOST_SWEEPS, "Stop after so many, even if the ladders disagree.", "N", gt=0, le=10**9
    )
    sweeps: int | None = option(
        None, "Run so many, instead of until the ladders agree.", "N", gt=0, le=10**9
    )
    ladders: int = option(3, "Independent runs, which are compared.", "N", ge=2, le=64)
    temperatures: int = option(3, "Chains in a ladder. Only the coldest is kept.", "N", ge=1, le=64)
    size_prior: float | None = option(
        None,
        "k parents have the prior 1 / C(variables - 1, k) to this power. More gives fewer arcs.",
        "POWER",
        shown=f"{SIZE_PRIOR:g}, or 0 if the knowledge has a sparsity",
        ge=0,
        le=100,
    )
    threshold: float = option(
        0.5, "The consensus has the arcs stronger than this.", "T", ge=0, le=1
    )
    score: SkipValidation[str | type | None] = ScoreOptions.like(
        "score", shown=f"{DEFAULT_SCORE}, or {GAUSSIAN_SCORE} if all variables are Gaussian"
    )
    generations: int | None = RunOptions.like(
        "generations",
        help="Of the search, order-ga, that each ladder starts from.",
        shown=str(SEARCH_GENERATIONS),
    )
    set: Mapping[str, Any] | None = RunOptions.like("set", help="Change that search's settings.")
