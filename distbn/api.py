"""The functions of the Python interface. Their options are named as the command line's are."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from distbn.data.options import ReadOptions
from distbn.graph import metrics
from distbn.model.load import load
from distbn.model.network import Network, model_of

if TYPE_CHECKING:
    from distbn.data.sources import Data
    from distbn.graph.knowledge import KnowledgeSource
    from distbn.run.ensemble.muster import Progress as MemberProgress
    from distbn.run.ensemble.result import EnsembleResult
    from distbn.run.exploring import Progress
    from distbn.run.pareto.result import ParetoResult
    from distbn.run.result import Result

__all__ = ["compare", "learn", "learn_ensemble", "learn_pareto", "load", "score"]

NetworkSource = Network | str | os.PathLike[str]

# Functions import their work once their input is checked: the first import compiles kernels.


def learn(
    data: Data,
    *,
    algorithm: str | Sequence[str] = "order-ga",
    score: str | None = None,
    ess: float = 1.0,
    knowledge: KnowledgeSource = None,
    max_parents: int | None = None,
    generations: int | None = None,
    time_limit: float | None = None,
    max_evaluations: int | None = None,
    islands: int | None = None,
    topology: str = "ring",
    migrate_every: int | None = None,
    migrants: int = 1,
    set: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Result:
    """Learn a network from a file, a DataFrame or an Arrow table.

    `knowledge` is a TOML file or a dict with the keys `required`, `forbidden` and `tiers`. `set`
    changes an algorithm's settings. `progress` is called after each epoch with its rows of the
    history. Further keywords say how to read the table. Bad input raises `InputError`.

    With `out`, a folder's path or URI, the result is saved there, and checkpoints on the way, from
    which `resume=True` continues. Ctrl-C then saves the best network so far before it raises.
    """
    given = locals().copy()
    from distbn.run.keeping import Keeper
    from distbn.run.options import LearnOptions, check_keywords, checked
    from distbn.run.request import accept

    check_keywords(given)
    options = checked(LearnOptions, given)
    keeper = Keeper(out, resume)
    job = accept(data, reading, knowledge, algorithm, set, options)
    from distbn.run.learning import run_learning

    return run_learning(job, options, progress, keeper)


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
    progress: MemberProgress | None = None,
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
    from distbn.run.options import check_keywords, checked

    check_keywords(given)
    options = checked(EnsembleOptions, given)
    keeper = Keeper(out, resume)
    job = accept_ensemble(data, reading, knowledge, algorithm, set, options)
    from distbn.run.ensemble.running import run_ensemble

    return run_ensemble(job, progress, keeper)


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


def score(
    network: NetworkSource,
    data: Data,
    *,
    score: str = "bic",
    ess: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> float:
    """The score of a network's graph on a table. Its probabilities play no part.

    Higher is better, except for `mdl`.
    """
    from distbn.data.read import read_like
    from distbn.run.options import ScoringOptions, checked

    options = checked(ScoringOptions, {"score": score, "ess": ess})
    model = model_of(_network(network))
    table = read_like(data, list(model.variables.values()), **reading)
    from distbn.run.scoring import score_dag

    return score_dag(table, model.dag, options.score or "bic", options.ess)


def compare(network: NetworkSource, reference: NetworkSource) -> metrics.Comparison:
    """How a network's arcs differ from those of a reference, which is taken as the truth."""
    return metrics.compare(model_of(_network(network)).dag, model_of(_network(reference)).dag)


def _network(source: NetworkSource) -> Network:
    network: Any = getattr(source, "network", source)  # a result stands for its network
    return network if isinstance(network, Network) else load(network)
