"""A question too large for NumPy: search for an order, then solve it exactly or by sampling.

Effort is counted in cells and particles, never in seconds, so that an answer can be repeated.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy

import numpy as np

from distbn.jit import Floats
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.inference import kernels
from distbn.model.inference.buckets import (
    MAXIMISE,
    MEASURE,
    SUM,
    VALUES,
    WORK,
    Buckets,
    States,
    in_order,
    make_buckets,
    make_tables,
)
from distbn.model.inference.particles import (
    Population,
    draw_population,
    pooled,
    resample,
    search_beam,
    variables_to_draw,
)
from distbn.model.inference.question import Answer, Question
from distbn.model.inference.threads import in_threads
from distbn.model.inference.triangulation import make_graph
from distbn.model.model import Probabilities

EXACT_WORK = 300_000_000
"""Cells of buckets. With more, or with messages past MAX_INFERENCE_CELLS, an answer is sampled."""
PROPOSAL_WORK = 30_000_000
"""The same for the mini-buckets that guide the sampling."""
MOST_ORDERS = 1_000
PARTICLES = 2_048
POPULATIONS, MOST_POPULATIONS = 32, 128
"""More are drawn, in rounds, while a standard error is above GOOD_ERROR."""
GOOD_ERROR = 0.002
FULL_DRAWS = 10
"""Any number of draws of the tables share the effort of so many questions."""


class Solver:
    """The tables of one question, with an order in which the targets come last."""

    def __init__(self, question: Question, targets: Sequence[str] = (), effort: float = 1) -> None:
        factors = question.factors()
        others = {name for factor in factors for name in factor.scope} - {*targets}
        self.names, self.free, self.effort = [*sorted(others), *targets], len(others), effort
        place = {name: number for number, name in enumerate(self.names)}
        self.tables = make_tables(
            [question.model.arity(name) for name in self.names],
            [[place[name] for name in factor.scope] for factor in factors],
            [factor.logs for factor in factors],
        )
        self._masks = np.ones(len(place), np.bool_), np.zeros(len(factors), np.bool_)
        self.exact = self._search_orders() <= MAX_INFERENCE_CELLS and (
            self._measure(MAX_INFERENCE_CELLS)[0] <= EXACT_WORK * effort
        )
        self._most_cells = MAX_INFERENCE_CELLS
        if not self.exact:
            self.free = len(self.names)
            self._most_cells = self._affordable_cells()
        self.work, self._room = self._measure(self._most_cells)
        self._size = 1 if self.exact else max(64, round(PARTICLES * effort))
        self._targets = np.arange(len(others), len(place))

    def with_logs(self, logs: Floats) -> "Solver":
        """The same question, of other numbers."""
        other = copy(self)
        other.tables = self.tables._replace(logs=logs)
        return other

    def joint(self, seed: int | Sequence[int]) -> Answer:
        """The distribution of the targets, flattened."""
        buckets, log_known = self._eliminated(SUM)
        cells = int(self.tables.arity[self._targets].prod())
        if not self.exact:
            return self._sampled_joint(buckets, log_known, cells, np.random.default_rng(seed))
        logs, state = np.empty((1, cells)), np.zeros((1, len(self.names)), np.uint8)
        kernels.read_joint(self.tables, buckets, state[0], self._targets, logs[0])
        # Parts that are not joined to the targets only say whether the evidence is possible.
        total, sends_none = np.array([log_known]), buckets.sent[:, 0] == buckets.sent[:, 1]
        for variable in np.flatnonzero(sends_none[: self.free]).tolist():
            kernels.extend_particles(self.tables, buckets, variable, state, np.zeros(1), total)
        return Answer._make(each[0] for each in Answer.from_logs(logs + total))

    def log_total(self, seed: int) -> tuple[float, bool]:
        """The log probability of the evidence, and whether it is exact."""
        buckets, log_known = self._eliminated(SUM)
        count = 1 if self.exact else POPULATIONS
        found = self._populations(buckets, [], count, np.random.default_rng(seed))
        log_sum = np.logaddexp.reduce([each.log_total for each in found])
        return log_known + float(log_sum) - math.log(count), self.exact

    def likeliest(self) -> tuple[dict[str, int], float, bool]:
        """States of all the variables, the log of their weight, and whether none have more."""
        buckets, log_known = self._eliminated(MAXIMISE)
        state, log_weight = search_beam(self.tables, buckets, self._size)
        return self._named(state), log_known + log_weight, self.exact

    def draws(self, count: int, seed: Sequence[int]) -> list[dict[str, int]] | None:
        """States of all the variables, drawn given the evidence. None if that is impossible."""
        (buckets, _), rng = self._eliminated(SUM), np.random.default_rng(seed)
        found = self._populations(buckets, range(len(self.names)), count, rng)
        drawn = [
            self._named(each.particles[resample(each.weights, 1, rng)[0]])
            for each in found
            if each.log_total > -math.inf
        ]
        return [drawn[draw % len(drawn)] for draw in range(count)] if drawn else None

    def _search_orders(self) -> float:
        """Vary the bias of min-fill while that could save work. Returns the messages' cells."""
        graph, rng, best = make_graph(len(self.names)), np.random.default_rng(0), math.inf
        bias, order, cost_of_one = graph.bias.copy(), self.tables.order, 100 * len(self.names)
        for tried in range(1, MOST_ORDERS + 1):
            tables = in_order(self.tables, np.arange(len(self.names)))
            cells = kernels.find_order(tables, graph, *self._masks, self.free, best)
            if cells <= best:
                best, bias, order = cells, graph.bias.copy(), tables.order
            if tried * cost_of_one >= min(best / self.effort, MAX_INFERENCE_CELLS):
                break
            changed = rng.random(len(bias)) < 0.1
            graph.bias[:] = np.where(changed, rng.lognormal(0, 0.7, len(bias)), bias)
        self.tables = in_order(self.tables, order)
        return best

    def _affordable_cells(self) -> int:
        """The largest size of mini-buckets whose work is within the budget."""
        budget = PROPOSAL_WORK * self.effort
        sizes = (1 << bits for bits in reversed(range(int(budget).bit_length())))
        return next((cells for cells in sizes if self._measure(cells)[0] <= budget), 1)

    def _measure(self, most_cells: int) -> tuple[int, int]:
        """The work of eliminating with messages up to this size, and the room for them."""
        buckets, _ = self._pass(make_buckets(self.tables, most_cells, 0), MEASURE)
        return int(buckets.used[WORK]), int(buckets.used[VALUES]) - len(self.tables.logs)

    def _eliminated(self, how: int) -> tuple[Buckets, float]:
        return self._pass(make_buckets(self.tables, self._most_cells, self._room), how)

    def _pass(self, buckets: Buckets, how: int) -> tuple[Buckets, float]:
        state = np.zeros(len(self.names), np.uint8)
        known = kernels.pass_messages(self.tables, buckets, state, *self._masks, self.free, how)
        return buckets, known

    def _populations(
        self, buckets: Buckets, wanted: Sequence[int], count: int, rng: np.random.Generator
    ) -> Iterator[Population]:
        variables = variables_to_draw(self.tables, buckets, wanted)
        for _ in range(count):
            yield draw_population(self.tables, buckets, variables, self._size, rng)

    def _sampled_joint(
        self, buckets: Buckets, log_known: float, cells: int, rng: np.random.Generator
    ) -> Answer:
        arity, shares, totals = self.tables.arity[self._targets], [], []
        strides = cells // arity.cumprod()
        count = max(4, round(POPULATIONS * self.effort))
        while True:
            for each in self._populations(buckets, self._targets.tolist(), count, rng):
                found = each.particles[:, self._targets] @ strides
                shares.append(np.bincount(found, each.weights, cells))
                totals.append(each.log_total + log_known)
            answer = pooled(np.array(shares), np.array(totals), self._size)
            if answer.errors.max() <= GOOD_ERROR or len(totals) >= MOST_POPULATIONS * self.effort:
                return answer

    def _named(self, state: States) -> dict[str, int]:
        return dict(zip(self.names, state.tolist(), strict=True))


def solve_draws(
    question: Question,
    targets: Sequence[str],
    tables: Mapping[str, Probabilities],
    draws: int,
    seed: int,
) -> Answer:
    """The joint distribution of the targets as `[draw, cell]`. One order serves every draw."""
    solver = Solver(question, targets, min(1, FULL_DRAWS / draws))
    factors = question.factors(tables)

    def solve(draw: int) -> Answer:
        logs = [factor.logs[..., draw % factor.logs.shape[-1]].ravel() for factor in factors]
        return solver.with_logs(np.concatenate(logs)).joint([seed, draw])

    answers = in_threads(solve, range(draws), f"{draws:,} draws")
    return Answer._make(map(np.array, zip(*answers, strict=True)))
