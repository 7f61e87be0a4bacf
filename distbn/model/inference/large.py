"""A question too large for NumPy: search for an order, then solve it exactly or by sampling.

Effort is counted in cells and particles, never in seconds, so that an answer can be repeated.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy

import numpy as np

from distbn.jit import FloatMatrix, Floats, Ints
from distbn.limits import MAX_INFERENCE_CELLS
from distbn.model.inference import kernels
from distbn.model.inference.buckets import (
    MAXIMISE,
    MEASURE,
    SUM,
    VALUES,
    WORK,
    Buckets,
    RowCodes,
    States,
    in_order,
    make_buckets,
    make_tables,
)
from distbn.model.inference.elimination import Factor
from distbn.model.inference.particles import (
    Population,
    draw_population,
    pooled,
    reweighted,
    search_beam,
    thinned,
    variables_to_draw,
)
from distbn.model.inference.question import Answer, Question
from distbn.model.inference.threads import in_threads
from distbn.model.inference.triangulation import make_graph
from distbn.model.model import Model, Probabilities

EXACT_WORK = 300_000_000
"""Cells of buckets. With more, or with messages past MAX_INFERENCE_CELLS, an answer is sampled."""
PROPOSAL_WORK = 30_000_000
"""The same for the mini-buckets that guide the sampling."""
MOST_ORDERS = 1_000
PARTICLES = 2_048
POPULATIONS, MOST_POPULATIONS = 32, 128
"""More are drawn, in rounds, while a standard error is above GOOD_ERROR."""
GOOD_ERROR = 0.002
WORK_OF_DRAWS = 3
"""All draws of the tables together may take so many times EXACT_WORK."""
KEPT_PARTICLES = 512
"""Of each population, to be weighed again under every draw."""


class Solver:
    """The factors of one question, with an order in which the targets come last."""

    def __init__(
        self, model: Model, factors: Sequence[Factor], targets: Sequence[str] = (), draws: int = 1
    ) -> None:
        others = {name for factor in factors for name in factor.scope} - {*targets}
        self.names, self.free = [*sorted(others), *targets], len(others)
        place = {name: number for number, name in enumerate(self.names)}
        self.tables = make_tables(
            [model.arity(name) for name in self.names],
            [[place[name] for name in factor.scope] for factor in factors],
            [factor.logs for factor in factors],
        )
        self._masks = np.ones(len(place), np.bool_), np.zeros(len(factors), np.bool_)
        self.exact = self._search_orders(draws) <= MAX_INFERENCE_CELLS and (
            self._measure(MAX_INFERENCE_CELLS)[0] <= EXACT_WORK * min(1, WORK_OF_DRAWS / draws)
        )
        self._most_cells = MAX_INFERENCE_CELLS
        if not self.exact:
            self.free = len(self.names)
            self._most_cells = self._affordable_cells()
        self.work, self._room = self._measure(self._most_cells)
        self._size = 1 if self.exact else PARTICLES
        self._targets = np.arange(len(others), len(place))
        self._cells = math.prod(map(model.arity, targets))

    def joint(self, seed: int) -> Answer:
        """The distribution of the targets, flattened."""
        buckets, log_known = self._eliminated(SUM)
        if self._impossible(buckets, log_known):
            return Answer(np.full(self._cells, np.nan), np.zeros(self._cells))
        if not self.exact:
            return self._sampled_joint(buckets, seed)
        logs, state = np.empty((1, self._cells)), np.zeros(len(self.names), np.uint8)
        kernels.read_joint(self.tables, buckets, state, self._targets, logs[0])
        return Answer._make(each[0] for each in Answer.from_logs(logs))

    def reweighted_joints(self, drawn: Sequence[FloatMatrix], draws: int, seed: int) -> Answer:
        """The same for other logs of each factor, given as `[cell, draw]`.

        One set of particles serves every draw, so its noise hardly adds to their spread.
        """
        (buckets, _), rng = self._eliminated(SUM), np.random.default_rng(seed)
        found = self._populations(buckets, range(len(self.names)), POPULATIONS, rng)
        kept = [thinned(each, KEPT_PARTICLES, rng) for each in found]

        def weigh(each: Population) -> tuple[FloatMatrix, Floats]:
            weights, log_totals = reweighted(self.tables, each, drawn, draws)
            shares = np.zeros((self._cells, draws))
            np.add.at(shares, self._cell(each.particles), weights)
            return shares, log_totals

        weighed = in_threads(weigh, kept, f"{draws:,} draws")
        shares, totals = map(np.array, zip(*weighed, strict=True))
        return _stacked(pooled(shares[..., d], totals[:, d], KEPT_PARTICLES) for d in range(draws))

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
            self._named(thinned(each, 1, rng).particles[0])
            for each in found
            if each.log_total > -math.inf
        ]
        return [drawn[draw % len(drawn)] for draw in range(count)] if drawn else None

    def _search_orders(self, draws: int) -> float:
        """Vary the bias of min-fill while that could save work. Returns the messages' cells."""
        graph, rng, best = make_graph(len(self.names)), np.random.default_rng(0), math.inf
        bias, order, cost_of_one = graph.bias.copy(), self.tables.order, 100 * len(self.names)
        for tried in range(1, MOST_ORDERS + 1):
            tables = in_order(self.tables, np.arange(len(self.names)))
            cells = kernels.find_order(tables, graph, *self._masks, self.free, best)
            if cells <= best:
                best, bias, order = cells, graph.bias.copy(), tables.order
            if tried * cost_of_one >= min(best * draws, MAX_INFERENCE_CELLS):
                break
            changed = rng.random(len(bias)) < 0.1
            graph.bias[:] = np.where(changed, rng.lognormal(0, 0.7, len(bias)), bias)
        self.tables = in_order(self.tables, order)
        return best

    def _affordable_cells(self) -> int:
        """The largest size of mini-buckets whose work is within the budget."""
        sizes = (1 << bits for bits in reversed(range(PROPOSAL_WORK.bit_length())))
        return next((cells for cells in sizes if self._measure(cells)[0] <= PROPOSAL_WORK), 1)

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

    def _impossible(self, buckets: Buckets, log_known: float) -> bool:
        """Whether a bucket that ends a tree has no weight. Divided buckets may fail to show it."""
        state, total = np.zeros((1, len(self.names)), np.uint8), np.array([log_known])
        sends_none = buckets.sent[: self.free, 0] == buckets.sent[: self.free, 1]
        for variable in np.flatnonzero(sends_none).tolist():
            kernels.extend_particles(self.tables, buckets, variable, state, np.zeros(1), total)
        return bool(total[0] == -math.inf)

    def _populations(
        self, buckets: Buckets, wanted: Sequence[int], count: int, rng: np.random.Generator
    ) -> Iterator[Population]:
        variables = variables_to_draw(self.tables, buckets, wanted)
        for _ in range(count):
            yield draw_population(self.tables, buckets, variables, self._size, rng)

    def _sampled_joint(self, buckets: Buckets, seed: int) -> Answer:
        rng, shares, totals = np.random.default_rng(seed), [], []
        while True:
            for each in self._populations(buckets, self._targets.tolist(), POPULATIONS, rng):
                shares.append(np.bincount(self._cell(each.particles), each.weights, self._cells))
                totals.append(each.log_total)
            answer = pooled(np.array(shares), np.array(totals), PARTICLES)
            if answer.errors.max() <= GOOD_ERROR or len(totals) >= MOST_POPULATIONS:
                return answer

    def _cell(self, particles: RowCodes) -> Ints:
        """Of the targets' joint distribution."""
        return particles[:, self._targets] @ (
            self._cells // self.tables.arity[self._targets].cumprod()
        )

    def _named(self, state: States) -> dict[str, int]:
        return dict(zip(self.names, state.tolist(), strict=True))


def solve_draws(
    question: Question, targets: Sequence[str], tables: Mapping[str, Probabilities], seed: int
) -> Answer:
    """The joint distribution of the targets as `[draw, cell]`."""
    means = {name: table.mean(axis=0, keepdims=True) for name, table in tables.items()}
    draws = max(map(len, tables.values()), default=1)
    solver = Solver(question.model, question.factors(means), targets, draws)
    if draws == 1:
        return Answer._make(each[None] for each in solver.joint(seed))
    drawn = [each.logs.reshape(-1, each.logs.shape[-1]) for each in question.factors(tables)]
    if not solver.exact:
        return solver.reweighted_joints(drawn, draws, seed)

    def solve(draw: int) -> Answer:
        logs, other = (
            np.concatenate([each[:, draw % each.shape[1]] for each in drawn]),
            copy(solver),
        )
        other.tables = solver.tables._replace(logs=logs)
        return other.joint(seed)

    return _stacked(in_threads(solve, range(draws), f"{draws:,} draws"))


def _stacked(answers: Iterable[Answer]) -> Answer:
    return Answer._make(map(np.array, zip(*answers, strict=True)))
