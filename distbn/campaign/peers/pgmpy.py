"""pgmpy's hill climbing."""

import pandas as pd

from distbn.campaign.peers.common import PeerResult, Request, timed

METHODS = ("hc",)
SCORES = ("bic", "aic", "bdeu", "k2")


def require() -> None:
    """distbn itself depends on pgmpy."""


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    from pgmpy.causal_discovery import HillClimbSearch
    from pgmpy.structure_score import AIC, BIC, K2, BDeu

    states = {name: list(frame[name].cat.categories) for name in frame}
    prior = {"equivalent_sample_size": request.ess} if request.score == "bdeu" else {}
    score = {"bic": BIC, "aic": AIC, "bdeu": BDeu, "k2": K2}[request.score]
    learner = HillClimbSearch(
        scoring_method=score(frame, state_names=states, **prior),
        max_indegree=request.max_parents,
        return_type="dag",
        show_progress=False,
    )
    return timed(lambda: learner.fit(frame).causal_graph_.edges())
