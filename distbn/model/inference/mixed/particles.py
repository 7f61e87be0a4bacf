"""A population of particles: copying, thinning and merging them."""

import math
from typing import NamedTuple

import numpy as np

from distbn.jit import Floats, Ints, Words, inline_kernel, subkernel
from distbn.model.inference.mixed.normal import scrambled, uniform
from distbn.model.inference.mixed.plan import MEASUREMENTS, MEMBERS, Plan

ROOM = 1 << 23
"""The numbers in all the particles of a population."""

COUNT, SIDE, LENGTH, MOST, SIZE, SAMPLED, DRAWN = range(7)


class Effort(NamedTuple):
    exact: int
    """The most configurations that are all kept."""
    size: int
    """The particles of a population that is sampled."""
    likeliest: bool = False
    """Whether to keep the likeliest configurations instead of random ones."""


class Particles(NamedTuple):
    """A particle holds its log weight, each slot's state or mean, each slot's guessed log
    probability, and a square root of the measurements' covariance, row by row."""

    cells: Floats  # two halves, which take turns
    status: Ints  # COUNT and LENGTH of the particles, Effort as room allows, and what has happened
    logs: Floats  # of the candidates' weights. A candidate is `state * count + particle`
    copies: Floats  # how many each candidate may expect
    totals: Floats
    groups: Ints  # for each particle, the first with the same states
    digests: Words
    buckets: Ints
    direction: Floats
    scores: Floats  # one for each state
    stream: Words


def make_particles(arity: Ints, effort: Effort) -> Particles:
    most, states = max(effort.exact, 2 * effort.size) + 2, max(int(arity.max()), 1)
    longest = 1 + 2 * len(arity) + int(np.count_nonzero(arity == 0)) ** 2
    logs, copies, totals = np.empty((3, most * states))
    return Particles(
        np.empty(2 * max(min(ROOM, most * longest), 6 * longest)),
        np.zeros(DRAWN + 1, np.int64),
        logs,
        copies,
        totals,
        np.empty(most, np.int64),
        np.empty(most, np.uint64),
        np.empty(2 * most, np.int64),
        np.empty(len(arity)),
        np.empty(states),
        np.zeros(1, np.uint64),
    )


@inline_kernel
def at(cloud: Particles, number: int) -> int:
    """Where a particle starts among the cells."""
    return cloud.status[SIDE] + number * cloud.status[LENGTH]


