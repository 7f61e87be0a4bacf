"""Running cells, in the process that a worker keeps for them."""

import logging
import time
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from distbn.campaign.grid import Cell
from distbn.campaign.learner import Learner
from distbn.campaign.measures import Evaluator
from distbn.campaign.sources import Source
from distbn.jit import load_kernels
from distbn.registry import ScoreSpec


class CellRunner:
    """Keeps what one cell shares with the next: its rows, and the code that it loaded."""

    def __init__(
        self, sources: Sequence[Source], learners: Sequence[Learner], score: ScoreSpec
    ) -> None:
        self._sources, self._learners, self._score = sources, learners, score
        self._loaded: set[int] = set()
        self._rows: tuple[int, int, int] | None = None

    def prepare(self, cell: Cell) -> None:
        if cell.variant not in self._loaded:
            logging.getLogger("distbn").setLevel(logging.ERROR)  # not the same notice in each cell
            self._learners[cell.variant].load()
            self._loaded.add(cell.variant)
        if self._rows != (rows := (cell.dataset, cell.seed, cell.fold)):
            split = self._sources[cell.dataset].split(cell.seed, cell.fold)
            if split.train.has_blanks:  # now, so that no clock counts the loading of EM's kernels
                import_module("distbn.run.incomplete")
                load_kernels()
            self._evaluator, self._rows = Evaluator(split, self._score), rows
        if (split := self._evaluator.split).train.numbers:  # other kernels than `load` has tried
            self._score.suited_to(split.train).load()
            self._learners[cell.variant].check(split)
            load_kernels()

    def run(self, cell: Cell) -> dict[str, Any]:
        learner = self._learners[cell.variant]
        start, cpu_start = time.perf_counter(), time.process_time()
        outcome = learner.learn(self._evaluator.split, cell.seed)
        figures: dict[str, Any] = {
            "seconds": time.perf_counter() - start,
            "cpu_seconds": time.process_time() - cpu_start,
            **outcome.figures,
        }
        if learner.score not in (None, self._score):
            figures.pop("trace", None)  # its scores could not be set beside the others'
        return figures | self._evaluator.measure(outcome)
