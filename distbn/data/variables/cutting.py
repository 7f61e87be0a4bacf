"""Choosing the edges of a table's binned columns."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.bins.binning import bin_codes, caim_cuts, quantile_cuts, uniform_cuts
from distbn.data.bins.censoring import divided, room_for_edges, within
from distbn.data.bins.hartemink import kept_edges, narrow_bins
from distbn.data.choices import Cuts, Kind
from distbn.data.column import quoted
from distbn.data.labels import MISSING, natural_order
from distbn.data.numbers import Numbers
from distbn.data.table import BLANK
from distbn.data.variables.plan import Plan
from distbn.errors import InputError


def choose_cuts(
    plans: Sequence[Plan], target: str | None, weights: Numbers | None, anew: bool
) -> dict[str, Cuts]:
    """Rows of weight 0 play no part. With `anew`, neither do edges computed on other rows."""
    binned = {plan.column.name: plan for plan in plans if plan.kind is Kind.BINNED}
    cuts = {
        name: _checked(plan, plan.choices.cuts)
        for name, plan in binned.items()
        if plan.choices.cuts is not None and (plan.fixed_cuts or not anew)
    }

    def left(*methods: str) -> dict[str, Plan]:
        return {n: plan for n, plan in binned.items() if n not in cuts and plan.binning in methods}

    for name, plan in left("quantile", "uniform").items():
        cuts[name] = _by_values(plan, weights)
    if left("hartemink"):
        cuts |= _by_information(plans, left("hartemink"), cuts, weights)
    if by_class := left("caim"):
        classes = _codes(next(plan for plan in plans if plan.column.name == target), cuts, weights)
        for name, plan in by_class.items():
            values = np.where(classes == BLANK, np.nan, _values(plan, weights))
            cuts[name] = within(caim_cuts(values, classes, weights), _room(plan))
    return cuts


def label_bins(plan: Plan, cuts: Cuts) -> NDArray[np.uint8]:
    """The bin of each label of a column, or BLANK for a word."""
    numbers = plan.column.numbers
    bins = np.where(np.isnan(numbers), BLANK, bin_codes(numbers, cuts)).astype(np.uint8)
    for place, bound in plan.bounds.items():
        bins[place] = bound.bins(cuts)[0]
    return bins


def _checked(plan: Plan, cuts: Cuts) -> Cuts:
    if places := divided(plan.bounds, cuts):
        raise InputError(
            f"Column {plan.column.name!r} holds {quoted(plan.column.labels[places].tolist())}, "
            "which its edges would put in more than one bin. Move the outer edge, or make such "
            "values missing with --na."
        )
    return cuts


def _values(plan: Plan, weights: Numbers | None) -> Numbers:
    values = plan.column.numbers[plan.column.codes]
    return values if weights is None else np.where(weights == 0, np.nan, values)


def _room(plan: Plan) -> tuple[float, float]:
    return room_for_edges(plan.column, plan.bounds)


def _by_values(plan: Plan, weights: Numbers | None, narrow: int = 0) -> Cuts:
    values, room = _values(plan, weights), _room(plan)
    if plan.binning == "uniform":
        return within(uniform_cuts(values, plan.bins), room)
    bins = narrow or plan.bins
    limits = _limits_with_own_bin(plan, room, bins, weights)[: bins - 1]
    for limit in limits:
        values[values <= limit if limit == room[0] else values > limit] = np.nan
    return within((*quantile_cuts(values, bins - len(limits), weights), *limits), room)


def _limits_with_own_bin(
    plan: Plan, room: tuple[float, float], bins: int, weights: Numbers | None
) -> list[float]:
    """The censored values of one side get a bin to themselves if they would fill one."""
    if not plan.bounds:
        return []
    counts = np.bincount(plan.column.codes, weights, len(plan.column.labels))
    below = sum(counts[place] for place, bound in plan.bounds.items() if np.isinf(bound.low))
    above = sum(counts[place] for place, bound in plan.bounds.items() if np.isinf(bound.high))
    share = (counts[~np.isnan(plan.column.numbers)].sum() + below + above) / bins
    return [limit for limit, side in zip(room, (below, above), strict=True) if side >= share > 0]


def _by_information(
    plans: Sequence[Plan],
    joined: Mapping[str, Plan],
    cuts: Mapping[str, Cuts],
    weights: Numbers | None,
) -> dict[str, Cuts]:
    """Columns whose bins depend on the class, which may be among these, have no say."""
    plans = [
        plan
        for plan in sorted(plans, key=lambda plan: plan.column.name)
        if plan.kind is not Kind.BINNED or plan.column.name in (*joined, *cuts)
    ]
    names = [plan.column.name for plan in plans]
    codes = {
        n: _codes(p, cuts, weights) for n, p in zip(names, plans, strict=True) if n not in joined
    }
    sizes = {name: int(each[each != BLANK].max(initial=0)) + 1 for name, each in codes.items()}
    cases = len(plans[0].column.codes) if weights is None else weights.sum()
    most = max(plan.bins for plan in joined.values())
    start = narrow_bins(cases, len(joined), sum(sizes.values()), most)
    narrow = {name: _by_values(plan, weights, start) for name, plan in joined.items()}
    for name, plan in joined.items():
        codes[name], sizes[name] = _codes(plan, narrow, weights), len(narrow[name]) + 1
    wanted = {place: joined[name].bins for place, name in enumerate(names) if name in joined}
    kept = kept_edges([codes[n] for n in names], [sizes[n] for n in names], wanted, weights)
    return {names[at]: tuple(narrow[names[at]][edge] for edge in kept[at]) for at in kept}


def _codes(plan: Plan, cuts: Mapping[str, Cuts], weights: Numbers | None) -> NDArray[np.uint8]:
    """Each row's bin or label, or BLANK. For this purpose, a Gaussian column has ten bins."""
    column = plan.column
    if plan.kind is Kind.GAUSSIAN:
        return label_bins(plan, quantile_cuts(_values(plan, weights), 10, weights))[column.codes]
    if plan.kind is Kind.BINNED:
        return label_bins(plan, cuts[column.name])[column.codes]
    states = sorted(set(plan.labels) - {MISSING}, key=natural_order)
    index = {state: code for code, state in enumerate(states[:BLANK])}
    return np.array([index.get(label, BLANK) for label in plan.labels], np.uint8)[column.codes]
