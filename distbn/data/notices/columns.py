"""What the user must know about the way the columns were read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from shlex import quote

import numpy as np

from distbn.data.bins.censoring import words_in
from distbn.data.choices import DEFAULT_BINS, Kind
from distbn.data.column import Column, quoted
from distbn.data.labels import loose_form, possible_words
from distbn.data.notices.suspects import suspect_codes, suspect_markers
from distbn.data.numbers import own_mark
from distbn.data.options import ReadOptions
from distbn.data.summary import plural, printable
from distbn.data.table import Table, Variable
from distbn.data.variables.answers import likely_separator
from distbn.data.variables.cleaning import without_na
from distbn.data.variables.gaussian import STRONG_SKEW, skewness
from distbn.data.variables.kinds import (
    MOST_CODES,
    MOST_WORDS,
    Useless,
    may_be_amounts,
    may_be_codes,
    may_be_identifiers,
)
from distbn.data.variables.plan import Plan
from distbn.data.variables.value_labels import as_codes
from distbn.errors import listing

_FEW_MEASUREMENTS = 3


def set_aside_notices(plans: Sequence[Plan]) -> list[str]:
    aside = [plan for plan in plans if plan.useless not in (None, Useless.CHOSEN)]
    if not aside:
        return []
    found = listing(f"{printable(plan.column.name)} ({plan.useless})" for plan in aside)
    keepable = any(plan.useless != Useless.EMPTY for plan in aside)
    advice = " --categorical keeps a column, and --continuous one of measurements."
    return [f"Set aside: {found}." + (advice if keepable else "")]


def kind_notices(plans: Sequence[Plan], settings: ReadOptions) -> Iterator[str]:
    """On columns whose kind was guessed, and may be another."""
    guessed = [plan for plan in plans if plan.choices.kind is None]
    measured = [plan for plan in guessed if plan.kind in (Kind.BINNED, Kind.GAUSSIAN)]
    others = [plan for plan in guessed if plan.kind in (Kind.CATEGORICAL, Kind.SET_ASIDE)]
    taken = "Binned" if settings.numeric == "bin" else "Read"
    if names := _names(plan for plan in measured if may_be_codes(plan.column)):
        yield (
            f"{taken} as quantities: {names}. If these whole numbers are codes of states, "
            "pass --categorical with their names, or --categorical all."
        )
    if names := _names(
        p for p in measured if not p.choices.wanted and may_be_identifiers(p.column)
    ):
        yield (
            f"{taken} as quantities, though they never repeat: {names}. If they are identifiers, "
            "pass --drop with their names."
        )
    if amounts := [p for p in others if p.kind is Kind.CATEGORICAL and _are_amounts(p.column)]:
        found = listing(f"{printable(p.column.name)} ({len(p.words)} states)" for p in amounts)
        yield (
            f"Each number is a state of its own in {found}. If they are amounts, such as counts, "
            "pass --continuous with their names, or --cuts."
        )
    if found := _by_column({plan.column.name: _words_that_spoil(plan.column) for plan in others}):
        yield (
            f"Mostly numbers, but with too many different words to be measurements: {found}. "
            "If those stand for missing values, list them with --na."
        )
    if lists := [plan for plan in others if likely_separator(plan.column)]:
        yield (
            f"Cells seem to list several answers in {_names(lists)}. For a yes/no variable for "
            f"each answer, pass --split {quote(printable(lists[0].column.name))}"
            f"{' and so on' if len(lists) > 1 else ''}."
        )


def missing_notices(plans: Sequence[Plan]) -> Iterator[str]:
    """On values that may mean missing, in the columns that are kept."""
    own = [plan for plan in plans if not plan.choices.known and not plan.choices.answer]
    automatic = {plan.column.name: plan.choices.markers for plan in own}
    if found := _by_column(automatic):
        yield f"Read as missing, as Stata and SAS write it: {found}."
    labelled = [plan.column for plan in own if plan.kind is Kind.CATEGORICAL]
    if found := _by_column({column.name: suspect_markers(column) for column in labelled}):
        yield f"Read as labels: {found}. If they stand for missing values, list them with --na."
    # Beside bins, a labelled code is a word, and has a notice of its own.
    coded = (as_codes(p.column) if p.kind is Kind.CATEGORICAL else p.column for p in own)
    if suspects := [(column, codes) for column in coded if (codes := suspect_codes(column))]:
        found = listing(f"{printable(c.name)} ({_rows_of(c, codes)})" for c, codes in suspects)
        pairs = (f"{printable(column.name)}={','.join(codes)}" for column, codes in suspects[:3])
        flags = " ".join(f"--na {quote(pair)}" for pair in pairs)
        yield (
            f"Read as values, though they lie apart from the rest: {found}. If they are codes for "
            f"no answer, pass {flags}{' and so on' if len(suspects) > 3 else ''}."
        )


def number_notices(plans: Sequence[Plan], settings: ReadOptions) -> Iterator[str]:
    """On the measurements among the columns that are kept."""
    binned = [plan for plan in plans if plan.kind is Kind.BINNED]
    gaussian = [plan for plan in plans if plan.kind is Kind.GAUSSIAN]
    if names := _names(plan for plan in binned + gaussian if _has_own_comma(plan.column)):
        yield (
            f"Read with a decimal comma: {names}. If values like 1,2 are lists of "
            "answers, pass --split or --categorical with their names."
        )
    censored = {p.column.name: p.column.labels[list(p.bounds)].tolist() for p in binned}
    if found := _by_column(censored):
        yield f"Censored values count in the outer bins, and no edge divides them: {found}."
    plain = (p for p in gaussian if not p.choices.rank_normal and not p.choices.known)
    if names := _names(plan for plan in plain if abs(skewness(plan.column)) > STRONG_SKEW):
        yield (
            f"Strongly skewed, so far from normal: {names}. --rank-normal with their names, or "
            "with `all`, uses the normal scores of their ranks."
        )
    if names := _names(plan for plan in binned if _overrules(plan, settings)):
        yield (
            f"The codebook's edges hold for {names}, whatever --bins, --binning and --numeric say. "
            "Delete a column's `kind` and `cuts` there to let them apply."
        )
    by_default = sum(plan.choices.kind is None for plan in binned)
    as_usual = (settings.bins, settings.binning) == (DEFAULT_BINS, "quantile")
    if as_usual and by_default >= _FEW_MEASUREMENTS and 2 * by_default > len(plans):
        yield (
            f"{by_default:,} of the {len(plans):,} variables are binned, which loses much of what "
            "measurements say. --numeric gaussian keeps them as numbers."
        )


def state_notices(plans: Sequence[Plan], variables: Mapping[str, Variable]) -> Iterator[str]:
    """On states that the user may have meant otherwise, for the columns that are kept."""
    kept = [variables[plan.column.name] for plan in plans]
    labelled = [plan for plan in plans if plan.kind is Kind.CATEGORICAL]
    if names := _names(plan for plan in labelled if len(set(plan.labels)) < len(plan.labels)):
        yield (
            f"Spellings of one number, like 1.1 and 1.10, are one state in {names}. "
            "--categorical keeps them apart."
        )
    with_blanks = (plan for plan in plans if plan.missing == "em" and plan.column.missing_count)
    if names := _names(p for p in with_blanks if len(variables[p.column.name].states) == 1):
        yield (
            f"Constant apart from blanks: {names}. If a blank is an answer there, such as "
            "a box that was not ticked, pass --keep-missing with their names."
        )
    if found := _by_column({plan.column.name: plan.choices.unused_names for plan in labelled}):
        yield f"The codebook renames labels that no cell holds: {found}."
    if found := _by_column(_answers_that_coincide(plans)):
        yield (
            f"Always chosen together, so perhaps one answer that holds a comma: {found}. "
            "If so, write it whole among the column's `answers` in a codebook."
        )
    if found := _by_column({each.name: _lookalikes(each) for each in kept}):
        yield (
            f"Labels that differ only in case or punctuation are separate states: {found}. "
            "If they mean the same, make them alike, or merge them with `rename` in a codebook."
        )
    if found := _by_column({each.name: each.words for each in kept if each.bins}):
        yield (
            f"Text among numbers was kept as states beside the bins: {found}. "
            "If it stands for missing values, list it with --na. If it is a number or a limit, "
            'a codebook can say so, as in rename = { "over 80" = ">80" }.'
        )


def intervention_notices(table: Table) -> list[str]:
    if table.intervened is None:
        return []
    always = compress(table.names, map(all, table.intervened))
    if not (names := listing(map(printable, always))):
        return []
    return [f"Set by experiment in every row, so the data cannot show their causes: {names}."]


def _names(plans: Iterable[Plan]) -> str:
    return listing(printable(plan.column.name) for plan in plans)


def _by_column(labels: Mapping[str, Sequence[str]]) -> str:
    found = (f"{printable(name)} ({quoted(each)})" for name, each in labels.items() if each)
    return listing(found, most=5)


def _rows_of(column: Column, codes: Sequence[str]) -> str:
    rows = column.counts[np.isin(column.numbers, list(map(float, codes)))].sum()
    labels = column.declared.value_labels
    shown = (f"{code} for {quoted([labels[code]])}" if code in labels else code for code in codes)
    return f"{', '.join(shown)} in {plural(int(rows), 'row')}"


def _are_amounts(column: Column) -> bool:
    """A scale from 0 to 10 with 88 for no answer is still a scale."""
    return may_be_amounts(column) and may_be_amounts(without_na(column, suspect_codes(column)))


def _words_that_spoil(column: Column) -> list[str]:
    if len(column.labels) <= MOST_CODES:
        return []
    numeric = ~np.isnan(column.numbers)
    mostly = column.counts[numeric].sum() > 0.7 * column.counts[column.present].sum()
    words = words_in(column) if mostly and numeric.sum() > MOST_CODES else []
    return words if len(words) > MOST_WORDS else []


def _has_own_comma(column: Column) -> bool:
    has_comma = (np.strings.find(possible_words(column.labels), ",") >= 0).any()
    return bool(has_comma) and column.decimal == "." != own_mark(column.labels, column.decimal)


def _overrules(plan: Plan, settings: ReadOptions) -> bool:
    """Whether edges that a codebook only recorded stand against an option for the whole table."""
    return plan.choices.computed and (
        settings.numeric != "bin"
        or settings.bins not in (DEFAULT_BINS, plan.bins)
        or settings.binning not in ("quantile", "caim", plan.binning)
    )


def _lookalikes(variable: Variable) -> list[str]:
    groups = defaultdict(list)
    for label in variable.words:
        groups[loose_form(label)].append(label)
    return [label for group in groups.values() if len(group) > 1 for label in group]


def _answers_that_coincide(plans: Sequence[Plan]) -> dict[str, list[str]]:
    """For each column that was split at commas, answers that the same rows have."""
    groups = defaultdict(list)
    for plan in plans:
        if (answer := plan.choices.answer) and answer.separator == "," and not plan.choices.known:
            groups[answer.column, plan.column.holds("yes").tobytes()].append(answer.text)
    return {column: texts for (column, _), texts in groups.items() if len(texts) > 1}
