"""A Python callable as a learner: the user's own, or a ready adapter for a peer."""

import inspect
from collections.abc import Callable, Collection, Iterable
from itertools import compress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from distbn.campaign.learner import OFFERED, Learner, Options, Outcome, as_frame, refuse_beyond
from distbn.campaign.peers import PEERS
from distbn.campaign.peers.common import DISCRETE
from distbn.campaign.peers.peer import kind_of_table
from distbn.campaign.sources import Split
from distbn.campaign.trace import reported_trace
from distbn.declaration import option
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc
from distbn.plugins import Plugin
from distbn.registry import find_score
from distbn.run.score_options import ScoreOptions
from distbn.scoring.graphs import varied


class Function(Learner):
    """`FILE.py:NAME` or `MODULE:NAME`. A file's text travels with it, and is part of its key."""

    def __init__(self, method: Any, folder: Path) -> None:
        super().__init__(method, folder)
        self._plugin = Plugin.named(str(method), folder)

    def takes(self) -> Collection[str]:
        return [*(name for name in OFFERED if name in self._parameters()), "set"]

    def content(self) -> object:
        return self._plugin.source or self._plugin.module, self._plugin.attribute, self.options

    def check(self, split: Split) -> None:
        advice = "A function gets them if it has a parameter of that name. "
        refuse_beyond(["blanks", *self._parameters()], split, advice)
        try:
            inspect.signature(self._callable()).bind(None, **self._keywords(split, 0))
        except TypeError as error:
            raise InputError(f"It cannot be called with a table and its `set`: {error}.") from None

    def load(self) -> None:
        self._callable()

    def learn(self, split: Split, seed: int) -> Outcome:
        return _outcome(self._callable()(as_frame(split.train), **self._keywords(split, seed)))

    def _keywords(self, split: Split, seed: int) -> Options:
        parameters = self._parameters()
        offered = {"seed": seed, "target": split.target} | _design(split) | self.options
        given = {name: value for name, value in offered.items() if name in parameters}
        given.pop("set", None)
        return given | self.options.get("set", {})

    def _parameters(self) -> Collection[str]:
        try:
            return inspect.signature(self._callable()).parameters
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None

    def _callable(self) -> Callable[..., Any]:
        return self._plugin.load()


class PeerOptions(ScoreOptions):
    max_parents: int | None = option(None, "A peer has no limit of its own.", ge=0)


class Peer(Learner):
    def __init__(self, method: str, folder: Path) -> None:
        super().__init__(method.strip().lower(), folder)

    def takes(self) -> Collection[str]:
        peer = PEERS[self.method]
        return (*peer.options, "set") if peer.settings.model_fields else peer.options

    def refusal(self, key: str, known: Collection[str]) -> InputError:
        if key not in (*OFFERED, "set", "knowledge"):
            return super().refusal(key, known)
        return InputError(f"{self.method} takes no `{key}`, only {listing(self.takes())}.")

    def check(self, split: Split) -> None:
        refuse_beyond([], split)
        peer, table = PEERS[self.method], split.train
        PeerOptions.check({name: value for name, value in self.options.items() if name != "set"})
        names = list(compress(table.names, varied(table)))
        peer.check(kind_of_table(names, table.numbers), peer.request(**self.options))

    def load(self) -> None:
        peer = PEERS[self.method]
        kind, scores = next(iter(peer.scores.items()))
        example = pd.DataFrame(np.random.default_rng(0).integers(2, size=(20, 3))).add_prefix("v")
        score = {"score": scores[0]} if scores else {}
        peer(example, numbers=[] if kind == DISCRETE else list(example), **score)

    def learn(self, split: Split, seed: int) -> Outcome:
        peer, table, options = PEERS[self.method], split.train, dict(self.options)
        if peer.takes_penalty and options["score"] == "bic":
            # The default that its graph is scored by.
            options.setdefault("penalty", find_score("bic").suited_to(table).penalty)
        return _outcome(peer(as_frame(table), seed=seed, numbers=table.numbers, **options))


def _design(split: Split) -> dict[str, Any]:
    """The weights and the interventions of the training rows, if there are any."""
    table, design = split.train, dict[str, Any]()
    if table.weighted:
        design["weights"] = pd.Series(table.weights)
    if table.intervened is not None:
        design["interventions"] = pd.DataFrame(table.intervened.T, columns=table.names, copy=True)
    return design


def _outcome(answer: Any) -> Outcome:
    """Pairs of names, a table of them, or anything that holds them as `arcs` or `edges`."""
    if isinstance(answer, pd.DataFrame):
        ends = answer[["from", "to"]] if {"from", "to"} <= set(answer) else answer
        return Outcome(_arcs(ends.to_numpy().tolist()), {})
    pairs = getattr(answer, "arcs", getattr(answer, "edges", answer))
    kinds = {"seconds": float, "cpu_seconds": float, "evaluations": int}
    given = {name: getattr(answer, name, None) for name in kinds}
    figures = {name: kinds[name](value) for name, value in given.items() if isinstance(value, Real)}
    if abs(figures.get("evaluations", 0)) >= 2**63:
        raise InputError(f"It reported {figures['evaluations']} evaluations, too many to store.")
    trace = reported_trace(getattr(answer, "trace", None))
    return Outcome(_arcs(pairs() if callable(pairs) else pairs), figures | trace)


def _arcs(pairs: Any) -> list[Arc]:
    if isinstance(pairs, Iterable) and not isinstance(pairs, str):
        pairs = list(pairs)  # a generator's own errors are not ours to reword
    try:
        listed: list[Any] = [() if isinstance(pair, str) else pair for pair in pairs]
        return [(str(parent), str(child)) for parent, child in listed]
    except (TypeError, ValueError):
        raise InputError(f"It returned {pairs!r:.80}, not (parent, child) pairs.") from None
