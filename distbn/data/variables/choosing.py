"""Gathering each column's choices.

A flag that names the column comes first, then the codebook, then the variable of a given network.
`plan.py` fills in the rest from what the source declares, the table's options and the values.
Missing codes add up instead.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from distbn.data.choices import ROLES, Choices, Chosen, Kind
from distbn.data.codebook import choices_in
from distbn.data.column import Source
from distbn.data.labels import tidy
from distbn.data.options import ReadOptions, listed, named
from distbn.data.table import Variable
from distbn.data.variables.missing_codes import add_missing_codes
from distbn.declaration import flag
from distbn.errors import InputError, unknown

_UNDECIDED = Choices()
_NO_VARIABLE = (Kind.SET_ASIDE, Kind.LEFT_OUT)


def choose_for_learning(
    source: Source,
    settings: ReadOptions,
    known: Sequence[Variable] = (),
    keep: Collection[str] = (),
) -> Chosen:
    """Columns follow the `known` variables. Those in `keep` are never set aside."""
    names = source.all_names
    chosen = _from_codebook(names, settings, every_column=True)
    _choose_kinds(chosen, source, settings)
    has_choice = {name: choices.kind is not None for name, choices in chosen.items()}
    for variable in known:
        if not has_choice.get(name := _column_of(variable, has_choice), True):
            _follow(chosen, name, variable, states=variable.words, ordered=variable.ordered)
    _choose_columns(chosen, source, settings, keep)
    _choose(chosen, named(settings.keep_missing, names), keep_missing=True)
    add_missing_codes(chosen, settings, every_column=True)
    return chosen


def choose_for_network(
    source: Source, settings: ReadOptions, variables: Sequence[Variable]
) -> Chosen:
    """The network says which columns are read, and as what. The data may lack some."""
    names = source.all_names
    book = _from_codebook(names, settings, every_column=False)
    chosen = dict.fromkeys(names, Choices(Kind.LEFT_OUT))
    for name, each in book.items():
        if each is not _UNDECIDED:
            _choose(chosen, [name], na=each.na, keep_missing=each.keep_missing, rename=each.rename)
    allowed = set(named(settings.columns, names) or names) - set(named(settings.drop, names))
    for variable in variables:
        if (name := _column_of(variable, book)) in allowed:
            _follow(chosen, name, variable)
    _choose(chosen, set(listed(settings.keep_missing, names)) & set(names), keep_missing=True)
    add_missing_codes(chosen, settings, every_column=False)
    return chosen


def _choose(chosen: Chosen, names: Iterable[str], **changes: Any) -> None:
    changed = replace(_UNDECIDED, **changes)  # shared, since a gene table has many columns
    for name in names:
        choices = chosen.get(name, _UNDECIDED)
        chosen[name] = changed if choices is _UNDECIDED else replace(choices, **changes)


def _from_codebook(names: Sequence[str], settings: ReadOptions, every_column: bool) -> Chosen:
    chosen = dict.fromkeys(names, _UNDECIDED)
    for name, choices in choices_in(settings.codebook).items() if settings.codebook else ():
        if name in chosen:
            chosen[name] = choices
        elif every_column and choices.kind not in _NO_VARIABLE:
            raise InputError(f"In the codebook: {unknown('column', name, names)}")
    return chosen


def _choose_kinds(chosen: Chosen, source: Source, settings: ReadOptions) -> None:
    flagged = _flagged(source.all_names, settings)
    if _means_all(settings.categorical, chosen):
        row_names = None if source.names[0] else source.all_names[0]
        others = [name for name in chosen if chosen[name].kind not in (Kind.SPLIT, Kind.LEFT_OUT)]
        flagged = {name: "categorical" for name in others if name != row_names} | flagged
    for name, option in flagged.items():
        chosen[name] = _by_flag(chosen[name], name, option, settings)
    if _means_all(settings.rank_normal, chosen):
        _choose(chosen, source.all_names, rank_normal=True)


def _flagged(names: Sequence[str], settings: ReadOptions) -> dict[str, str]:
    """The option that gives a column its kind."""
    flagged: dict[str, str] = {}
    for option in ("categorical", "split", "continuous", "cuts", "rank_normal"):
        items = getattr(settings, option) or ()
        if option in ("categorical", "rank_normal") and _means_all(items, names):
            continue
        for name in named(items, names):
            if flagged.get(name, option) not in (option, "continuous"):
                raise InputError(
                    f"{name!r} cannot be both {flag(flagged[name])} and {flag(option)}."
                )
            flagged[name] = option
    return flagged


def _means_all(items: object, names: Collection[str]) -> bool:
    return items == ("all",) and "all" not in names


def _by_flag(choices: Choices, name: str, option: str, settings: ReadOptions) -> Choices:
    if settings.cuts and option == "cuts":
        return replace(choices, kind=Kind.BINNED, cuts=settings.cuts[name], computed=False)
    if option == "rank_normal":
        return replace(choices, kind=Kind.GAUSSIAN, rank_normal=True)
    if option != "continuous":
        return replace(choices, kind=Kind(option), cuts=None, computed=False)
    if choices.kind in (Kind.BINNED, Kind.GAUSSIAN):
        return choices
    return replace(choices, kind=settings.measurement_kind(name))


def _column_of(variable: Variable, names: Collection[str]) -> str:
    """A table may hold a multi-select column, or what was split from it, as a sample does."""
    name = tidy(variable.name)
    return variable.answer.column if variable.answer and name not in names else name


def _follow(chosen: Chosen, name: str, variable: Variable, **changes: Any) -> None:
    given, answer = chosen[name], variable.answer
    na = [label for label in variable.na if label not in (*variable.states, *given.na)]
    rename = {**dict(variable.renamed), **given.rename}
    _choose(chosen, [name], na=(*given.na, *na), rename=rename)
    if answer and name == answer.column:
        _choose(chosen, [name], kind=Kind.SPLIT, separator=answer.separator)
        name = variable.name
    kind = Kind.CATEGORICAL if variable.cuts is None else Kind.BINNED
    kind = Kind.GAUSSIAN if variable.gaussian else kind
    _choose(chosen, [name], kind=kind, cuts=variable.cuts, answer=answer, known=variable, **changes)


def _choose_columns(
    chosen: Chosen, source: Source, settings: ReadOptions, keep: Collection[str]
) -> None:
    """--columns and --drop. A name that the source lacks may be that of an answer in a column."""
    names = source.all_names
    split = [name for name in names if chosen[name].kind is Kind.SPLIT]
    find = listed if split else named
    columns, dropped = find(settings.columns, names), find(settings.drop, names)
    needed = [name for name in (*keep, settings.target) if name in chosen]
    for name in (*columns, *needed):
        kind = chosen.get(name, _UNDECIDED).kind
        _choose(chosen, [name], wanted=True, kind=None if kind in _NO_VARIABLE else kind)
    if columns:
        holders = () if set(columns) <= set(names) else split
        _choose(chosen, set(names) - {*columns, *holders}, kind=Kind.LEFT_OUT)
    former_roles = [name for name, each in chosen.items() if each.kind in ROLES]
    _choose(chosen, [*dropped, *former_roles], kind=Kind.LEFT_OUT)
    for role, name in settings.roles.items():
        _choose(chosen, [name], kind=Kind(role))
