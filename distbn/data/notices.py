"""What the user must know about the way the columns were read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress

from distbn.data.column import quoted
from distbn.data.kinds import Useless
from distbn.data.labels import loose_form
from distbn.data.numbers import own_mark
from distbn.data.plan import Plan
from distbn.data.summary import printable
from distbn.data.table import Table, Variable
from distbn.errors import listing

_SPELLINGS_OF_MISSING = {"n/a", "n.a", "nan", "null", "<na>", "\\n", "#n/a", "#null!"}


def set_aside_notices(plans: Sequence[Plan]) -> list[str]:
    aside = [plan for plan in plans if plan.useless]
    if not aside:
        return []
    found = listing(f"{printable(plan.column.name)} ({plan.useless})" for plan in aside)
    keepable = any(plan.useless != Useless.EMPTY for plan in aside)
    advice = " --categorical keeps a column, and --continuous one of measurements."
    return [f"Set aside: {found}." + advice * keepable]


def state_notices(plans: Sequence[Plan], variables: Mapping[str, Variable]) -> list[str]:
    """Notices on states that the user may have meant otherwise, for the columns that are kept."""
    kept = [variables[plan.column.name] for plan in plans]
    notices = []
    if merged := [
        printable(variable.name)
        for plan, variable in zip(plans, kept, strict=True)
        if not plan.binning and len(_labels(variable)) < plan.column.present.sum()
    ]:
        notices.append(
            f"Spellings of one number, like 1.1 and 1.10, are one state in {listing(merged)}. "
            "--categorical keeps them apart."
        )
    if ticks := [
        printable(variable.name)
        for plan, variable in zip(plans, kept, strict=True)
        if plan.missing == "em" and len(variable.states) == 1 and plan.column.missing_count
    ]:
        notices.append(
            f"Constant apart from blanks: {listing(ticks)}. If a blank is an answer there, such as "
            "a box that was not ticked, pass --keep-missing with their names."
        )
    if codes := [printable(plan.column.name) for plan in plans if plan.may_be_codes]:
        notices.append(
            f"Binned as quantities: {listing(codes)}. If these whole numbers are codes of states, "
            "pass --categorical with their names, or --categorical all."
        )
    if commas := [printable(plan.column.name) for plan in plans if _has_own_comma(plan)]:
        notices.append(
            f"Read with a decimal comma: {listing(commas)}. If values like 1,2 are lists of "
            "answers, pass --categorical with their names."
        )
    if found := _by_column({each.name: _lookalikes(each) for each in kept}):
        notices.append(
            f"Labels that differ only in case or punctuation are separate states: {found}. "
            "Make them alike if they mean the same."
        )
    if found := _by_column({each.name: _words_among_numbers(each) for each in kept}):
        notices.append(
            f"Text among numbers was kept as states beside the bins: {found}. "
            "If it stands for missing values, list it with --na."
        )
    if found := _by_column({each.name: _unlisted_missing(each) for each in kept}):
        notices.append(
            f"Read as labels: {found}. If they stand for missing values, list them with --na."
        )
    return notices


def intervention_notices(table: Table) -> list[str]:
    if table.intervened is None:
        return []
    always = compress(table.names, map(all, table.intervened))
    if not (names := listing(map(printable, always))):
        return []
    return [f"Set by experiment in every row, so the data cannot show their causes: {names}."]


def _has_own_comma(plan: Plan) -> bool:
    column = plan.column
    return bool(plan.binning) and column.decimal == "." != own_mark(column.labels, column.decimal)


def _by_column(labels: Mapping[str, Sequence[str]]) -> str:
    found = (f"{printable(name)} ({quoted(each)})" for name, each in labels.items() if each)
    return listing(found, most=5)


def _labels(variable: Variable) -> Sequence[str]:
    """The states that are neither bins nor the one for missing."""
    bins = 0 if variable.cuts is None else len(variable.cuts) + 1
    return variable.states[bins : variable.missing]


def _lookalikes(variable: Variable) -> list[str]:
    groups = defaultdict(list)
    for label in _labels(variable):
        groups[loose_form(label)].append(label)
    return [label for group in groups.values() if len(group) > 1 for label in group]


def _words_among_numbers(variable: Variable) -> Sequence[str]:
    return () if variable.cuts is None else _labels(variable)


def _unlisted_missing(variable: Variable) -> list[str]:
    labels = _labels(variable) if variable.cuts is None else ()
    return [label for label in labels if loose_form(label) in _SPELLINGS_OF_MISSING]
