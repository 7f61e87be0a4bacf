"""bnlearn's hc, tabu, mmhc, h2pc and pc.stable, each in an R process of its own."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from distbn.campaign.peers.common import (
    DISCRETE,
    GAUSSIAN,
    MIXED,
    PcSettings,
    PeerResult,
    Request,
    score_suffix,
)
from distbn.campaign.peers.peer import Peer
from distbn.errors import InputError

SCORES = {
    DISCRETE: ("bic", "aic", "bdeu", "k2", "qnml", "bds", "fnml", "ebic"),
    GAUSSIAN: ("bic", "aic", "bge"),
    MIXED: ("bic", "aic"),
}
SCRIPT = Path(__file__).with_name("bnlearn.R")


def require() -> str:
    """The Rscript that RSCRIPT names, or else the one on the PATH."""
    rscript = shutil.which(os.environ.get("RSCRIPT") or "Rscript")
    if rscript is None:
        raise InputError(
            "bnlearn needs R, and no Rscript was found. Install R and bnlearn (conda-forge's "
            "r-bnlearn has both), and put Rscript on the PATH or its path in RSCRIPT."
        )
    if not _has_bnlearn(rscript):
        raise InputError(f'{rscript} cannot load bnlearn. In R, run install.packages("bnlearn").')
    return rscript


@cache
def _has_bnlearn(rscript: str) -> bool:
    return subprocess.run([rscript, "-e", "library(bnlearn)"], capture_output=True).returncode == 0


def search(frame: pd.DataFrame, request: Request) -> PeerResult:
    states = [0 if kind == "float64" else len(kind.categories) for kind in frame.dtypes]
    score = request.score + ("" if request.score == "bge" else score_suffix(frame))
    most = "Inf" if request.max_parents is None else request.max_parents
    with tempfile.NamedTemporaryFile(prefix="distbn-") as table:
        np.array([len(states), len(frame), *states], np.int32).tofile(table.file)
        for name, count in zip(frame, states, strict=True):
            column = frame[name].cat.codes.astype(np.int32) if count else frame[name]
            column.to_numpy().tofile(table.file)
        table.flush()
        seed = request.seed % 2**31
        arguments = [table.name, request.method, score, request.ess, most, seed, request.penalty]
        arguments += request.settings.values()
        run = subprocess.run(
            [require(), SCRIPT, *map(str, arguments)], capture_output=True, text=True
        )
    if run.returncode:
        raise RuntimeError(f"bnlearn failed: {' '.join(run.stderr.split())[-500:]}")
    (seconds, cpu_seconds, evaluations), *arcs = map(str.split, run.stdout.splitlines())
    pairs = [(int(parent), int(child)) for parent, child in arcs]
    return PeerResult(pairs, float(seconds), float(cpu_seconds), int(evaluations))


PEERS = [
    *(
        Peer(f"bnlearn-{method}", method, search, require, SCORES, takes_penalty=True)
        for method in ("hc", "tabu", "mmhc", "h2pc")
    ),
    Peer(
        "bnlearn-pc",
        "pc.stable",
        search,
        require,
        scores=dict.fromkeys(SCORES, ()),
        options=(),
        settings=PcSettings,
        gives_class=True,
    ),
]
