"""Numbers as people write them: decimal commas, thousands, currency and percent signs."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.labels import MISSING, Labels, NumberLabels, number_in, number_label
from distbn.errors import InputError

Numbers = NDArray[np.float64]

_OTHER_MARK = {".": ",", ",": "."}
_UNITS = "$€£¥₹% "
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other} '’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}
_GROUPING = {mark: str.maketrans("", "", f"{other} '’") for mark, other in _OTHER_MARK.items()}
_RESPELLABLE = {
    mark: re.compile(rf"-?(0|[1-9][\d{other}]*)?[{mark}]\d+([eE][+-]?\d+)?|-?\d[eE][+-]\d+")
    for mark, other in _OTHER_MARK.items()
}
_ACCOUNTING_NEGATIVE = re.compile(r"\(([^()]+)\)|([^()]+)-")
_WHOLE = re.compile(r"0|-?[1-9]\d*")
_LONG = re.compile(r"\d{4}")
_PADDED = re.compile(r"0\d+")
_BOUND = re.compile(r"(?P<sign>[<>]=?|[≤≥]) *(?P<limit>.*\d.*)|(?P<least>\d[\d.,]*) ?\+")
_PROBE = 300


class Bound(NamedTuple):
    """A censored value, such as `>90`, as the range in which the true one lies."""

    low: float
    high: float
    includes_low: bool = False

    def bins(self, cuts: Sequence[float]) -> range:
        """Those that the true value may be in."""
        first = sum(cut < self.low or (cut == self.low and not self.includes_low) for cut in cuts)
        return range(first, sum(cut < self.high for cut in cuts) + 1)


def numbers_in(labels: Labels, decimal: str) -> Numbers:
    """The number that each label spells, or NaN."""
    if decimal == "." and isinstance(labels, NumberLabels):
        return labels.numbers
    labels = np.asarray(labels)
    # NumPy is many times faster on plain numbers, but would read the label `20_5` as 205.
    if decimal == "." and not (np.strings.find(labels, "_") >= 0).any():
        try:
            return np.where(labels != MISSING, labels, "nan").astype(np.float64)
        except ValueError:
            pass
    mark = own_mark(labels, decimal)
    if len(labels) > _PROBE and not _readable(labels[:_PROBE].tolist(), mark):
        return np.full(len(labels), np.nan)
    return np.array([_parse(label, mark) for label in labels.tolist()], np.float64)


def own_mark(labels: Labels, decimal: str) -> str:
    """A column's decimal mark: the table's, unless it makes more sense with the other one."""
    probe = labels[:_PROBE].tolist()
    return max(decimal, _OTHER_MARK[decimal], key=lambda each: _readable(probe, each))


def lone_number(label: str) -> float:
    """The number in a label that belongs to no table, or NaN."""
    return _parse(label, "." if _readable([label], ".") else ",")


def bound_in(label: str, decimal: str = ".") -> Bound | None:
    """The censored value that a label such as `<0.5`, `>=90` or `90+` spells."""
    if not (found := _BOUND.fullmatch(label)):
        return None
    text, sign = found["limit"] or found["least"], found["sign"] or ">="
    limit = _parse(text, decimal if _readable([text], decimal) else _OTHER_MARK[decimal])
    if not math.isfinite(limit):
        return None
    return Bound(-math.inf, limit) if sign[0] in "<≤" else Bound(limit, math.inf, sign != ">")


def doubtful_point(labels: Labels) -> str | None:
    """A label like `2.975`, if every point among the labels could mark thousands.

    One that ends in 0 is preferred, since it shows that the numbers were stored as text.
    """
    numbers = [label for label in labels[:_PROBE].tolist() if _readable([label], ".")]
    marked = [label for label in numbers if "." in label]
    if _readable(marked, ",") < len(marked) or any(map(_LONG.search, numbers)):
        return None
    return max(marked, key=lambda label: label.rstrip(_UNITS).endswith("0"), default=None)


def doubtful_comma(labels: Labels) -> str | None:
    """A label like `1,125`, if none of the others shows what its comma means."""
    marked = [label for label in labels[:_PROBE].tolist() if "," in label or "." in label]
    either = [label for label in marked if _readable([label], ".") and _readable([label], ",")]
    settled = len(either) < max(_readable(marked, "."), _readable(marked, ","))
    return None if settled else next((label for label in either if "," in label), None)


def decimal_mark(columns: Mapping[str, Labels], separator: str | None) -> str:
    """The table's decimal mark, going by the numbers that can be read only one way."""
    if separator in (",", None):
        return "."
    votes = dict.fromkeys(_OTHER_MARK, 0)
    doubts = []
    for name, labels in columns.items():
        probe = [label for label in labels[:_PROBE].tolist() if label]
        marked = [label for label in probe if "." in label or "," in label]
        point, comma = _readable(marked, "."), _readable(marked, ",")
        if point != comma:
            votes["." if point > comma else ","] += 1
        elif 2 * point > len(marked):
            doubts += [(name, label) for label in marked if "," in label or separator == ";"]
    if doubts and votes["."] == votes[","]:
        name, label = doubts[0]
        raise InputError(
            f"Column {name!r} holds {label!r}, which may be {number_label(_parse(label, '.'))} or "
            f"{number_label(_parse(label, ','))}. Say which with --decimal . or --decimal ,"
        )
    return max(votes, key=votes.__getitem__)


def respelled(labels: Sequence[str], decimal: str) -> list[str]:
    """Labels with `1.0` as `1` and `2,50` as `2.5`, if all of them are plain numbers.

    Typed formats cannot keep a number's spelling, so text must lose it to give the same states.
    """
    respellable = _RESPELLABLE[decimal].fullmatch
    if not all(not label or _WHOLE.fullmatch(label) or respellable(label) for label in labels):
        return list(labels)
    return [
        (respellable(label) and number_label(_parse(label, decimal))) or label for label in labels
    ]


def has_leading_zeros(labels: Sequence[str]) -> bool:
    return any(map(_PADDED.fullmatch, labels))


def _readable(labels: Sequence[str], mark: str) -> int:
    return sum(not math.isnan(_parse(label, mark)) for label in labels)


def _parse(label: str, mark: str) -> float:
    text = unicodedata.normalize("NFKC", label).replace("−", "-").replace("-$", "-").strip(_UNITS)
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2]).strip(_UNITS)
    if _GROUPED[mark].fullmatch(text):
        text = text.translate(_GROUPING[mark])
    return math.nan if _OTHER_MARK[mark] in text else number_in(text.replace(mark, "."))
