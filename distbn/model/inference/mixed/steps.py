"""Entering the variables of a component into its particles.

The unknown measurements are their means plus a matrix times independent standard normal numbers.
Updating that matrix (Potter's method) keeps twice the digits that a covariance would.
"""

import math

from distbn.jit import Floats, inline_kernel, subkernel
from distbn.model.inference.mixed.normal import (
    LOG_ROOT_TWO_PI,
    log_between,
    quantile_between,
    uniform,
)
from distbn.model.inference.mixed.particles import (
    COUNT,
    DRAWN,
    Effort,
    Particles,
    at,
    branch,
    log_sum,
    prepare_draws,
    start,
    sum_out,
)
from distbn.model.inference.mixed.plan import (
    CORRECT,
    GUESS,
    MEASUREMENTS,
    MEMBERS,
    RESTRICT,
    STEPS,
    Layout,
    Plan,
    has_unknown_measured_parent,
)

ROOTS = tuple(math.sqrt(each) for each in (1.25, 2, 3, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43))
"""The multiples of each spread evenly between whole numbers, and apart from those of the others."""


@inline_kernel
def root_at(plan: Plan, slot: int) -> int:
    """Where a measurement's row of the matrix starts in a particle."""
    return 1 + 2 * plan.sizes[MEMBERS] + slot * plan.sizes[MEASUREMENTS]


@inline_kernel
def _value(plan: Plan, row: Floats, one: Floats, variable: int) -> float:
    return one[1 + plan.slot[variable]] if math.isnan(row[variable]) else row[variable]


@inline_kernel
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@subkernel
def _line(net: Layout, plan: Plan, row: Floats, one: Floats, variable: int, state: int) -> int:
    """The place of an intercept, which its slopes follow, and a measurement's deviation."""
    line = 0
    for parent in net.parents[net.starts[variable] : net.measured_starts[variable]]:
        line = line * net.arity[parent] + int(_value(plan, row, one, parent))
    terms, states = (
        1 + net.starts[variable + 1] - net.measured_starts[variable],
        net.arity[variable],
    )
    return net.offsets[variable] + (
        (line * states + state) * terms if states else line * (terms + 1)
    )


@subkernel
def _mean(net: Layout, plan: Plan, row: Floats, one: Floats, variable: int, line: Floats) -> float:
    total, term = line[0], 1
    for parent in net.parents[net.measured_starts[variable] : net.starts[variable + 1]]:
        total, term = total + line[term] * _value(plan, row, one, parent), term + 1
    return total


@subkernel
def _direction(
    net: Layout, plan: Plan, row: Floats, one: Floats, variable: int, line: Floats, found: Floats
) -> None:
    """How that mean varies with the standard normal numbers."""
    for place in range(len(found)):
        found[place] = 0
    for term in range(net.starts[variable + 1] - net.measured_starts[variable]):
        parent = net.parents[net.measured_starts[variable] + term]
        if math.isnan(row[parent]):
            own = one[root_at(plan, plan.slot[parent]) :]
            for place in range(len(found)):
                found[place] += line[1 + term] * own[place]


@subkernel
def _observe(plan: Plan, one: Floats, direction: Floats, noise: float, surprise: float) -> None:
    """A quantity with that direction and noise lies `surprise` of its deviations above its mean."""
    deviation = math.sqrt(dot(direction, direction) + noise**2)
    if deviation == 0:
        return
    for slot in range(len(direction)):
        own = one[root_at(plan, slot) : root_at(plan, slot + 1)]
        shared = dot(own, direction) / deviation
        one[1 + slot] += shared * surprise
        for place in range(len(direction)):
            own[place] -= shared / (deviation + noise) * direction[place]


@subkernel
def _enter_measurement(
    net: Layout, plan: Plan, cloud: Particles, parameters: Floats, row: Floats, variable: int
) -> None:
    terms = 1 + net.starts[variable + 1] - net.measured_starts[variable]
    direction, slot = cloud.direction[: plan.sizes[MEASUREMENTS]], plan.slot[variable]
    for number in range(cloud.status[COUNT]):
        one = cloud.cells[at(cloud, number) :]
        line = parameters[_line(net, plan, row, one, variable, 0) :]
        mean, noise = _mean(net, plan, row, one, variable, line), line[terms]
        if math.isnan(row[variable]):
            own = one[root_at(plan, slot) : root_at(plan, slot + 1)]
            _direction(net, plan, row, one, variable, line, own)
            one[1 + slot], own[slot] = mean, noise
        else:
            _direction(net, plan, row, one, variable, line, direction)
            deviation = math.sqrt(dot(direction, direction) + noise**2)
            surprise = (row[variable] - mean) / deviation
            one[0] -= surprise**2 / 2 + math.log(deviation) + LOG_ROOT_TWO_PI
            _observe(plan, one, direction, noise, surprise)


