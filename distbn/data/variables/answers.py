"""The answers that a cell such as `bus;car` lists."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from distbn.data.column import Column
from distbn.data.labels import tidy

SEPARATORS = (";", "|", ",")
"""Commas come last, since answers may hold them."""
_RARE_SEPARATORS = ("\n", "/", "+", " ")
"""Ordinary labels hold these too, so it takes more to believe them."""

_BRACKETED_LIST = re.compile(r"""\[(["'\d].*|)\]""", re.DOTALL)
"""As Python, JSON and Arrow write one."""
_PROBE = 300


def answers_in(
    cells: Iterable[str], separator: str, whole: Iterable[str] = (), rename: Mapping[str, str] = {}
) -> list[set[str]]:
    """Those of each cell. Neither a part in parentheses nor one of `whole` is divided."""
    between = re.escape(separator)
    kept = sorted({text for text in (*whole, *rename) if separator in text}, key=len, reverse=True)
    undivided = "".join(rf"{re.escape(text)}(?=\s*(?:{between}|$))|" for text in kept)
    answer = re.compile(rf"((?:{undivided}\([^()]*+\)|(?!{between}).)*+)(?:{between}|$)", re.DOTALL)

    def listed(cell: str) -> Iterable[str]:
        if bracketed := _BRACKETED_LIST.fullmatch(cell):
            return (tidy(text).strip("\"'") for text in answer.findall(bracketed[1]))
        return map(tidy, answer.findall(cell))

    return [{rename.get(text, text) for text in listed(cell) if text} for cell in cells]


def likely_separator(column: Column) -> str | None:
    """The separator, if the cells look like combinations of a few answers."""
    cells = column.labels[column.present][:_PROBE].tolist()
    if len(cells) < 3:
        return None
    text = "".join(cells)
    held = (each for each in (*SEPARATORS, *_RARE_SEPARATORS) if each in text)
    return next((each for each in held if _are_combinations(cells, each)), None)


def any_separator(cells: Sequence[str]) -> str | None:
    return next((each for each in SEPARATORS if any(each in cell for cell in cells)), None)


def _are_combinations(cells: Sequence[str], separator: str) -> bool:
    lists = answers_in(cells, separator)
    uses = Counter(answer for each in lists for answer in each)
    recur = sum(count > 1 for count in uses.values()) >= 0.7 * len(uses)
    # `Paris, TX` and `3,5` always have two parts, and hardly ever one.
    lengths = Counter(map(len, lists))
    is_list = len(lengths) > 1 and len(lists) - lengths[1] >= min(2, len(lists) - 2)
    if not (recur and is_list and 1 < len(uses) <= len(cells)):
        return False
    # The words of `agree` and `strongly agree` make few combinations, and few stand alone.
    alone = sum(separator not in cell for cell in cells)
    return separator in SEPARATORS or (len(cells) >= 2 * len(uses) and 2 * alone >= len(uses))
