"""Printing what `query`, `effect` and `table` find."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import pandas as pd

from distbn.cli.output import print_columns, print_json
from distbn.data.labels import label_of
from distbn.data.summary import printable
from distbn.data.table import Variable
from distbn.errors import listing
from distbn.model.answers import unused
from distbn.model.queries.effects import MEASURES, MEASURES_OF_MEANS
from distbn.model.queries.evidence import assignment

Format = Callable[[float], str]

_log = logging.getLogger("distbn")


def print_query(
    frame: pd.DataFrame, joint: bool, level: float | None, measured: Collection[str]
) -> None:
    if joint:
        _print_distribution(frame, list(frame.index.names), level, False)
    else:
        for place, name in enumerate(frame.index.unique(0)):
            print(end="\n" if place else "")
            _print_distribution(frame.loc[name], [name], level, name in measured)
    _print_remarks(frame.attrs)


def print_query_json(frame: pd.DataFrame) -> None:
    """Further keys appear beside the probabilities only for more figures, or ignored evidence."""
    document = _nested(frame.iloc[:, 0])
    further = {name: _nested(frame[name]) for name in frame.columns[1:]} | frame.attrs
    if set(further) <= {"notes", "warnings"}:
        for note in further.get("notes", []):
            _log.info("%s", note)
        further = {}
    print_json(document | {unused(key, document): value for key, value in further.items()})
    _log_warnings(frame.attrs)


def print_explanation(states: pd.Series, as_json: bool) -> None:
    if as_json:
        print_json({"states": states.to_dict(), **states.attrs})
        _log_warnings(states.attrs)
        return
    print(f"Most probable together, with probability {_share(states.attrs['probability'])}:")
    print_columns(
        [
            [f"  {printable(name)}", printable(state) if isinstance(state, str) else f"{state:.6g}"]
            for name, state in states.items()
        ]
    )
    _print_remarks(states.attrs)


def print_effect(frame: pd.DataFrame, outcome: str, level: float | None) -> None:
    treatment, outcome = printable(frame.index.names[0]), printable(outcome)
    baseline = printable(label_of(frame.attrs["baseline"]))
    print(f"Effect of {treatment} on {outcome}, against {assignment(treatment, baseline)}")
    if frame.index.nlevels == 1:
        size = frame.filter(like="difference").abs().max(axis=None) or abs(frame["mean"].iloc[0])
        shown: Format = partial(_number, size)
        formats: list[Format] = [shown, partial(_signed, shown)]
        _print_treatments(frame, outcome, dict(zip(MEASURES_OF_MEANS, formats, strict=True)), level)
    else:
        formats = [_share, partial(_signed, _share), _ratio]
        by_measure = dict(zip(MEASURES, formats, strict=True))
        for state, part in frame.groupby(level=1, sort=False):
            title = assignment(outcome, printable(state))
            _print_treatments(part.droplevel(1), title, by_measure, level)
    _print_remarks(frame.attrs)


def _print_treatments(
    frame: pd.DataFrame, title: str, formats: dict[str, Format], level: float | None
) -> None:
    """The baseline comes first, and has only the first measure."""
    first = next(iter(formats))
    lines = [[title, "", "estimate", *_headings(frame, f"{first}_", level)]]
    for place, (setting, row) in enumerate(frame.iterrows()):
        for name in formats if place else [first]:
            label = "  " + printable(assignment(frame.index.name, label_of(setting)))
            further = _further(row, f"{name}_", formats[name])
            lines.append([label * (name == first), name, formats[name](row[name]), *further])
    print()
    print_columns(lines)


def print_effect_json(frame: pd.DataFrame, outcome: str) -> None:
    """JSON has no infinity, so a ratio to a risk of 0 is null."""
    settings = frame.index.set_names(["treatment", "outcome"][: frame.index.nlevels]).to_frame()
    pairs = zip(settings.to_dict("records"), frame.to_dict("records"), strict=True)
    effects = [setting | _finite(figures) for setting, figures in pairs]
    treatment = frame.index.names[0]
    print_json({"treatment": treatment, "outcome": outcome, **frame.attrs, "effects": effects})
    _log_warnings(frame.attrs)


def print_coefficients(frame: pd.DataFrame, family: Sequence[Variable], as_json: bool) -> None:
    """The last level of the index is the term, and those before it choose the equation."""
    child, levels = family[-1], list(frame.index.names[:-1])
    lines = list(
        zip(frame.index.to_frame().to_numpy().tolist(), frame.to_dict("records"), strict=True)
    )
    notes = []
    if scores := [each.name for each in family if each.transform]:
        notes.append(f"Coefficients are on the scale of the normal scores of {listing(scores)}.")
    if not child.gaussian:
        notes.append(f"Coefficients are log odds against {child.name}={child.states[0]}.")
    if as_json:
        records = [
            {"states": dict(zip(levels, states, strict=True)), "term": term} | _finite(figures)
            for (*states, term), figures in lines
        ]
        print_json({"variable": child.name, "coefficients": records, "notes": notes})
        return
    formats = {"estimate": "{:.6g}".format, "error": "{:.3g}".format, "rows": _rows}
    body = [
        [
            *labels,
            *("" if math.isnan(each) else formats[key](each) for key, each in figures.items()),
        ]
        for labels, figures in lines
    ]
    header = [*levels, "term", "estimate", "standard error", "rows"]
    print_columns([list(map(printable, line)) for line in (header, *body)])
    _print_remarks({"notes": notes})


def print_table(frame: pd.DataFrame, parents: Sequence[str], states: int, as_json: bool) -> None:
    """A column after the first `states` holds the rows."""
    name, labels = frame.columns.name, list(frame.columns[:states])
    settings = frame.index.to_frame().to_numpy()[:, : len(parents)].tolist()
    lines = list(zip(settings, frame.to_numpy().tolist(), strict=True))
    if as_json:
        records = [
            {
                "parents": dict(zip(parents, setting, strict=True)),
                "probabilities": dict(zip(labels, figures, strict=False)),
                "rows": figures[states] if figures[states:] else None,
            }
            for setting, figures in lines
        ]
        print_json({"variable": name, "lines": records})
        return
    header = [*parents, *(assignment(name, label) for label in labels), *frame.columns[states:]]
    body = [
        [*setting, *map(_share, figures[:states]), *map(_rows, figures[states:])]
        for setting, figures in lines
    ]
    print_columns([list(map(printable, line)) for line in (header, *body)])


def _print_distribution(
    frame: pd.DataFrame, names: list[str], level: float | None, measured: bool
) -> None:
    if "error" in frame and not frame["error"].any():
        frame = frame.drop(columns="error")
    title, lines = printable(", ".join(names)), []
    for index, row in frame.iterrows():
        label = index if isinstance(index, str) else ", ".join(index)
        is_number = measured and not label.startswith("P(")
        shown = partial(_number, frame.loc["deviation"].iloc[0]) if is_number else _share
        lines.append([f"  {printable(label)}", shown(row.iloc[0]), *_further(row, "", shown)])
    if headings := _headings(frame, "", level):
        print_columns([[title, "estimate" if measured else "probability", *headings], *lines])
    else:
        print(title)
        print_columns(lines)


def _headings(frame: pd.DataFrame, prefix: str, level: float | None) -> list[str]:
    headings = {
        "min": "range",
        "lower": f"{100 * (level or 0):g}% interval",
        "error": "standard error",
    }
    return [heading for key, heading in headings.items() if prefix + key in frame]


def _further(row: pd.Series, prefix: str, shown: Format) -> list[str]:
    """The cells under `_headings`."""
    return [
        " to ".join(
            ("{:.2g}".format if key == "error" else shown)(row[prefix + key]) for key in keys
        )
        for keys in (["min", "max"], ["lower", "upper"], ["error"])
        if prefix + keys[0] in row
    ]


def _print_remarks(attrs: dict[Any, Any]) -> None:
    """Notes go to stdout, so that they stay with the figures when those are saved."""
    lines = [
        f"Ignored the evidence on {name}: {reason}"
        for name, reason in attrs.get("ignored", {}).items()
    ]
    if lines := [*lines, *attrs.get("notes", [])]:
        print("", *map(printable, lines), sep="\n")
    _log_warnings(attrs)


def _log_warnings(attrs: dict[Any, Any]) -> None:
    for caution in attrs.get("warnings", []):
        _log.warning("%s", caution)


def _nested(answer: pd.Series) -> dict[str, object]:
    """A level of objects for each level of the index."""
    if answer.index.nlevels == 1:
        return answer.to_dict()
    parts = answer.groupby(level=0, sort=False)
    return {key: _nested(part.droplevel(0)) for key, part in parts}


def _share(probability: float) -> str:
    """What is merely unlikely never shows as 0."""
    return f"{probability:.2e}" if 0 < probability < 0.001 else f"{probability:.4f}"


def _number(scale: float, number: float) -> str:
    """As many decimals as give four digits of `scale`."""
    places = 3 - math.floor(math.log10(scale or 1))
    if -4 <= places <= 7:
        return f"{round(number, max(places, 0)) + 0.0:.{max(places, 0)}f}"
    digits = places + math.floor(math.log10(abs(number))) if number else 0
    return f"{number:.{min(max(digits, 0), 15)}e}"


def _signed(shown: Format, number: float) -> str:
    return ("-" if number < 0 else "+" if number else "") + shown(abs(number))


def _finite(figures: dict[str, float]) -> dict[str, float | None]:
    return {name: each if math.isfinite(each) else None for name, each in figures.items()}


def _ratio(ratio: float) -> str:
    return "undefined" if math.isnan(ratio) else f"{ratio:#.4g}".removesuffix(".")


def _rows(rows: float) -> str:
    return f"{rows:,.1f}".removesuffix(".0")
