"""pgmpy's hill climbing."""

from typing import Any

import pandas as pd

from distbn.campaign.peers.common import (
    DISCRETE,
    GAUSSIAN,
    MIXED,
    PeerResult,
    Request,
    score_suffix,
    timed,
)
from distbn.campaign.peers.peer import Peer

SCORES = {DISCRETE: ("bic", "aic", "bdeu", "k2"), GAUSSIAN: ("bic", "aic"), MIXED: ("bic", "aic")}


def require() -> None:
    """distbn itself depends on pgmpy."""


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    from pgmpy.causal_discovery import HillClimbSearch

    if suffix := score_suffix(frame):  # whose scores put the columns' names into formulas
        frame, score = frame.add_prefix("v"), request.score + suffix
    else:
        score = _discrete_score(frame, request)
    learner = HillClimbSearch(
        scoring_method=score,
        max_indegree=request.max_parents,
        return_type="dag",
        show_progress=False,
    )
    found, place = timed(lambda: learner.fit(frame).causal_graph_.edges()), frame.columns.get_loc
    return found._replace(arcs=[(place(parent), place(child)) for parent, child in found.arcs])


def _discrete_score(frame: pd.DataFrame, request: Request) -> Any:
    from pgmpy.structure_score import AIC, BIC, K2, BDeu

    states = {name: list(frame[name].cat.categories) for name in frame}
    prior = {"equivalent_sample_size": request.ess} if request.score == "bdeu" else {}
    score = {"bic": BIC, "aic": AIC, "bdeu": BDeu, "k2": K2}[request.score]
    return score(frame, state_names=states, **prior)


PEERS = [Peer("pgmpy-hc", "hc", search, require, SCORES)]
