"""`learn_pareto`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distbn.data.sources import Data
    from distbn.graph.knowledge import KnowledgeSource
    from distbn.run.exploring import Progress
    from distbn.run.pareto.result import ParetoResult


def learn_pareto(
    data: Data,
    target: str,
    *,
    algorithm: str = "mopso-bn+refine",
    pick: str | int = "knee",
    exhaustive: bool = False,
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
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    **reading: Any,
) -> ParetoResult:
    """Find the networks that trade MDL against the cross-validated error in predicting `target`.

    The result's network is the member that `pick` names: "knee", "error", "mdl" or a row of the
    front. The other keywords are those of `learn`, except that an evaluation is a whole network.
    """
    given = locals().copy()
    from distbn.run.keeping import Keeper
    from distbn.run.pareto.request import accept, checked_options

    options = checked_options(given)
    keeper = Keeper(out, resume)
    job = accept(data, reading, knowledge, set, options)
    from distbn.run.pareto.running import run_pareto

    return run_pareto(job, options, progress, keeper)
