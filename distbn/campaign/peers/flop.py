"""FLOP (Wienöbst, Henckel and Weichwald 2025), from the package flopsearch."""

from functools import partial
from typing import Annotated

import pandas as pd
from pydantic import Field

from distbn.campaign.peers.common import (
    GAUSSIAN,
    PeerResult,
    Request,
    Settings,
    pairs_in,
    require_package,
    timed,
)
from distbn.campaign.peers.peer import Peer


class FlopSettings(Settings):
    restarts: Annotated[int, Field(ge=0, le=10**9)] = 20


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    from flopsearch import flop

    rows, restarts = frame.to_numpy(), request.settings["restarts"]
    return timed(lambda: pairs_in(flop(rows, request.penalty, restarts=restarts)))


PEERS = [
    Peer(
        "flop",
        "flop",
        search,
        partial(require_package, "flopsearch", "flopsearch"),
        scores={GAUSSIAN: ("bic",)},
        options=("score", "penalty"),
        settings=FlopSettings,
        takes_penalty=True,
        gives_class=True,
    )
]