@inline_kernel
def _spread_share(number: int, draw: int, shift: float) -> float:
    """Uniform for each particle, and evenly spread over all of them."""
    share = (
        shift + number * (ROOTS[draw % len(ROOTS)] + 0.5) * (1 + draw // len(ROOTS)) ** 0.3
    ) % 1
    return min(max(1 - abs(2 * share - 1), 1e-15), 1 - 1e-15)


@subkernel
def _restrict(net: Layout, plan: Plan, cloud: Particles, variable: int, draw: int) -> None:
    """Each particle draws a value within the range, and weighs as much as the range is likely."""
    prepare_draws(cloud)
    direction, shift = cloud.direction[: plan.sizes[MEASUREMENTS]], uniform(cloud.stream)
    slot, low, high = plan.slot[variable], net.ranges[variable, 0], net.ranges[variable, 1]
    for number in range(cloud.status[COUNT]):
        one = cloud.cells[at(cloud, number) :]
        own = one[root_at(plan, slot) : root_at(plan, slot + 1)]
        for place in range(len(own)):
            direction[place] = own[place]
        mean, deviation = one[1 + slot], max(math.sqrt(dot(own, own)), 1e-300)
        below, above = (low - mean) / deviation, (high - mean) / deviation
        one[0] += log_between(below, above)
        if one[0] > -math.inf:
            surprise = quantile_between(below, above, _spread_share(number, draw, shift))
            _observe(plan, one, direction, 0.0, surprise)


@subkernel
def _draw_log_odds(
    net: Layout,
    plan: Plan,
    cloud: Particles,
    parameters: Floats,
    row: Floats,
    variable: int,
    draw: int,
) -> None:
    """Only these sums of the parents are drawn. All else about them stays normal."""
    prepare_draws(cloud)
    direction = cloud.direction[: plan.sizes[MEASUREMENTS]]
    for state in range(1, net.arity[variable]):
        shift = uniform(cloud.stream)
        for number in range(cloud.status[COUNT]):
            one = cloud.cells[at(cloud, number) :]
            line = parameters[_line(net, plan, row, one, variable, state) :]
            _direction(net, plan, row, one, variable, line, direction)
            share = _spread_share(number, draw + state - 1, shift)
            _observe(plan, one, direction, 0.0, quantile_between(-math.inf, math.inf, share))


@subkernel
def _weigh_states(
    net: Layout,
    plan: Plan,
    cloud: Particles,
    parameters: Floats,
    row: Floats,
    one: Floats,
    variable: int,
    guess: bool,
) -> None:
    """Their log probabilities go into `cloud.scores`. A guess is flatter for unsure parents."""
    scores, variance = cloud.scores[: net.arity[variable]], 0.0
    direction = cloud.direction[: plan.sizes[MEASUREMENTS]]
    for state in range(len(scores)):
        line = parameters[_line(net, plan, row, one, variable, state) :]
        scores[state] = _mean(net, plan, row, one, variable, line)
        if guess:
            _direction(net, plan, row, one, variable, line, direction)
            variance = max(variance, dot(direction, direction))
    if net.measured_starts[variable] == net.starts[variable + 1]:
        return
    for state in range(len(scores)):
        scores[state] /= math.sqrt(1 + math.pi * variance / 8)
    total = log_sum(scores)
    for state in range(len(scores)):
        scores[state] -= total
        if guess:
            scores[state] = math.log(math.exp(scores[state]) + 0.02)


@subkernel
def _enter_discrete(
    net: Layout,
    plan: Plan,
    cloud: Particles,
    effort: Effort,
    parameters: Floats,
    row: Floats,
    variable: int,
    action: int,
) -> None:
    count, slot, unknown = cloud.status[COUNT], plan.slot[variable], math.isnan(row[variable])
    branches, guessed = unknown and action != CORRECT, 1 + plan.sizes[MEMBERS] + slot
    for number in range(count):
        one = cloud.cells[at(cloud, number) :]
        _weigh_states(net, plan, cloud, parameters, row, one, variable, action == GUESS)
        if not branches:
            one[0] += cloud.scores[int(_value(plan, row, one, variable))]
            one[0] -= one[guessed] if unknown else 0.0
            continue
        for state in range(net.arity[variable]):
            evidence = net.log_likelihoods[variable, state]
            cloud.logs[state * count + number] = one[0] + cloud.scores[state] + evidence
    if branches:
        branch(cloud, plan, effort, slot, net.arity[variable])
    for number in range(cloud.status[COUNT] if action == GUESS else 0):
        one = cloud.cells[at(cloud, number) :]
        _weigh_states(net, plan, cloud, parameters, row, one, variable, True)
        one[guessed] = cloud.scores[int(one[1 + slot])]


@subkernel
def solve(
    net: Layout, plan: Plan, cloud: Particles, effort: Effort, parameters: Floats, row: Floats
) -> None:
    """The particles' weights then sum to the likelihood of the component's evidence."""
    start(cloud, plan, effort)
    draws = 0
    for step in range(plan.sizes[STEPS]):
        variable, action = plan.steps[step], plan.actions[step]
        if action == RESTRICT:
            _restrict(net, plan, cloud, variable, draws)
            draws += 1
        elif net.arity[variable] == 0:
            _enter_measurement(net, plan, cloud, parameters, row, variable)
        else:
            if action != GUESS and has_unknown_measured_parent(net, row, variable):
                _draw_log_odds(net, plan, cloud, parameters, row, variable, draws)
                draws += net.arity[variable] - 1
            _enter_discrete(net, plan, cloud, effort, parameters, row, variable, action)
        for member in plan.members[: plan.sizes[MEMBERS]]:
            if plan.last_step[member] == step and net.arity[member] and not cloud.status[DRAWN]:
                sum_out(cloud, plan, plan.slot[member])
