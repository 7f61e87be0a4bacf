"""Printing what `query`, `effect` and `table` find."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from distbn.cli.output import print_columns, print_fields, print_json
from distbn.data.summary import printable
from distbn.model.answers import unused
from distbn.model.queries.effects import MEASURES

Format = Callable[[float], str]

_log = logging.getLogger("distbn")


def print_query(frame: pd.DataFrame, joint: bool, level: float | None) -> None:
    if joint:
        _print_distribution(frame, list(frame.index.names), level)
    else:
        for place, name in enumerate(frame.index.unique(0)):
            print(end="\n" if place else "")
            _print_distribution(frame.loc[name], [name], level)
    _print_remarks(frame.attrs)


def print_query_json(frame: pd.DataFrame) -> None:
    """Further keys appear beside the probabilities only for more figures, or ignored evidence."""
    document = _nested(frame["probability"])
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
    print_columns([[f"  {printable(name)}", printable(state)] for name, state in states.items()])
    _print_remarks(states.attrs)


def print_effect(frame: pd.DataFrame, level: float | None) -> None:
    treatment, outcome = map(printable, frame.index.names)
    baseline = frame.attrs["baseline"]
    print(f"Effect of {treatment} on {outcome}, against {treatment}={printable(baseline)}")
    formats = dict(zip(MEASURES, (_share, _difference, _ratio), strict=True))
    for state, part in frame.groupby(level=1, sort=False):
        lines = [
            [f"{outcome}={printable(state)}", "", "estimate", *_headings(part, "risk_", level)]
        ]
        for (setting, _), row in part.iterrows():
            for name in MEASURES[: 1 if setting == baseline else None]:
                label = f"  {treatment}={printable(setting)}" if name == "risk" else ""
                further = _further(row, f"{name}_", formats[name])
                lines.append([label, name, formats[name](row[name]), *further])
        print()
        print_columns(lines)
    _print_remarks(frame.attrs)


def print_effect_json(frame: pd.DataFrame) -> None:
    """JSON has no infinity, so a ratio to a risk of 0 is null."""
    effects = [
        {"treatment": setting, "outcome": state}
        | {name: figure if math.isfinite(figure) else None for name, figure in row.items()}
        for (setting, state), row in frame.iterrows()
    ]
    treatment, outcome = frame.index.names
    print_json({"treatment": treatment, "outcome": outcome, **frame.attrs, "effects": effects})
    _log_warnings(frame.attrs)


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
    header = [*parents, *(f"{name}={label}" for label in labels), *frame.columns[states:]]
    body = [
        [*setting, *map(_share, figures[:states]), *map(_rows, figures[states:])]
        for setting, figures in lines
    ]
    print_columns([list(map(printable, line)) for line in (header, *body)])


def _print_distribution(frame: pd.DataFrame, names: list[str], level: float | None) -> None:
    title = printable(", ".join(names))
    labels = [each if isinstance(each, str) else ", ".join(each) for each in frame.index]
    labels = [f"  {printable(label)}" for label in labels]
    if not (headings := _headings(frame, "", level)):
        print(title)
        print_fields(dict(zip(labels, map(_share, frame["probability"]), strict=True)))
        return
    lines = [
        [label, _share(row["probability"]), *_further(row, "", _share)]
        for label, (_, row) in zip(labels, frame.iterrows(), strict=True)
    ]
    print_columns([[title, "probability", *headings], *lines])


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
        " to ".join(shown(row[prefix + key]) for key in keys)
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


def _difference(difference: float) -> str:
    return ("-" if difference < 0 else "+" if difference else "") + _share(abs(difference))


def _ratio(ratio: float) -> str:
    return "undefined" if math.isnan(ratio) else f"{ratio:#.4g}".removesuffix(".")


def _rows(rows: float) -> str:
    return f"{rows:,.1f}".removesuffix(".0")
