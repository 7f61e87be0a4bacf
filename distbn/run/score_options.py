"""The options that choose a score."""

from pydantic import SkipValidation

from distbn.data.options import ReadOptions
from distbn.declaration import Options, option
from distbn.registry import (
    SEARCH_SCORES,
    ScoreSpec,
    find_score,
)

_SCORES = f"{', '.join(SEARCH_SCORES)}, or a plug-in as FILE.py:NAME"


class ScoreOptions(Options):
    score: SkipValidation[str | type | None] = option(
        None, f"One of {_SCORES}.", "NAME", shown="bic, or a published method's own"
    )
    ess: float = option(1.0, "The equivalent sample size of bdeu and bds.", "SIZE", ge=1e-6, le=1e6)

    def find_score(self, default: str) -> ScoreSpec:
        given = default if self.score is None else self.score
        return find_score(given, self.ess, among=SEARCH_SCORES)


class GraphScoreOptions(ScoreOptions, ReadOptions):
    score: SkipValidation[str | type] = option(
        "bic", f"One of {_SCORES}; or mdl, for which lower is better.", "NAME"
    )