@subkernel
def start(cloud: Particles, plan: Plan, effort: Effort) -> None:
    status = cloud.status
    status[COUNT], status[SAMPLED], status[DRAWN] = 1, 0, 0
    status[LENGTH] = 1 + 2 * plan.sizes[MEMBERS] + plan.sizes[MEASUREMENTS] ** 2
    room = len(cloud.cells) // 2 // status[LENGTH] - 2
    status[MOST], status[SIZE] = min(effort.exact, room), min(effort.size, room // 2)
    for cell in range(at(cloud, 0), at(cloud, 1)):
        cloud.cells[cell] = 0


@subkernel
def log_sum(logs: Floats) -> float:
    peak, total = -math.inf, 0.0
    for each in logs:
        peak = max(peak, each)
    if peak == -math.inf:
        return peak
    for each in logs:
        total += math.exp(each - peak)
    return peak + math.log(total)


@subkernel
def log_total(cloud: Particles) -> float:
    """It also makes the particles the candidates."""
    for number in range(cloud.status[COUNT]):
        cloud.logs[number] = cloud.cells[at(cloud, number)]
    return log_sum(cloud.logs[: cloud.status[COUNT]])


@subkernel
def _resample(cloud: Particles, candidates: int, slot: int) -> None:
    """Systematically, with unbiased weights. A candidate's state goes into `slot`, if it is one."""
    count, length, made = cloud.status[COUNT], cloud.status[LENGTH], 0
    other_side = len(cloud.cells) // 2 - cloud.status[SIDE]
    new, reached = cloud.cells[other_side:], uniform(cloud.stream)
    for candidate in range(candidates):
        expected, old = cloud.copies[candidate], cloud.cells[at(cloud, candidate % count) :]
        copies = int(reached + expected)
        reached += expected - copies
        for _ in range(copies):
            for cell in range(length):
                new[made * length + cell] = old[cell]
            share = float(copies) if expected >= 1 else expected
            new[made * length] = cloud.logs[candidate] - math.log(share)
            if slot >= 0:
                new[made * length + 1 + slot] = candidate // count
            made += 1
    cloud.status[COUNT], cloud.status[SIDE] = made, other_side


@subkernel
def find_groups(cloud: Particles, plan: Plan) -> None:
    count = cloud.status[COUNT]
    for bucket in range(2 * count):
        cloud.buckets[bucket] = -1
    for number in range(count):
        digest, values = np.uint64(1), cloud.cells[at(cloud, number) + 1 :]
        for state in values[plan.sizes[MEASUREMENTS] : plan.sizes[MEMBERS]]:
            digest = scrambled(digest + np.uint64(state))
        cloud.digests[number] = digest
        place = np.int64(digest % np.uint64(2 * count))
        while cloud.buckets[place] >= 0 and cloud.digests[cloud.buckets[place]] != digest:
            place = (place + 1) % (2 * count)
        if cloud.buckets[place] < 0:
            cloud.buckets[place] = number
        cloud.groups[number] = cloud.buckets[place]


@subkernel
def total_by_group(cloud: Particles, plan: Plan, candidates: int) -> None:
    """The first candidate with the same states gets the log of their weight, and the rest none."""
    find_groups(cloud, plan)
    count = cloud.status[COUNT]
    for candidate in range(candidates):
        first = candidate - candidate % count + cloud.groups[candidate % count]
        cloud.totals[candidate] = -math.inf
        cloud.totals[first] = np.logaddexp(cloud.totals[first], cloud.logs[candidate])


@subkernel
def sum_out(cloud: Particles, plan: Plan, slot: int) -> None:
    """Particles that differ in nothing else become one."""
    count = cloud.status[COUNT]
    for number in range(count):
        cloud.cells[at(cloud, number) + 1 + slot] = 0
    log_total(cloud)
    total_by_group(cloud, plan, count)
    for number in range(count):
        cloud.logs[number] = cloud.totals[number]
        cloud.copies[number] = cloud.totals[number] > -math.inf
    _resample(cloud, count, -1)


@subkernel
def _keep_likeliest(cloud: Particles, plan: Plan, candidates: int, width: int) -> None:
    """So many configurations, found by bisection on their weight."""
    total_by_group(cloud, plan, candidates)
    count, high = cloud.status[COUNT], log_sum(cloud.logs[:candidates]) + 1
    low = high - 700
    for candidate in range(candidates):  # so that there are no ties
        cloud.totals[candidate] -= 1e-10 * candidate
    for _ in range(48):
        middle, above = (low + high) / 2, 0
        for total in cloud.totals[:candidates]:
            above += total >= middle
        low, high = (middle, high) if above >= width else (low, middle)
    for candidate in range(candidates):
        if cloud.totals[candidate - candidate % count + cloud.groups[candidate % count]] < low:
            cloud.logs[candidate] = -math.inf


@subkernel
def _share_out(cloud: Particles, candidates: int, kept: int) -> None:
    """The heavy ones stay, and the rest by chance (Fearnhead and Clifford 2003)."""
    total, threshold, heavy = log_sum(cloud.logs[:candidates]), 1 / kept, 0
    weights = cloud.copies[:candidates]
    for candidate in range(candidates):
        weights[candidate] = math.exp(cloud.logs[candidate] - total)
    while True:
        found, light = 0, 0.0
        for weight in weights:
            found, light = (found + 1, light) if weight >= threshold else (found, light + weight)
        if found <= heavy or found >= kept or light < 1e-280:
            break
        heavy, threshold = found, light / (kept - found)
    for candidate in range(candidates):
        weights[candidate] = min(weights[candidate] / threshold, 1.0)


@subkernel
def branch(cloud: Particles, plan: Plan, effort: Effort, slot: int, states: int) -> None:
    """The candidates become the particles: all of them, while there is room."""
    status, alive = cloud.status, 0
    candidates = states * status[COUNT]
    for candidate in range(candidates):
        cloud.copies[candidate] = cloud.logs[candidate] > -math.inf
        alive += cloud.logs[candidate] > -math.inf
    if alive > (2 * status[SIZE] if status[SAMPLED] else status[MOST]):
        status[SAMPLED] = 1
        if effort.likeliest:
            width = 1 + status[SIZE] // 16 if status[DRAWN] else status[SIZE]
            _keep_likeliest(cloud, plan, candidates, width)
        _share_out(cloud, candidates, 2 * status[SIZE])
    _resample(cloud, candidates, slot)


@subkernel
def prepare_draws(cloud: Particles) -> None:
    """Copies for the first draws, and again whenever fewer than half of the particles count."""
    status, total, squares = cloud.status, log_total(cloud), 0.0
    count, size = status[COUNT], status[SIZE]
    # At first the weights are not final, so a light configuration gets some copies too.
    evenly = 0.0 if status[DRAWN] else 0.25
    for number in range(count):
        share = math.exp(cloud.logs[number] - total) if total > -math.inf else 0.0
        cloud.copies[number] = size * ((1 - evenly) * share + evenly / count) if share else 0.0
        squares += share**2
    if not status[DRAWN] or squares > 2 / size:
        _resample(cloud, count, -1)
    status[SAMPLED] = status[DRAWN] = 1
