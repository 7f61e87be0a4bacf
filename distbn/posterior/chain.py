"""A chain at one temperature. It is an island, whose migration is a swap with a neighbour."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags
from distbn.posterior.growth import grow_lists
from distbn.posterior.lists import Families, Lists, Weights, find_cores, weigh
from distbn.posterior.plan import (
    FIRST_ROUND,
    SURVEYED_GRAPHS,
    Plan,
    check_due,
    rounds_in,
    tuning_due,
)
from distbn.posterior.records import Batches, Estimate, Trace
from distbn.posterior.state import make_state
from distbn.posterior.swaps import decide_swap
from distbn.posterior.sweeps import run_sweeps
from distbn.posterior.target import score_families
from distbn.posterior.tuning import Arrays, Tuning
from distbn.posterior.visits import Visits, count_visits
from distbn.scoring.fixed_point import in_nats
from distbn.search.problem import Candidate
from distbn.search.rng import make_rng

FindStarts = Callable[[np.random.SeedSequence, Flags], NDArray[np.int16]]
"""A search, which gives good graphs at [graph, node, slot], the best first."""


class Status(NamedTuple):
    epochs: int
    sweeps: int
    evaluations: int
    score: float  # of its graph, with the prior
    inverse_temperature: float
    swap_chance: float  # with the next hotter chain, since the last tuning
    # Only in the epochs after which the driver needs them:
    starts: NDArray[np.int16] | None = None
    estimate: Estimate | None = None
    visits: Visits | None = None
    lists: Sequence[Families] = ()


class Memory:
    """All of a chain that a result is made from."""

    def __init__(self, plan: Plan, number: int) -> None:
        self.trace, self.batches = Trace(plan.capacity(number)), Batches()
        self.starts = np.zeros((0, 0, 0), np.int16)

    def graphs(self) -> NDArray[np.int16]:
        """Those that a cold chain has kept or, before its first sweep, its start."""
        return self.trace.graphs(*self.starts.shape[1:]) if self.trace.sweeps else self.starts[:1]

    def save(self) -> dict[str, NDArray[Any]]:
        return self.trace.save() | self.batches.save() | {"starts": self.starts}

    def restore(self, saved: Arrays) -> None:
        self.trace.restore(saved)
        self.batches.restore(saved)
        self.starts = saved["starts"]


class Chain:
    def __init__(
        self, number: int, plan: Plan, tuning: Tuning, seed: int, find_starts: FindStarts
    ) -> None:
        self._number, self._plan, self._tuning, self._seed = number, plan, tuning, seed
        (self._ladder, self._rung), self._find_starts = plan.place(number), find_starts
        self._rng = make_rng(np.random.SeedSequence(seed, spawn_key=(number,)))
        self._state = make_state(tuning.target.rules.required, np.zeros(plan.nodes, np.int64))
        self._memory, self._epochs, self._evaluations = Memory(plan, number), 0, 0
        self._swaps = np.zeros(2)  # the sum of their chances, and their number
        self._weighed: tuple[Lists, Weights] | None = None

    @property
    def finished(self) -> bool:
        """After a resume the last comparison may be of fewer sweeps, and then does not count."""
        plan, (epochs, tolerance_met) = self._plan, self._tuning.arrays["comparison"]
        agreed = plan.tolerance and epochs == self._epochs and tolerance_met <= plan.tolerance
        return bool(agreed) or self._memory.trace.sweeps >= plan.most_sweeps

    def step(self, halt: Flags) -> None:
        counter = self._tuning.target.scorer.evaluations
        before = int(counter[0])
        if self._epochs >= FIRST_ROUND:
            self._run_round()
        elif self._epochs:
            starts = self._tuning.arrays[f"starts.{self._ladder}"]
            self._move_to(starts[self._rung % len(starts)])
        elif self._rung == 0:
            seed = np.random.SeedSequence(self._seed, spawn_key=(self._number, 0))
            self._memory.starts = self._find_starts(seed, halt)
            self._move_to(self._memory.starts[0])
        self._evaluations += int(counter[0]) - before
        self._epochs += 1

    def emigrants(self, count: int) -> list[Candidate]:
        return [Candidate(self._state.graph, self._state.scores).copy()]

    def admit(self, immigrants: Sequence[Candidate]) -> None:
        """Both chains of a pair draw the same numbers, and so decide alike."""
        partner = self._plan.partner(self._number, self._epochs)
        if not immigrants or partner is None:
            return
        theirs, ours, is_colder = immigrants[0].copy(), self._state, self._number < partner
        graphs = (ours.graph, theirs.graph) if is_colder else (theirs.graph, ours.graph)
        ladder = self._tuning.arrays["inverse_temperatures"]
        gap = abs(ladder[self._rung] - ladder[self._plan.place(partner)[1]])
        rng = np.random.default_rng([self._seed, min(self._number, partner), self._epochs])
        nodes, chance = decide_swap(*graphs, self._tuning.moves.lists, gap, rng)
        ours.graph[nodes], ours.scores[nodes] = theirs.graph[nodes], theirs.scores[nodes]
        if is_colder:
            self._swaps += chance, 1

    def status(self) -> Status:
        """Its part of the tuning is done here, and so needs no saving: it follows from the rest."""
        epochs, (chances, swaps), memory = self._epochs, self._swaps, self._memory
        score, chance = in_nats(int(self._state.scores.sum())), chances / max(swaps, 1)
        counts = epochs, memory.trace.sweeps, self._evaluations
        status = Status(*counts, score, self._inverse_temperature, chance)
        if self._rung == 0 and check_due(epochs):
            status = status._replace(estimate=memory.batches.estimate(self._plan.round_sweeps))
        if self.finished:
            return status
        if epochs == 1 and self._rung == 0:
            return status._replace(starts=memory.starts, visits=count_visits(memory.starts))
        if tuning_due(epochs) and rounds_in(epochs):
            return status._replace(visits=self._visits())
        return status._replace(lists=self._grow_lists()) if tuning_due(epochs - 1) else status

    def save(self) -> Arrays:
        counts = np.array([self._epochs, self._evaluations])
        return self._memory.save() | self._arrays() | {"counts": counts}

    def restore(self, saved: Arrays) -> None:
        self._memory.restore(saved)
        self._epochs, self._evaluations = saved["counts"].tolist()
        for name, array in self._arrays().items():
            array[...] = saved[name]

    def _arrays(self) -> dict[str, NDArray[Any]]:
        graph, scores, *_ = self._state
        return {"graph": graph, "scores": scores, "rng": self._rng, "swaps": self._swaps}

    @property
    def _inverse_temperature(self) -> float:
        return float(self._tuning.arrays["inverse_temperatures"][self._rung])

    def _move_to(self, graph: NDArray[np.int16]) -> None:
        self._state.graph[:] = graph
        score_families(self._tuning.target, self._state.graph, self._state.scores)

    def _run_round(self) -> None:
        if tuning_due(self._epochs):
            self._swaps[:] = 0
        moves, (nodes, width) = self._tuning.moves, self._state.graph.shape
        arcs = np.empty((self._plan.round_sweeps, nodes * min(width, nodes)), np.int64)
        most = run_sweeps(self._state, moves, self._weights(moves.lists), arcs, self._rng)
        self._memory.trace.add(arcs[:, :most])
        if self._rung == 0:
            self._memory.batches.add(arcs[:, :most])

    def _weights(self, lists: Lists) -> Weights:
        known, wanted = self._weighed, self._inverse_temperature
        if not (known and known[0] is lists and known[1].inverse_temperature == wanted):
            known = self._weighed = lists, weigh(lists, wanted)
        return known[1]

    def _visits(self) -> Visits:
        """The cores count as much as the sets, which on few rows may all differ."""
        graphs, lists = (
            self._memory.trace.graphs(*self._state.graph.shape),
            self._tuning.moves.lists,
        )
        graphs = graphs[:: -(-len(graphs) // SURVEYED_GRAPHS)].copy()
        cores = np.full(graphs.shape[:2], NONE)
        for graph, found in zip(graphs, cores, strict=True):
            find_cores(lists, graph, found)
        return count_visits(np.concatenate([graphs, lists.sets[cores]]))

    def _grow_lists(self) -> list[Families]:
        visits, plan = self._tuning.part(Visits), self._plan
        own = range(self._number, plan.nodes, plan.chains)
        return grow_lists(self._tuning.target, visits, own, self._memory.trace.sweeps)
