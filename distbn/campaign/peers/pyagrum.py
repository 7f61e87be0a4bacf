"""pyAgrum's hill climbing, tabu search and MIIC."""

from functools import partial

import pandas as pd

from distbn.campaign.peers.common import DISCRETE, PeerResult, Request, require_package, timed
from distbn.campaign.peers.peer import Peer

METHODS = {"hc": "useGreedyHillClimbing", "tabu": "useLocalSearchWithTabuList", "miic": "useMIIC"}
_SCORES = {"bic": "useScoreBIC", "aic": "useScoreAIC", "bdeu": "useScoreBDeu", "k2": "useScoreK2"}
require = partial(require_package, "pyagrum", "pyagrum")


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    import pyagrum

    template = pyagrum.BayesNet()  # declares the states that no row shows
    for name in frame:
        template.add(pyagrum.RangeVariable(f"v{name}", "", 0, len(frame[name].cat.categories) - 1))
    learner = pyagrum.BNLearner(frame.add_prefix("v"), template)
    learner.setNumberOfThreads(1)
    getattr(learner, METHODS[request.method])()
    if request.method != "miic":
        getattr(learner, _SCORES[request.score])()
        if request.score == "bdeu" and request.ess != 1:
            learner.useBDeuPrior(request.ess - 1)  # on top of the 1 that its BDeu holds
    if request.max_parents is not None:
        learner.setMaxIndegree(request.max_parents)
    found = timed(lambda: learner.learnDAG().arcs())
    column = {learner.idFromName(f"v{name}"): name for name in frame}
    return found._replace(arcs=[(column[parent], column[child]) for parent, child in found.arcs])


PEERS = [
    Peer(f"pyagrum-{name}", name, search, require, {DISCRETE: tuple(_SCORES)}) for name in METHODS
]
