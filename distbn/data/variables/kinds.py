"""Telling what a column holds: categories, measurements, or nothing to learn from."""

import re
from enum import StrEnum

import numpy as np

from distbn.data.bins.censoring import words_in
from distbn.data.column import Column
from distbn.data.numbers import Numbers, has_leading_zeros
from distbn.limits import MAX_STATES

MOST_CODES = 21
"""Whole numbers are categories up to this many values: a scale from 0 to 20."""
MOST_FRACTIONS = 11
"""Other numbers are, up to this many: half points from 0 to 5."""
MOST_PADDED_CODES = 100
"""And so are codes with leading zeros, from 00 to 99."""
MOST_WORDS = 10
"""Measurements may have this many different words among them, such as `refused`."""

_FEW_ROWS = 10
_SOME_ROWS = 30
_PROBE = 300
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](Id|ID)$|^(?i:id)[\W_]|^Unnamed: 0$")
_CASE_NAME = re.compile(
    r"(resp(ondent)?|response|participant|subj(ect)?|patient|person|case|record|serial|household"
    r"|hh|student|customer|employee|member|user|account|interview|questionnaire)"
    r"[\W_]*(id|no\.?|nr\.?|num|number|code|key|#)?|seqn|mrn|[hp]id|pidp|idno|ssn",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(
    r"(^|[\W_])(?i:(post|postal|zip|area)?_?code|zip|plz|fips|icd\d*|isco\d*|naics|sic|drg)$"
    r"|[a-z]Code$|^(?i:region|country|county|district|municipality|occupation|industry|diagnosis"
    r"|school|hospital|clinic|site|cent(er|re)|interviewer|psu|strat(um|a))$"
)
_DATE_NAME = re.compile(r"(^|[\W_])(?i:date|timestamp)$|[a-z]Date$")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"[12]\d{3}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.][12]\d{3}",
    r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d-\d\d-\d\d",
    rf"\d\d?\.?[- ]?{_MONTH}[- ,]*(\d\d){{1,2}}",
    rf"{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}",
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|[a-z]{3,4})?([+-]\d\d?(:?\d\d)?)?"
_DATE = re.compile(rf"([a-z]{{3,9}},? )?({'|'.join(_DAYS)})(,?[ t]{_TIME})?", re.IGNORECASE)
_CLOCK = re.compile(_TIME, re.IGNORECASE)


class Useless(StrEnum):
    """Why a column is set aside."""

    EMPTY = "no values"
    IDENTIFIER = "identifier"
    DATE = "date or time"
    FREE_TEXT = "free text"
    CHOSEN = "by the codebook"


def is_measurement(column: Column) -> bool:
    """Whether a column has too many different numbers for each to be a state."""
    numeric = ~np.isnan(column.numbers)
    distinct = np.unique(column.numbers[numeric])
    if len(distinct) < 5 or (column.present & ~numeric).sum() > _PROBE:
        return False
    if len(words_in(column)) > min(MOST_WORDS, len(distinct) / 2):
        return False
    if column.nominal and len(column.labels) <= MAX_STATES:
        return False
    hardly_repeat = 2 * len(distinct) > column.counts[numeric].sum()
    if not _are_whole(distinct):
        return len(distinct) > MOST_FRACTIONS or hardly_repeat
    if len(distinct) <= MOST_PADDED_CODES and has_leading_zeros(column.labels.tolist()):
        return False
    return len(distinct) > (MOST_FRACTIONS if hardly_repeat else MOST_CODES)


def why_useless(column: Column) -> Useless | None:
    """The reason to set a column aside, if there is one."""
    counts = column.counts[column.present]
    if not len(counts):
        return Useless.EMPTY
    probe = column.labels[column.present][:_PROBE].tolist()
    many = len(counts) > MOST_CODES
    if _mostly(_DATE, probe) or (many and _mostly(_CLOCK, probe)):
        return Useless.DATE
    if _ID_NAME.search(column.name) and _may_be_keys(column):
        return Useless.IDENTIFIER
    if _CASE_NAME.fullmatch(column.name) and many and _are_numbered_alike(column):
        return Useless.IDENTIFIER
    numeric = column.numbers[~np.isnan(column.numbers)]
    if len(numeric) == len(counts) or is_measurement(column):
        if many and _DATE_NAME.search(column.name) and _may_count_days(numeric):
            return Useless.DATE
        return Useless.IDENTIFIER if _are_serial(numeric, int(counts.sum())) else None
    wordy = sum(label.count(" ") for label in probe) >= 2 * len(probe)
    mostly_single = 2 * (counts == 1).sum() > len(counts)
    if (
        len(counts) == counts.sum() >= _FEW_ROWS
        or (many and len(counts) > 0.8 * counts.sum())
        or (mostly_single and len(counts) > (MOST_CODES if wordy else MAX_STATES))
        or (len(counts) > MAX_STATES and (wordy or 3 * len(counts) > counts.sum()))
    ):
        return Useless.FREE_TEXT if wordy else Useless.IDENTIFIER
    return None


