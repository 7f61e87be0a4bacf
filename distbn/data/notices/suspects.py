"""Finding values that may stand for "no answer", though nobody said so."""

import re

import numpy as np

from distbn.data.column import Column, Counts
from distbn.data.labels import loose_form, number_label
from distbn.data.numbers import Numbers
from distbn.data.variables.cleaning import STATA_MARKER

_SPELLINGS = {"n/a", "n.a", "nan", "null", "<na>", "\\n", "#n/a", "#null!", "#div/0!", "#value!"}
_BRACKETED = re.compile(
    r"[\[(<](not \w+|unknown|missing|no (data|answer)|discrepancy|pending|n/?a|blank|null)[\])>]"
)
_PUNCTUATION = re.compile(r"\.{1,3}|\*{1,4}|['’]?-{1,3}|[–—_/#:]|\?{2,3}")
_HIGH_CODE = re.compile(r"9*[6-9]|(9+|8+|7+|6+)(\.\d+)?|999+[0-5]")
_LOW_CODE = re.compile(r"-(\d|9+[6-9]|(9+|8+|7+|6+|1+)(\.9+)?|100)")
_ANCHOR = re.compile(r"9+(\.9+)?|9+[78]|88+|777+")
_CODE_AMONG_WORDS = re.compile(r"-(9+\d?|88+|77+)|9{2,}\d?|98|888+|777+")
_REDCAP_CODES = {"ni", "unk", "nask", "asku", "nav", "navu", "msk"}
_WORDS_AMONG_NUMBERS = {"na", "missing", "unknown", *_REDCAP_CODES}
_MOST_CODES = 5


def suspect_markers(column: Column) -> list[str]:
    """Labels such as `.`, `N/A` and `[Not Available]`, and `-99` among words."""
    words = column.labels[column.present & np.isnan(column.numbers)].tolist()
    markers = [
        word
        for word in words
        if loose_form(word) in _SPELLINGS
        or _BRACKETED.fullmatch(word.casefold())
        or (STATA_MARKER.fullmatch(word) and word != ".")
    ]
    signs = [word for word in words if not any(map(str.isalnum, word))]
    # `-` is an answer beside `+`, or beside the one mark of a ticked box.
    if all(map(_PUNCTUATION.fullmatch, signs)) and column.present.sum() - len(signs) > 1:
        markers += signs
    numbers = column.labels[~np.isnan(column.numbers)].tolist()
    if len(words) > 1 and all(map(_CODE_AMONG_WORDS.fullmatch, numbers)):
        markers += numbers
    elif len(numbers) > len(words):
        markers += [word for word in words if loose_form(word) in _WORDS_AMONG_NUMBERS]
    return sorted(markers)


def suspect_codes(column: Column) -> list[str]:
    """Numbers such as 999 and -99 that lie apart from all others."""
    numeric = np.isfinite(column.numbers)
    values, places = np.unique(column.numbers[numeric], return_inverse=True)
    if len(values) < 3 or (values[0] >= 0 and values[-1] < 8):
        return []
    counts = np.bincount(places, column.counts[numeric]).astype(np.int64)
    low = _low_codes(values)
    high = _high_codes(values[low:], counts[low:])
    return list(map(number_label, [*values[:low], *values[len(values) - high :]]))


def _low_codes(values: Numbers) -> int:
    """How many of the least values are codes."""
    for codes in range(min(_MOST_CODES, len(values) - 2), 0, -1):
        top, rest = values[codes - 1], values[codes:]
        if not all(_LOW_CODE.fullmatch(number_label(value)) for value in values[:codes]):
            continue
        if rest[0] - top > rest[-1] - rest[0] and top <= -9:
            return codes
        # A scale from -2 to 2 runs on through 0, and does not go much further up than down.
        is_scale = top == -1 and rest[0] == 0 and rest[-1] <= 2 - values[0]
        if rest[0] >= 0 and not is_scale and not (rest[-1] == -values[0] and rest[0] == -top):
            return codes
    return 0


def _high_codes(values: Numbers, counts: Counts) -> int:
    """How many of the greatest values are codes."""
    for codes in range(min(_MOST_CODES, len(values) - 2), 0, -1):
        labels = list(map(number_label, values[-codes:]))
        if not all(map(_HIGH_CODE.fullmatch, labels)) or not any(map(_ANCHOR.fullmatch, labels)):
            continue
        if _lie_apart(values[:-codes], counts[:-codes], values[-codes], counts[-codes:].sum()):
            return codes
    return 0


def _lie_apart(rest: Numbers, counts: Counts, code: float, rows: int) -> bool:
    """Whether a value is too far out, or too frequent, to be the end of the others' tail."""
    gap, steps = code - rest[-1], np.diff(rest)
    if code < 10:
        is_scale = (steps == 1).all() and rest[0] in (0, 1)
        ends_abruptly = counts[-1] >= 0.02 * counts.sum() or rows > 2 * counts[-1]
        apart = gap > 2 or (gap == 2 and 4 * rows < counts.sum())
        return bool(is_scale and apart and ends_abruptly and rows > 1)
    if gap <= 2 * steps[-5:].max():
        return False
    return bool(gap > rest[-1] - rest[0] or (rows > 2 and (gap >= 5 or rows > 3 * counts[-1])))
