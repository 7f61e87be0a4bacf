"""Multi-select columns, whose cells list answers as in `bus;car`, as yes/no variables."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from distbn.data.choices import Choices, Kind
from distbn.data.column import Column, Declared, quoted
from distbn.data.labels import MISSING, natural_order, tidy
from distbn.data.summary import printable
from distbn.data.table import Answer
from distbn.data.variables.choosing import Chosen
from distbn.errors import InputError, unknown
from distbn.limits import MAX_STATES

SEPARATORS = (";", "|", ",")

_log = logging.getLogger("distbn")
_PROBE = 300


def split_columns(
    columns: Sequence[Column], chosen: Chosen, names: Collection[str], only_named: bool = False
) -> list[tuple[Column, Choices]]:
    """Each column with its choices, or its answers in its place if it is to be split.

    `names` are all of the source's. With `only_named`, a column that is not itself wanted gives
    just the answers that are.
    """
    split = [each for each in columns if chosen[each.name].kind is Kind.SPLIT]
    answers = _named_answers(split, chosen, names)
    possible = [*names, *(name for each in answers.values() for name in each)]
    if strange := chosen.keys() - set(possible):
        raise unknown("column", min(strange), possible)
    pairs = []
    for column in columns:
        choices = chosen[column.name]
        if not answers.get(column.name):
            pairs.append((column, choices))
        for name, answer in answers.get(column.name, {}).items():
            own = chosen.get(name, Choices(wanted=choices.wanted or not only_named))
            if own.kind is not Kind.LEFT_OUT and (own.wanted or own.known):
                pairs.append(_yes_or_no(column, choices, name, answer, own))
    return pairs


def likely_separator(column: Column) -> str | None:
    """The separator, if the cells look like combinations of a few answers."""
    labels = column.labels[column.present][:_PROBE].tolist()
    if len(labels) < 3 or not (separator := _separator_in(labels)):
        return None
    lists = [_listed(label, separator, {}) for label in labels]
    uses = Counter(answer for each in lists for answer in each)
    recur = sum(count > 1 for count in uses.values()) >= 0.7 * len(uses)
    # `Paris, TX` and `3,5` always have two parts, and hardly ever one.
    lengths = Counter(map(len, lists))
    is_list = len(lengths) > 1 and len(lists) - lengths[1] >= min(2, len(lists) - 2)
    return separator if recur and is_list and 1 < len(uses) <= len(labels) else None


def _named_answers(
    columns: Sequence[Column], chosen: Chosen, names: Collection[str]
) -> dict[str, dict[str, Answer]]:
    """A variable is named after its answer, and after its column too if that would not be clear."""
    found = {column.name: _answers(column, chosen[column.name]) for column in columns}
    taken = Counter(answer.text for each in found.values() for answer in each)
    taken.update(names)
    named = {}
    for column, answers in found.items():
        if known := _known_answers(chosen, column, names):
            named[column] = known
            continue
        clear = all(taken[each.text] == 1 and any(map(str.isalpha, each.text)) for each in answers)
        named[column] = {
            each.text if clear else f"{column}_{each.text}": each
            for each in _listed_answers(answers, chosen[column])
        }
    uses = Counter(name for each in named.values() for name in each)
    if twice := [n for n in uses if uses[n] > 1 or n in names]:
        raise InputError(f"--split would give {quoted(twice)} a name that is taken. Rename one.")
    return named


def _known_answers(chosen: Chosen, column: str, names: Collection[str]) -> dict[str, Answer]:
    """Those of a network, unless the table has a column for them."""
    return {
        name: each.answer
        for name, each in chosen.items()
        if each.answer and each.answer.column == column and name not in names
    }


def _listed_answers(found: Sequence[Answer], choices: Choices) -> Sequence[Answer]:
    if not choices.answers:
        return found
    texts = {*choices.answers, *(choices.rename.get(text) for text in choices.answers)}
    if unread := [each.text for each in found if each.text not in texts]:
        column = printable(found[0].column)
        _log.info(
            f"Left out, since the codebook's `answers` of {column} lack them: {quoted(unread)}."
        )
    return [each for each in found if each.text in texts]


def _answers(column: Column, choices: Choices) -> list[Answer]:
    labels = column.labels[column.present].tolist()
    if not labels:
        return []
    if not (separator := choices.separator or _separator_in(labels)):
        raise InputError(
            f"No cell of {column.name!r} has answers with one of {' '.join(SEPARATORS)} between "
            "them. Leave out --split, or give the column's `separator` in a codebook."
        )
    texts = {text for label in labels for text in _listed(label, separator, choices.rename)}
    if len(texts) > MAX_STATES:
        raise InputError(
            f"Column {column.name!r} has {len(texts):,} different answers; the limit for --split "
            f"is {MAX_STATES}. Merge some with `rename` in a codebook, or leave it out with --drop."
        )
    ordered = sorted(texts - set(choices.na), key=natural_order)
    return [Answer(column.name, separator, text) for text in ordered]


def _separator_in(labels: Sequence[str]) -> str | None:
    """Commas come last, since answers may hold them."""
    return next((each for each in SEPARATORS if any(each in label for label in labels)), None)


def _listed(cell: str, separator: str, rename: Mapping[str, str]) -> set[str]:
    return {rename.get(text, text) for text in map(tidy, cell.split(separator)) if text}


def _yes_or_no(
    column: Column, choices: Choices, name: str, answer: Answer, own: Choices
) -> tuple[Column, Choices]:
    labels = [
        "yes" if answer.text in _listed(cell, answer.separator, choices.rename) else "no"
        for cell in column.labels.tolist()
    ]
    ticks = column.relabel(np.where(column.present, labels, MISSING).tolist())
    label = f"{choices.label or column.declared.label or column.name}: {answer.text}"
    return replace(ticks, name=name, declared=Declared(label)), replace(
        own,
        kind=Kind.CATEGORICAL,
        answer=answer,
        na=choices.na,
        rename=choices.rename,
        keep_missing=choices.keep_missing,
    )
