"""Ready adapters for the searches of other libraries.

`PEERS["bnlearn-tabu"](frame, score="bic")` gives the arcs and the seconds of the search alone.
Each runs on one thread, with its library's defaults.
"""

from distbn.campaign.peers import bnlearn, causal_learn, flop, pgmpy, pyagrum

PEERS = {
    peer.name: peer
    for library in (pgmpy, pyagrum, bnlearn, causal_learn, flop)
    for peer in library.PEERS
}
