"""A Python callable as a learner: the user's own, or a ready adapter for a peer."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from numbers import Real
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from pydantic import NonNegativeInt

from distbn.campaign.learner import OFFERED, Learner, Options, Outcome, as_frame
from distbn.campaign.peers import PEERS
from distbn.campaign.sources import Split
from distbn.errors import InputError
from distbn.graph.dag import Arc
from distbn.run.options import ScoreOptions, checked


class Function(Learner):
    """`FILE.py:NAME` or `MODULE:NAME`. A file's text travels with it, and is part of its key."""

    def __init__(self, method: Any, folder: Path) -> None:
        super().__init__(method, folder)
        self._home, _, self._name = str(method).rpartition(":")
        if not self._home or not self._name:
            raise InputError(f"A function is FILE.py:NAME or MODULE:NAME, not {method!r}.")
        self._file = folder / f"{self._home.removesuffix('.py')}.py"
        self._source = self._file.read_bytes() if self._file.is_file() else None
        if self._source is None and self._home.endswith(".py"):
            raise InputError(f"{self._file} does not exist.")
        self._folder = str(folder)

    def takes(self) -> Collection[str]:
        return [*(name for name in OFFERED if name in self._parameters()), "set"]

    def content(self) -> object:
        return self._source or self._home, self._name, self.options

    def check(self, split: Split) -> None:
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
        offered = {"seed": seed, "target": split.target} | self.options
        given = {name: value for name, value in offered.items() if name in parameters}
        given.pop("set", None)
        return given | self.options.get("set", {})

    def _parameters(self) -> Collection[str]:
        return inspect.signature(self._callable()).parameters

    def _callable(self) -> Callable[..., Any]:
        if self._folder not in sys.path:
            sys.path.append(self._folder)  # last, where a user's `cluster.py` cannot hide ours
        try:
            with redirect_stdout(sys.stderr):
                module = _module(self._home, self._file, self._source)
            found = attrgetter(self._name)(module)
            inspect.signature(found)
        except (Exception, SystemExit) as error:
            raise InputError(f"Cannot load it: {type(error).__name__}: {error}") from None
        return found


class PeerOptions(ScoreOptions):
    max_parents: NonNegativeInt | None


class Peer(Learner):
    def takes(self) -> Collection[str]:
        return "score", "ess", "max_parents"

    def check(self, split: Split) -> None:
        checked(PeerOptions, {"max_parents": None} | self.options)
        PEERS[self.method].check(self.options["score"])

    def load(self) -> None:
        PEERS[self.method](pd.DataFrame({"a": [0, 1] * 5, "b": [1, 0] * 5}))

    def learn(self, split: Split, seed: int) -> Outcome:
        return _outcome(PEERS[self.method](as_frame(split.train), seed=seed, **self.options))


@cache
def _module(name: str, file: Path, source: bytes | None) -> ModuleType:
    if source is None:
        return import_module(name)
    module = ModuleType(f"distbn_campaign_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    exec(compile(source, file, "exec"), vars(module))
    return module


def _outcome(answer: Any) -> Outcome:
    """Pairs of names, a table of them, or anything that holds them as `arcs` or `edges`."""
    if isinstance(answer, pd.DataFrame):
        ends = answer[["from", "to"]] if {"from", "to"} <= set(answer) else answer
        return Outcome(_arcs(ends.to_numpy().tolist()), {})
    pairs = getattr(answer, "arcs", getattr(answer, "edges", answer))
    kinds = {"seconds": float, "cpu_seconds": float, "evaluations": int}
    told = {name: getattr(answer, name, None) for name in kinds}
    figures = {name: kinds[name](value) for name, value in told.items() if isinstance(value, Real)}
    if abs(figures.get("evaluations", 0)) >= 2**63:
        raise InputError(f"It reported {figures['evaluations']} evaluations, too many to store.")
    return Outcome(_arcs(pairs() if callable(pairs) else pairs), figures)


def _arcs(pairs: Any) -> list[Arc]:
    if isinstance(pairs, Iterable) and not isinstance(pairs, str):
        pairs = list(pairs)  # a generator's own errors are not ours to reword
    try:
        listed: list[Any] = [() if isinstance(pair, str) else pair for pair in pairs]
        return [(str(parent), str(child)) for parent, child in listed]
    except (TypeError, ValueError):
        raise InputError(f"It returned {pairs!r:.80}, not (parent, child) pairs.") from None
