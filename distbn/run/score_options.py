"""The options that choose a score."""

from collections.abc import Collection
from dataclasses import replace

from pydantic import SkipValidation

from distbn.data.options import ReadOptions
from distbn.declaration import Options, option
from distbn.registry import POOLED, SCORES, SEARCH_SCORES, ScoreSpec, find_score

_USUAL = f"bic ({POOLED} for a mixed table)"
_SCORES = f"{', '.join(SEARCH_SCORES)}, or a plug-in as FILE.py:NAME"


class ScoreOptions(Options):
    score: SkipValidation[str | type | None] = option(
        None, f"One of {_SCORES}.", "NAME", shown=f"{_USUAL}, or a published method's own"
    )
    ess: float = option(
        1.0, "The equivalent sample size of bdeu, bds and perks.", "SIZE", ge=1e-6, le=1e6
    )
    penalty: float | None = option(
        None,
        "Multiplies the penalty of bic, bic-pooled and ebic. More gives fewer arcs.",
        "MULTIPLE",
        shown="1, or with Gaussian variables one that grows with the columns",
        ge=1e-3,
        le=1e3,
    )
    mixed: str = option(
        "logistic",
        "Whether a discrete variable may depend on Gaussian ones, by a logistic model.",
        choices=("logistic", "strict"),
    )

    def find_score(self, default: str = "bic", among: Collection[str] = SEARCH_SCORES) -> ScoreSpec:
        named = "score" in self.model_fields_set and self.score is not None
        given = self.score if named else "bic" if self.penalty else default
        found = find_score(given, self.ess, among=among)
        return replace(found, penalty=self.penalty, strict=self.mixed == "strict", named=named)


class GraphScoreOptions(ScoreOptions, ReadOptions):
    score: SkipValidation[str | type] = option(
        "bic", f"One of {_SCORES}; or mdl, for which lower is better.", "NAME", shown=_USUAL
    )

    def find_score(self, default: str = "bic", among: Collection[str] = SCORES) -> ScoreSpec:
        return super().find_score(default, among)
