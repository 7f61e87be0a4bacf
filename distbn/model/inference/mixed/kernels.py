"""The kernels that Python calls. Each solves many rows, one after another."""

import math
from typing import NamedTuple

import numpy as np

from distbn.jit import FlagMatrix, Flags, FloatMatrix, Floats, Ints, Words, kernel, subkernel
from distbn.model.inference.mixed.normal import normal, scrambled, uniform
from distbn.model.inference.mixed.particles import (
    COUNT,
    SAMPLED,
    Effort,
    Particles,
    at,
    log_total,
    total_by_group,
)
from distbn.model.inference.mixed.plan import (
    MEASUREMENTS,
    MEMBERS,
    STEPS,
    Layout,
    Plan,
    begin_row,
    plan_component,
    plan_known,
)
from distbn.model.inference.mixed.steps import dot, root_at, solve


class Batch(NamedTuple):
    """Each array has a line for every row, or one for all."""

    rows: FloatMatrix  # states and numbers, with NaN for what is unknown
    is_set: FlagMatrix
    parameters: FloatMatrix
    seeds: Words


@kernel
def weigh_rows(
    net: Layout,
    plan: Plan,
    cloud: Particles,
    effort: Effort,
    batch: Batch,
    targets: Ints,
    found: FloatMatrix,
    counts: Ints,
    sampled: Flags,
    read: FlagMatrix,
) -> int:
    """While `found` has room. Returns how many rows that allowed.

    Each particle gets a line: its log weight, then each target's state or mean, and deviation.
    """
    used = 0
    for number in range(len(counts)):
        if used + len(cloud.groups) > len(found):
            return number
        row = batch.rows[number % len(batch.rows)]
        cloud.stream[0] = batch.seeds[number % len(batch.seeds)]
        begin_row(net, plan, row, batch.is_set[number % len(batch.is_set)])
        plan_component(net, plan, row, targets)
        solve(net, plan, cloud, effort, batch.parameters[number % len(batch.parameters)], row)
        counts[number], sampled[number] = cloud.status[COUNT], cloud.status[SAMPLED]
        for each in range(cloud.status[COUNT]):
            _describe(net, plan, cloud.cells[at(cloud, each) :], targets, found[used + each])
        used += cloud.status[COUNT]
        for variable in plan.steps[: plan.sizes[STEPS]]:
            read[number, variable] = True
            for parent in net.parents[net.starts[variable] : net.starts[variable + 1]]:
                read[number, parent] = True
    return len(counts)


@subkernel
def _describe(net: Layout, plan: Plan, one: Floats, targets: Ints, line: Floats) -> None:
    line[0] = one[0]
    for place in range(len(targets)):
        slot = plan.slot[targets[place]]
        line[1 + 2 * place], line[2 + 2 * place] = one[1 + slot], 0
        if net.arity[targets[place]] == 0:
            own = one[root_at(plan, slot) : root_at(plan, slot + 1)]
            line[2 + 2 * place] = math.sqrt(dot(own, own))


@kernel
def fill_rows(
    net: Layout,
    plan: Plan,
    cloud: Particles,
    effort: Effort,
    batch: Batch,
    filled: FloatMatrix,
    logs: Floats,
    sampled: Flags,
) -> None:
    """`filled` has the same number of copies of each row, and gets the values that are needed.

    `logs` gets each row's log-likelihood: with `effort.likeliest`, together with those states.
    """
    copies = len(filled) // len(logs)
    for number in range(len(logs)):
        row, mine = batch.rows[number], filled[number * copies : (number + 1) * copies]
        begin_row(net, plan, row, batch.is_set[number % len(batch.is_set)])
        for variable in range(len(row)):
            if math.isnan(row[variable]) and plan.needed[variable] and not plan.taken[variable]:
                plan.steps[0] = variable
                plan_component(net, plan, row, plan.steps[:1])
                cloud.stream[0] = scrambled(batch.seeds[number] + np.uint64(variable))
                solve(net, plan, cloud, effort, batch.parameters[0], row)
                total = log_total(cloud)
                sampled[number] |= cloud.status[SAMPLED] > 0
                if total > -math.inf and effort.likeliest:
                    total = _fill_likeliest(plan, cloud, mine[0])
                elif total > -math.inf:
                    _fill_at_random(plan, cloud, total, mine)
                logs[number] += total
        plan_known(net, plan, row)
        solve(net, plan, cloud, effort, batch.parameters[0], row)
        logs[number] += log_total(cloud)


@subkernel
def _fill_likeliest(plan: Plan, cloud: Particles, row: Floats) -> float:
    """The likeliest states, and the measurements' means given them. Returns their log weight."""
    count, best, members = cloud.status[COUNT], 0, plan.members[: plan.sizes[MEMBERS]]
    total_by_group(cloud, plan, count)
    for number in range(count):
        if cloud.totals[number] > cloud.totals[best] + 1e-10:
            best = number
    first = cloud.cells[at(cloud, best) :]
    for variable in members:
        row[variable] = first[1 + plan.slot[variable]]
    for number in range(count):
        if cloud.groups[number] == best:
            one, share = (
                cloud.cells[at(cloud, number) :],
                math.exp(cloud.logs[number] - cloud.totals[best]),
            )
            for variable in members:
                cell = 1 + plan.slot[variable]
                row[variable] += share * (one[cell] - first[cell])
    return cloud.totals[best]


@subkernel
def _fill_at_random(plan: Plan, cloud: Particles, total: float, copies: FloatMatrix) -> None:
    count, reached, noise = cloud.status[COUNT], 0.0, cloud.direction[: plan.sizes[MEASUREMENTS]]
    for number in range(count):
        reached += math.exp(cloud.logs[number] - total)
        cloud.totals[number] = reached
    for copy in range(len(copies)):
        share, chosen = uniform(cloud.stream) * reached, 0
        while cloud.totals[chosen] < share:
            chosen += 1
        one = cloud.cells[at(cloud, chosen) :]
        for place in range(len(noise)):
            noise[place] = normal(cloud.stream)
        for variable in plan.members[: plan.sizes[MEMBERS]]:
            slot = plan.slot[variable]
            shift = dot(noise, one[root_at(plan, slot) :]) if slot < len(noise) else 0.0
            copies[copy, variable] = one[1 + slot] + shift
