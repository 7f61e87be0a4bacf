"""Which unknown variables of a row hang together, and the order of the steps that solve them."""

import math
from typing import NamedTuple

import numpy as np

from distbn.jit import Flags, FloatMatrix, Floats, Ints, inline_kernel, subkernel

NONE, NEVER = -1, 1 << 60
ENTER, GUESS, CORRECT, RESTRICT = range(4)
"""A step enters a variable's distribution. For a logistic one whose parents cannot be drawn yet, it
guesses the probabilities and a later step corrects them. The last restricts it to its range."""


class Layout(NamedTuple):
    """A network as arrays. Variables are numbered with parents before their children."""

    arity: Ints  # 0 for a measurement
    parents: Ints  # one variable's after another, the discrete ones first
    starts: Ints
    measured_starts: Ints
    children: Ints
    child_starts: Ints
    offsets: Ints  # of each variable's parameters
    vague: Flags  # whether its evidence is a range, or a likelihood for each state
    ranges: FloatMatrix
    log_likelihoods: FloatMatrix


class Plan(NamedTuple):
    wanted: Flags
    needed: Flags  # the other variables' distributions integrate to one
    urgent: Flags  # an observed measurement depends on it
    late: Flags  # it follows from a value that must be drawn
    taken: Flags  # its distribution is part of a component
    slot: Ints  # of an unknown variable in a particle, with the measurements first
    members: Ints  # the component's unknown variables
    waiting: Ints  # an observed variable's unknown parents that have not been entered
    last_step: Ints  # after which a discrete variable can be summed out
    steps: Ints  # their variables
    actions: Ints
    sizes: Ints  # of the component: its MEMBERS, MEASUREMENTS and STEPS


MEMBERS, MEASUREMENTS, STEPS = range(3)


def make_plan(wanted: Flags) -> Plan:
    size = len(wanted)
    return Plan._make(
        [
            wanted,
            *np.zeros((4, size), np.bool_),
            *np.zeros((4, size), np.int64),
            *np.zeros((2, 2 * size), np.int64),
            np.zeros(3, np.int64),
        ]
    )


@subkernel
def begin_row(net: Layout, plan: Plan, row: Floats, is_set: Flags) -> None:
    """`row` has NaN for what is unknown."""
    for variable in range(len(row)):
        known = not math.isnan(row[variable])
        asked = plan.wanted[variable] or net.vague[variable]
        plan.needed[variable] = not is_set[variable] if known else asked
        plan.urgent[variable] = known and plan.needed[variable] and net.arity[variable] == 0
        plan.taken[variable], plan.slot[variable] = False, NONE
    for variable in range(len(row) - 1, -1, -1):
        for parent in net.parents[net.starts[variable] : net.starts[variable + 1]]:
            if math.isnan(row[parent]):
                plan.needed[parent] |= plan.needed[variable]
                plan.urgent[parent] |= plan.urgent[variable]


@inline_kernel
def has_unknown_measured_parent(net: Layout, row: Floats, variable: int) -> bool:
    found = False
    for parent in net.parents[net.measured_starts[variable] : net.starts[variable + 1]]:
        found |= math.isnan(row[parent])
    return found


@subkernel
def _add_member(plan: Plan, row: Floats, variable: int) -> None:
    if math.isnan(row[variable]) and plan.slot[variable] == NONE:
        plan.members[plan.sizes[MEMBERS]], plan.slot[variable] = variable, 0
        plan.sizes[MEMBERS] += 1


@subkernel
def _take(net: Layout, plan: Plan, row: Floats, variable: int) -> None:
    if plan.needed[variable] and not plan.taken[variable]:
        plan.taken[variable], plan.waiting[variable] = True, 0
        _add_member(plan, row, variable)
        for parent in net.parents[net.starts[variable] : net.starts[variable + 1]]:
            plan.waiting[variable] += math.isnan(row[parent])
            _add_member(plan, row, parent)


