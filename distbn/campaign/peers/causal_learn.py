"""causal-learn's PC and GES."""

from functools import partial

import numpy as np
import pandas as pd

from distbn.campaign.peers.common import (
    DISCRETE,
    GAUSSIAN,
    PcSettings,
    PeerResult,
    Request,
    pairs_in,
    require_package,
    score_suffix,
    timed,
)
from distbn.campaign.peers.peer import Peer

TAIL, ARROWHEAD = -1, 1
require = partial(require_package, "causallearn", "causal-learn")


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.GES import ges
    from threadpoolctl import threadpool_limits

    rows, measured = frame.to_numpy(), bool(score_suffix(frame))

    def learn() -> list[tuple[int, int]]:
        if request.method == "pc":
            test = "fisherz" if measured else "gsq"
            return _pairs(pc(rows, request.settings["alpha"], test, show_progress=False).G.graph)
        if measured:
            return _pairs(ges(rows, "local_score_BIC", lambda_value=request.penalty / 2)["G"].graph)
        return _pairs(ges(rows, "local_score_BDeu")["G"].graph)

    with threadpool_limits(1):
        return timed(learn)


def _pairs(marks: np.ndarray) -> list[tuple[int, int]]:
    """`marks[a, b]` is the mark at a on the edge to b. Two like marks give the pair both ways."""
    backwards = (marks == ARROWHEAD) & (marks.T == TAIL)
    return pairs_in((marks != 0) & ~backwards)


PEERS = [
    Peer(
        "causal-learn-pc",
        "pc",
        search,
        require,
        scores={DISCRETE: (), GAUSSIAN: ()},
        options=(),
        settings=PcSettings,
        gives_class=True,
    ),
    Peer(
        "causal-learn-ges",
        "ges",
        search,
        require,
        scores={DISCRETE: ("bdeu",), GAUSSIAN: ("bic",)},
        options=("score", "ess", "penalty"),  # its `maxP` counts only the arcs that a class directs
        takes_penalty=True,
        takes_ess=False,
        gives_class=True,
    ),
]
