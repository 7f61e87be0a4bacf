"""Sequential Monte Carlo, guided by the messages of mini-buckets (Lindsten et al. 2018).

Particles take states in the reverse of the order of elimination. A bucket that was not divided
draws exactly, and one that was changes the weights. Populations are independent, so the spread of
their answers measures the error.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.jit import FloatMatrix, Floats, Ints
from distbn.model.inference.buckets import NONE, Buckets, RowCodes, States, Tables
from distbn.model.inference.kernels import extend_particles, weigh_extensions
from distbn.model.inference.question import Answer


class Population(NamedTuple):
    particles: RowCodes
    weights: Floats
    """They sum to one, unless every particle was impossible."""
    log_total: float
    """Of an unbiased estimate of the sum over all states."""


def variables_to_draw(tables: Tables, buckets: Buckets, wanted: Sequence[int]) -> list[int]:
    """The wanted ones and those that change weights, after all that they are drawn from.

    The others stay summed out.
    """
    needed = buckets.sent[:, 1] - buckets.sent[:, 0] != 1
    needed[list(wanted)] = True
    for variable in tables.order.tolist():
        if needed[variable]:
            for scope in buckets.scopes[slice(*buckets.sent[variable])].tolist():
                needed[scope[: scope.index(NONE)]] = True
    return [variable for variable in tables.order[::-1].tolist() if needed[variable]]


def draw_population(
    tables: Tables, buckets: Buckets, variables: Sequence[int], size: int, rng: np.random.Generator
) -> Population:
    particles, logs = np.zeros((size, len(tables.arity)), np.uint8), np.zeros(size)
    for variable in variables:
        extend_particles(tables, buckets, variable, particles, rng.random(size), logs)
        if buckets.sent[variable, 1] - buckets.sent[variable, 0] > 1:
            weights, log_mean = _normalised(logs)
            if (weights**2).sum() > 2 / size:  # fewer than half of them count
                particles, logs[:] = particles[resample(weights, size, rng)], log_mean
    return Population(particles, *_normalised(logs))


def search_beam(tables: Tables, buckets: Buckets, width: int) -> tuple[States, float]:
    """The likeliest states that a beam search finds, and the log of their weight.

    After maximising in buckets that were not divided, a width of one finds the best of all.
    """
    beam, bounds = np.zeros((1, len(tables.arity)), np.uint8), np.zeros(1)
    for variable in tables.order[::-1].tolist():
        gains = np.empty((len(beam), tables.arity[variable]))
        weigh_extensions(buckets, variable, beam, gains)
        extended = (bounds[:, None] + gains).ravel()
        # Rounded so that a tie goes to the first state.
        best = np.argsort(-extended.round(10), kind="stable")[:width]
        best = best[: max(1, np.count_nonzero(extended > -math.inf))]
        beam, bounds = beam[best // gains.shape[1]], extended[best]
        beam[:, variable] = best % gains.shape[1]
    return beam[0], float(bounds[0])


def resample(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """Systematic resampling."""
    ends = weights.cumsum()
    return np.searchsorted(ends / ends[-1], (rng.random() + np.arange(size)) / size, side="right")


def thinned(population: Population, size: int, rng: np.random.Generator) -> Population:
    """So many particles of equal weight."""
    particles, weights, log_total = population
    chosen = resample(weights, size, rng) if log_total > -math.inf else np.zeros(size, np.int64)
    return Population(particles[chosen], np.full(size, 1 / size), log_total)


def reweighted(
    tables: Tables, population: Population, drawn: Sequence[FloatMatrix], draws: int
) -> tuple[FloatMatrix, Floats]:
    """The weights as `[particle, draw]` and the log totals, if the tables' logs were `drawn`."""
    logs = np.zeros((len(population.particles), draws))
    if population.log_total == -math.inf:
        return logs, np.full(draws, -math.inf)
    for table, others in enumerate(drawn):
        slots = tables.families[table] != NONE
        cells = (
            population.particles[:, tables.families[table, slots]] @ tables.strides[table, slots]
        )
        used, places = np.unique(cells, return_inverse=True)
        logs += (others[used] - tables.logs[tables.offsets[table] + used, None])[places]
    weights, log_means = zip(*map(_normalised, logs.T), strict=True)
    return np.column_stack(weights), population.log_total + np.array(log_means)


def pooled(shares: FloatMatrix, log_totals: Floats, size: int) -> Answer:
    """From the distribution that each population found, with errors by the jackknife."""
    count, (weights, log_mean) = len(shares), _normalised(log_totals)
    if log_mean == -math.inf:  # no particle met the evidence, which does not make it impossible
        return Answer(np.full(shares.shape[1], 1 / shares.shape[1]), np.full(shares.shape[1], 0.5))
    others = weights * (1 - np.eye(count))
    without = others @ shares / others.sum(axis=1, keepdims=True).clip(1e-300)
    variance = (count - 1) * without.var(axis=0)
    # A state that few particles reached, or none, is less certain than their agreement suggests.
    unseen = 3 * (weights**2).sum() / size
    # Populations that disagree on the total have missed much of it, and may all miss the same part.
    missed = 0.5 * (1 - 1 / (weights**2).sum() / count) ** 2
    return Answer(weights @ shares, np.sqrt(variance + unseen**2 + missed**2).clip(max=0.5))


def _normalised(logs: Floats) -> tuple[Floats, float]:
    """Weights that sum to one, and the log of their mean before that."""
    if (peak := logs.max()) == -math.inf:
        return np.zeros(len(logs)), peak
    weights = np.exp(logs - peak)
    return weights / weights.sum(), peak + math.log(weights.mean())
