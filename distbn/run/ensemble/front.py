"""`learn_ensemble`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from distbn.data.options import ReadOptions

if TYPE_CHECKING:
    from distbn.data.sources import Data
    from distbn.graph.knowledge import KnowledgeSource
    from distbn.run.ensemble.muster import Progress
    from distbn.run.ensemble.result import EnsembleResult


def learn_ensemble(
    data: Data | Sequence[Data],
    *,
    algorithm: str = "esl-ga+refine",
    resamples: int | None = None,
    threshold: float | Literal["auto"] | None = None,
    repeats: int = 1,
    fusion: str = "presence",
    resampling: str | None = None,
    weights: str | None = None,
    score: str | None = None,
    ess: float = 1.0,
    knowledge: KnowledgeSource = None,
    max_parents: int | None = None,
    generations: int | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> EnsembleResult:
    """Learn a network on each of many resamples, and fuse them into one.

    The result's `strengths` say how far to trust each arc. A list of tables as `data` takes the
    place of the resamples. `progress` is called after each member, with the counts `finished`,
    `failed` and `members`. The other options are those of `learn`; see docs/ensembles.md.

    With `out`, members are saved as they finish. `resume=True` then takes them up again, and may
    change `threshold`, `resamples` and `repeats`.
    """
    given = locals().copy()
    from distbn.run.ensemble.options import EnsembleOptions
    from distbn.run.ensemble.request import accept_ensemble
    from distbn.run.keeping import Keeper
    from distbn.run.options import checked

    options = checked(EnsembleOptions, given)
    keeper = Keeper(out, resume)
    job = accept_ensemble(data, reading, knowledge, algorithm, set, options)
    from distbn.run.ensemble.running import run_ensemble

    return run_ensemble(job, progress, keeper)
