"""The methods that are compared, and what is kept of each run."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import distbn
from benchmarks.accuracy.cases import Case
from distbn.campaign.peers import PEERS
from distbn.campaign.peers.bnlearn import require as rscript
from distbn.graph.dag import Arc, Dag
from distbn.graph.metrics import compare

COMMANDS = {"learn": "learn", "ensemble": "learn_ensemble", "posterior": "learn_posterior"}
NAMED = {"ensemble-0.1": "ensemble:score=k2,resampling=corrected,threshold=0.5,directions=majority"}
"""The default ensemble of release 0.1.0."""


class Outcome(NamedTuple):
    shd: int  # between equivalence classes
    true: list[float]  # the strength of each pair that is truly adjacent
    false: list[float]  # of each other pair that has any
    seconds: float  # of CPU

    @property
    def squared_error(self) -> float:
        return sum((1 - each) ** 2 for each in self.true) + sum(each**2 for each in self.false)


def find_method(name: str) -> Callable[[Case], Outcome]:
    """A peer, or a command with its options, such as `ensemble:score=bdeu,ess=10`."""
    if name in PEERS:
        return partial(_peer, name)
    command, options = _parsed(name)
    if command == "boot.strength":
        return partial(_boot_strength, **options)
    _load_kernels(COMMANDS[command])
    return partial(_ours, find_command(name))


def find_command(name: str) -> Callable[..., distbn.Result]:
    command, options = _parsed(name)
    return partial(getattr(distbn, COMMANDS[command]), workers=1, **options)


def outcome_of(case: Case, result: distbn.Result, seconds: float) -> Outcome:
    if not hasattr(result, "strengths"):
        return _of_one_graph(case, result.network.arcs, seconds)
    shd = distbn.compare(result.network, case.truth).shd_cpdag
    return _outcome(case, shd, result.strengths[["from", "to", "strength"]].values, seconds)


def _parsed(name: str) -> tuple[str, dict[str, Any]]:
    command, _, written = NAMED.get(name, name).partition(":")
    pairs = (each.split("=") for each in written.split(",") if each)
    return command, {key: _value(text) for key, text in pairs}


def _value(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text


def _ours(learn: Callable[..., distbn.Result], case: Case) -> Outcome:
    frame, start = case.frame, time.process_time()
    result = learn(frame, seed=case.sample)
    return outcome_of(case, result, time.process_time() - start)


@cache
def _load_kernels(function: str) -> None:
    getattr(distbn, function)(distbn.load("cancer").sample(50), workers=1, time_limit=0.1)


def _peer(name: str, case: Case) -> Outcome:
    found = PEERS[name](case.frame, seed=case.sample)
    return _of_one_graph(case, found.arcs, found.cpu_seconds)


def _boot_strength(case: Case, resamples: int = 100) -> Outcome:
    """Its averaged network may have undirected edges, so bnlearn measures the SHD itself."""
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("boot_strength.R")
        case.frame.apply(lambda column: column.cat.codes).to_csv(folder / "data.csv", index=False)
        pd.DataFrame(case.truth.arcs).to_csv(folder / "truth.csv", index=False)
        subprocess.run([rscript(), script, folder, str(resamples), str(case.sample)], check=True)
        shd, seconds = pd.read_csv(folder / "result.csv").iloc[0]
        strengths = pd.read_csv(folder / "strengths.csv")[["from", "to", "strength"]]
    return _outcome(case, int(shd), strengths.values, seconds)


def _of_one_graph(case: Case, arcs: Iterable[Arc], seconds: float) -> Outcome:
    """It is sure of its arcs: their strength is 1."""
    found, true = (Dag(case.truth.variables, some) for some in (arcs, case.truth.arcs))
    return _outcome(case, compare(found, true).shd_cpdag, [(*a, 1.0) for a in found.arcs], seconds)


def _outcome(case: Case, shd: int, strengths: Iterable[Any], seconds: float) -> Outcome:
    given = {frozenset(pair): float(strength) for *pair, strength in strengths if strength}
    true = [given.pop(frozenset(arc), 0.0) for arc in case.truth.arcs]
    return Outcome(shd, true, list(given.values()), float(seconds))