@subkernel
def _add_step(net: Layout, plan: Plan, row: Floats, variable: int, action: int) -> None:
    step = plan.sizes[STEPS]
    plan.steps[step], plan.actions[step], plan.sizes[STEPS] = variable, action, step + 1
    plan.last_step[variable] = (
        NEVER if plan.wanted[variable] else max(plan.last_step[variable], step)
    )
    # Particles that differ in such a parent have different normal distributions.
    shapes = net.arity[variable] == 0 and (
        math.isnan(row[variable]) or has_unknown_measured_parent(net, row, variable)
    )
    for parent in net.parents[net.starts[variable] : net.measured_starts[variable]]:
        plan.last_step[parent] = NEVER if shapes else max(plan.last_step[parent], step)


@inline_kernel
def _needs_draws(net: Layout, row: Floats, variable: int) -> bool:
    return net.arity[variable] > 0 and has_unknown_measured_parent(net, row, variable)


@subkernel
def _count_down(net: Layout, plan: Plan, row: Floats, child: int) -> None:
    """Evidence is entered as soon as its last unknown parent has been."""
    if plan.taken[child] and not math.isnan(row[child]):
        plan.waiting[child] -= 1
        if plan.waiting[child] == 0:
            _add_step(net, plan, row, child, ENTER)


@subkernel
def _add_exact_steps(net: Layout, plan: Plan, row: Floats, members: Ints) -> None:
    for variable in members:
        draws = _needs_draws(net, row, variable)
        late = draws
        for parent in net.parents[net.starts[variable] : net.starts[variable + 1]]:
            late |= math.isnan(row[parent]) and plan.late[parent]
        plan.late[variable], plan.last_step[variable] = late and not plan.urgent[variable], NONE
        if not plan.late[variable]:
            _add_step(net, plan, row, variable, GUESS if draws else ENTER)
            for child in net.children[net.child_starts[variable] : net.child_starts[variable + 1]]:
                if not _needs_draws(net, row, child):
                    _count_down(net, plan, row, child)


@subkernel
def _add_drawn_steps(net: Layout, plan: Plan, row: Floats, members: Ints) -> None:
    for variable in members:
        if plan.late[variable]:
            _add_step(net, plan, row, variable, ENTER)
        elif _needs_draws(net, row, variable):
            _add_step(net, plan, row, variable, CORRECT)
        if net.vague[variable] and net.arity[variable] == 0:
            _add_step(net, plan, row, variable, RESTRICT)
        for child in net.children[net.child_starts[variable] : net.child_starts[variable + 1]]:
            if plan.late[variable] or _needs_draws(net, row, child):
                _count_down(net, plan, row, child)


@subkernel
def plan_component(net: Layout, plan: Plan, row: Floats, first: Ints) -> None:
    """All that is joined to the unknown ones among `first` through other unknown variables."""
    plan.sizes[MEMBERS] = plan.sizes[MEASUREMENTS] = plan.sizes[STEPS] = done = 0
    for variable in first:
        _add_member(plan, row, variable)
    while done < plan.sizes[MEMBERS]:
        variable, done = plan.members[done], done + 1
        _take(net, plan, row, variable)
        for child in net.children[net.child_starts[variable] : net.child_starts[variable + 1]]:
            _take(net, plan, row, child)
    members = plan.members[:done]
    _sort(members)
    for variable in members:
        plan.sizes[MEASUREMENTS] += net.arity[variable] == 0
    measured, discrete = 0, plan.sizes[MEASUREMENTS]
    for variable in members:
        if net.arity[variable]:
            plan.slot[variable], discrete = discrete, discrete + 1
        else:
            plan.slot[variable], measured = measured, measured + 1
    _add_exact_steps(net, plan, row, members)
    _add_drawn_steps(net, plan, row, members)


@inline_kernel
def _sort(numbers: Ints) -> None:
    for done in range(1, len(numbers)):
        number, place = numbers[done], done
        while place and numbers[place - 1] > number:
            numbers[place], place = numbers[place - 1], place - 1
        numbers[place] = number


@subkernel
def plan_known(net: Layout, plan: Plan, row: Floats) -> None:
    """The observed variables that no component has taken."""
    plan.sizes[MEMBERS] = plan.sizes[MEASUREMENTS] = plan.sizes[STEPS] = 0
    for variable in range(len(row)):
        if plan.needed[variable] and not plan.taken[variable]:
            _add_step(net, plan, row, variable, ENTER)
