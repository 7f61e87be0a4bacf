"""The functions of the Python interface. Their options are named as the command line's are."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from distbn.declaration import takes
from distbn.graph.metrics import Comparison
from distbn.graph.metrics import compare as compare_graphs
from distbn.model.load import load
from distbn.model.network import Network, model_of
from distbn.registry import find_score
from distbn.run.options import EnsembleOptions, LearnOptions
from distbn.run.pareto_options import ParetoOptions
from distbn.run.score_options import GraphScoreOptions

if TYPE_CHECKING:
    from distbn.data.sources import Data
    from distbn.run.ensemble import EnsembleResult
    from distbn.run.pareto import ParetoResult
    from distbn.run.result import Result

__all__ = ["compare", "learn", "learn_ensemble", "learn_pareto", "load", "score"]

NetworkSource = Network | str | os.PathLike[str]

# Each function imports its own work, so that a run loads only the kernels that it uses.


@takes(LearnOptions)
def learn(data: Data, **options: Any) -> Result:
    """Learn a network from a file, a DataFrame or an Arrow table. Bad input raises `InputError`.

    `knowledge` is a TOML file or a dict with its keys, and `set` a dict. `algorithm` and `score`
    may be classes built on `distbn.extend`. `progress` is given each epoch's rows of the history.
    With `out`, Ctrl-C saves the best network so far before it raises.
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


@takes(ParetoOptions)
def learn_pareto(data: Data, target: str, **options: Any) -> ParetoResult:
    """Find the networks that trade MDL against the cross-validated error or log-loss for `target`.

    The result's network is the member that `pick` names: "knee", "error", "log-loss", "mdl" or a
    row of the front. `progress` is as in `learn`.
    """
    from distbn.run.pareto import ParetoJob

    return ParetoJob.run(data, options | {"target": target})


@takes(GraphScoreOptions)
def score(network: NetworkSource, data: Data, **options: Any) -> float:
    """The score of a network's graph on a table. Its probabilities play no part."""
    from distbn.data.read import read_like
    from distbn.em.measures import graph_score

    checked = GraphScoreOptions.check(options)
    chosen = find_score(checked.score, checked.ess)
    chosen.check()
    model = model_of(_network(network))
    table = read_like(data, list(model.variables.values()), checked)
    if checked.missing == "state" and any(
        each.missing is not None and model.variables[each.name].missing is None
        for each in table.variables
    ):
        logging.getLogger("distbn").warning(
            "Blanks count as a state, which the network does not have. --missing em scores the "
            "observed cells alone."
        )
    return graph_score(table, model.dag, chosen)


def compare(network: NetworkSource, reference: NetworkSource) -> Comparison:
    """How a network's arcs differ from those of a reference, which is taken as the truth."""
    return compare_graphs(model_of(_network(network)).dag, model_of(_network(reference)).dag)


def _network(source: NetworkSource) -> Network:
    network: Any = getattr(source, "network", source)  # a result stands for its network
    return network if isinstance(network, Network) else load(network)
