"""Dates and times in Stata, SPSS and SAS files, which are numbers with a display format.

pyreadstat knows only some of these formats, and fails on a date after the year 9999.
"""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from distbn.data.labels import label_of

Speller = Callable[[float | None], str]

_FURTHEST = 1e15


def _moment(origin: str, unit: str, step: int, value: float | None) -> str:
    if value is None or not abs(value) < _FURTHEST:
        return label_of(value)
    moment = np.datetime64(origin) + np.timedelta64(math.floor(value) * step, unit)  # type: ignore[call-overload]
    return str(moment.astype("datetime64[s]")).replace("T", " ").removesuffix(" 00:00:00")


def _clock(seconds: float | None) -> str:
    if seconds is None or not 0 <= seconds < _FURTHEST:
        return label_of(seconds)
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def _since_1960(unit: str, step: int = 1) -> Speller:
    return partial(_moment, "1960-01", unit, step)


def _stata_week(value: float | None) -> str:
    """Each of Stata's years has 52 weeks."""
    if value is None or not abs(value) < 1e6:
        return label_of(value)
    years, week = divmod(int(value), 52)
    return _moment(str(np.datetime64("1960") + years), "D", 7, week)


_SPELLERS: dict[str, dict[str, Speller]] = {
    "Stata": {
        r"%-?t?d.*": _since_1960("D"),
        r"%-?tc.*": _since_1960("ms"),
        r"%-?tw.*": _stata_week,
        r"%-?tm.*": _since_1960("M"),
        r"%-?tq.*": _since_1960("M", 3),
        r"%-?th.*": _since_1960("M", 6),
    },
    "SPSS": {
        r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR": partial(_moment, "1582-10-14", "s", 1),
        r"[DM]?TIME": _clock,
    },
    "SAS": {
        r"DATETIME|DATEAMPM|MDYAMPM|DTDATE|NLDATM|(IS|E|B)8601D[TNZ]": _since_1960("s"),
        r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?|(WEEK|WORD)DAT[EX]|(NL)?DATE|MONYY|YYMON"
        r"|JULIAN|(IS|E|B)8601DA": _since_1960("D"),
        r"TIME|TIMEAMPM|TOD|HHMM|(IS|E|B)8601TM": _clock,
    },
}


def date_speller(program: str, display_format: str | None) -> Speller | None:
    """What spells a column's numbers as a CSV file would, if they are dates or times."""
    for pattern, speller in _SPELLERS[program].items():
        if re.fullmatch(rf"({pattern})[\d.]*", display_format or "", re.IGNORECASE):
            return speller
    return None
