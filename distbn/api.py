"""The functions of the Python interface. Their options are named as the command line's are."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from distbn.analysis.check_options import CheckOptions
from distbn.analysis.validation.options import ValidateOptions
from distbn.declaration import takes
from distbn.errors import InputError
from distbn.graph.metrics import Comparison
from distbn.graph.metrics import compare as compare_graphs
from distbn.model.figures.options import FigureOptions
from distbn.model.graph_sources import GraphSource, load_graph, read_graph
from distbn.model.load import load
from distbn.run.options import EnsembleOptions, FitOptions, LearnOptions
from distbn.run.pareto_options import ParetoOptions
from distbn.run.posterior_options import PosteriorOptions
from distbn.run.score_options import GraphScoreOptions

if TYPE_CHECKING:
    from distbn.analysis.check import Check
    from distbn.analysis.validation.result import Validation
    from distbn.data.sources import Data
    from distbn.run.ensemble import EnsembleResult
    from distbn.run.pareto import ParetoResult
    from distbn.run.posterior import PosteriorResult
    from distbn.run.result import Result

__all__ = [
    "check",
    "compare",
    "fit",
    "learn",
    "learn_ensemble",
    "learn_pareto",
    "learn_posterior",
    "load",
    "load_graph",
    "score",
    "validate",
]

# Each function imports its own work, so that a run loads only the kernels that it uses.


@takes(LearnOptions)
def learn(data: Data, **options: Any) -> Result:
    """Learn a network from a file, a DataFrame or an Arrow table. Bad input raises `InputError`.

    `knowledge` is a TOML file or a dict with its keys, and `set` a dict. `algorithm` and `score`
    may be classes built on `distbn.extend`. `progress` is given each epoch's rows of the history.
    `start` is given as to `load_graph`. With `out`, Ctrl-C saves the best network so far
    before it raises.
    """
    from distbn.run.learn import LearnJob

    return LearnJob.run(data, options)


@takes(EnsembleOptions)
def learn_ensemble(data: Data | Sequence[Data], **options: Any) -> EnsembleResult:
    """Learn a network on each of many resamples, and fuse them into one.

    The result's `strengths` say how far to trust each arc. A list of tables as `data` takes the
    place of the resamples. `progress` is called after each member, with the counts `finished`,
    `failed` and `members`. A resumed run may change `threshold`, `resamples` and `repeats`.
    """
    from distbn.run.ensemble import EnsembleJob

    return EnsembleJob.run(data, options)


@takes(PosteriorOptions)
def learn_posterior(data: Data, **options: Any) -> PosteriorResult:
    """Sample networks from their posterior, until independent ladders of chains agree.

    The result's `strengths` are the arcs' probabilities, and its network is their consensus.
    `progress` is called after each round, with `sweeps`, `most_sweeps` and `disagreement`. A
    resumed run may change `tolerance`, `threshold` and the limits.
    """
    from distbn.run.posterior import PosteriorJob

    return PosteriorJob.run(data, options)


@takes(ParetoOptions)
def learn_pareto(data: Data, target: str, **options: Any) -> ParetoResult:
    """Find the networks that trade MDL against the cross-validated error or log-loss for `target`.

    The result's network is the member that `pick` names: "knee", "error", "log-loss", "mdl" or a
    row of the front. `progress` is as in `learn`.
    """
    from distbn.run.pareto import ParetoJob

    return ParetoJob.run(data, options | {"target": target})


@takes(FitOptions)
def fit(graph: GraphSource, data: Data, **options: Any) -> Result:
    """Estimate the tables of a graph, which is given as to `load_graph`.

    `add`, `remove` and `reverse` take a (parent, child) pair, or a list of them. A network keeps
    its bins and labels. With an arc list, the columns that it does not name are variables too.
    """
    from distbn.run.fit import fit_graph

    return fit_graph(graph, data, options)


@takes(ValidateOptions)
def validate(data: Data, **options: Any) -> Validation:
    """Cross-validate a whole pipeline, bins included: a learner with its options, or a `graph`.

    With a `target`, its predictions are measured beside those of three baselines. `progress` is
    called with the folds that are finished and all folds.
    """
    from distbn.analysis.validation.run import validate as run

    return run(data, options)


@takes(CheckOptions)
def check(network: GraphSource, data: Data, **options: Any) -> Check:
    """What each arc adds to the score, and tests of the independences that the graph implies."""
    from distbn.analysis.check import check_graph

    return check_graph(network, data, options)


@takes(GraphScoreOptions)
def score(network: GraphSource, data: Data, **options: Any) -> float:
    """The score of a graph on a table. A network's probabilities play no part."""
    from distbn.run.given import score_on_table

    checked = GraphScoreOptions.check(options)
    return score_on_table(read_graph(network), data, checked)[0]


@takes(FigureOptions)
def compare(
    network: GraphSource,
    reference: GraphSource,
    *,
    figure: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Comparison:
    """How a graph's arcs differ from those of a reference, which is taken as the truth.

    An arc list is taken to have the other graph's variables too. `figure` is a .pdf, .svg, .png or
    .dot file in which to draw the difference. The options are for that.
    """
    from distbn.model.export import write_figure
    from distbn.model.figures.difference import difference_figure

    checked = FigureOptions.check(options)
    if figure is None and (flags := checked.given()):
        raise InputError(f"{flags[0]} goes with --figure FILE.")
    found, true = read_graph(network), read_graph(reference)
    ours, theirs = found.subject(true.nodes), true.subject(found.nodes)
    comparison = compare_graphs(ours.dag, theirs.dag)
    if figure is not None:
        drawn = difference_figure(ours, theirs, comparison, checked)
        write_figure(drawn, Path(figure).expanduser(), overwrite, checked)
    return comparison
