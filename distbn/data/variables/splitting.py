"""Multi-select columns, whose cells list answers as in `bus;car`, as yes/no variables."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from distbn.data.choices import Choices, Chosen, Kind
from distbn.data.column import Column, Declared, quoted
from distbn.data.labels import MISSING, natural_order
from distbn.data.summary import printable
from distbn.data.table import Answer
from distbn.data.variables.answers import SEPARATORS, answers_in, any_separator, likely_separator
from distbn.errors import InputError, unknown
from distbn.limits import MAX_STATES

_log = logging.getLogger("distbn")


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
        if not (named := answers.get(column.name)):
            pairs.append((column, choices))
            continue
        separator, texts = next(iter(named.values())).separator, [a.text for a in named.values()]
        lists = answers_in(column.labels.tolist(), separator, texts, choices.rename)
        for name, answer in named.items():
            own = chosen.get(name, Choices(wanted=choices.wanted or not only_named))
            if own.kind is not Kind.LEFT_OUT and (own.wanted or own.known):
                pairs.append(_yes_or_no(column, lists, choices, name, answer, own))
    return pairs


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
    if not (separator := choices.separator or likely_separator(column) or any_separator(labels)):
        raise InputError(
            f"No cell of {column.name!r} has answers with one of {' '.join(SEPARATORS)} between "
            "them. Leave out --split, or give the column's `separator` in a codebook."
        )
    texts = set().union(*answers_in(labels, separator, choices.answers, choices.rename))
    if len(texts) > MAX_STATES:
        raise InputError(
            f"Column {column.name!r} has {len(texts):,} different answers; the limit for --split "
            f"is {MAX_STATES}. Merge some with `rename` in a codebook, or leave it out with --drop."
        )
    ordered = sorted(texts - set(choices.na), key=natural_order)
    return [Answer(column.name, separator, text) for text in ordered]


def _yes_or_no(
    column: Column,
    lists: Sequence[set[str]],
    choices: Choices,
    name: str,
    answer: Answer,
    own: Choices,
) -> tuple[Column, Choices]:
    """`lists` holds the answers in each of the column's labels."""
    labels = ["yes" if answer.text in each else "no" for each in lists]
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