def may_be_identifiers(column: Column) -> bool:
    """Whether measurements never repeat and are spread evenly, as numbers drawn for a key are."""
    if column.present.sum() < _SOME_ROWS or not _are_numbered_alike(column, digits=5):
        return False
    numbers = np.sort(column.numbers[column.present])
    shares = (numbers - numbers[0]) / (numbers[-1] - numbers[0] or 1)
    distance = np.abs(shares - np.linspace(0, 1, len(shares))).max()
    return bool(distance < min(0.2, 1.6 / np.sqrt(len(shares))))  # Kolmogorov's test, at 1%


def may_be_codes(column: Column) -> bool:
    """Whether measurements may be whole numbers that stand for states, such as postcodes."""
    numeric = ~np.isnan(column.numbers)
    numbers = np.unique(column.numbers[numeric])
    if not _are_whole(numbers) or not np.isfinite(numbers).all() or numbers[0] < 0:
        return False
    if column.declared.holds_codes or _CODE_NAME.search(column.name):
        return True
    if numbers[0] <= 1 and numbers[1] <= 3 and numbers[-1] <= MAX_STATES:  # numbered from the start
        return True
    # Amounts that repeat this often are neighbours, or round, or steps of one size.
    repeat = len(numbers) <= MAX_STATES and np.median(column.counts[numeric]) >= 3
    gaps = np.diff(numbers)
    scattered = np.median(gaps) > 2 and 3 * len(np.unique(gaps)) > len(gaps)
    return bool(repeat and scattered and (numbers % 5 == 0).mean() < 0.6)


def may_be_amounts(column: Column) -> bool:
    """Whether categories are more numbers than a scale from 0 to 10 has, as counts often are."""
    numbers = np.unique(column.numbers[~np.isnan(column.numbers)])
    if len(numbers) <= MOST_FRACTIONS or len(words_in(column)) > MOST_WORDS:
        return False
    coded = column.nominal or column.declared.holds_codes or _CODE_NAME.search(column.name)
    return not coded and not has_leading_zeros(column.labels.tolist())


def _are_numbered_alike(column: Column, digits: int = 3) -> bool:
    """Whether all values are different whole numbers, of about one length and at least so long."""
    numbers = column.numbers[column.present]
    if (column.counts[column.present] > 1).any() or not _are_whole(numbers):
        return False
    return bool(
        np.median(numbers) >= 10 ** (digits - 1) and numbers.max() < 20 * np.median(numbers)
    )


def _may_be_keys(column: Column) -> bool:
    """Whether a column named like a key is one; `region_id` with 30 values is a category."""
    counts = column.counts[column.present]
    if not _are_whole(column.numbers[~np.isnan(column.numbers)]):
        return False
    if len(counts) == counts.sum() > 2 or is_measurement(column):
        return True
    return len(counts) > MAX_STATES or (len(counts) > MOST_CODES and 5 * len(counts) > counts.sum())


def _may_count_days(numbers: Numbers) -> bool:
    """As spreadsheets and clocks store dates; `spend_to_date` with cents is a measurement."""
    return _are_whole(numbers) or numbers.min() > 10_000


def _are_serial(numbers: Numbers, rows: int) -> bool:
    """Whether numbers never repeat, though measurements this close together would."""
    if len(numbers) < max(rows, _FEW_ROWS) or not _are_whole(numbers) or np.isinf(numbers).any():
        return False
    span = numbers.max() - numbers.min() + 1
    expected_repeats = rows**2 / (2 * span)
    long_and_alike = numbers.min() >= 1e8 and numbers.max() < 10 * numbers.min()
    return bool(span == rows or expected_repeats > 10 or long_and_alike)


def _are_whole(numbers: Numbers) -> bool:
    return bool((numbers == numbers.round()).all())


def _mostly(pattern: re.Pattern[str], labels: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(label)) for label in labels) > 0.7 * len(labels)
