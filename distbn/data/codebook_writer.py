"""Writing what was decided for each column as a codebook that is pleasant to edit."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from distbn.data.choices import DEFAULT_NA, Choices, Kind
from distbn.data.codebook import FORMAT, VERSION
from distbn.data.load import Observations, load_observations
from distbn.data.options import ReadOptions
from distbn.data.read import Reading, read_planned
from distbn.data.sources import Data
from distbn.data.summary import printable
from distbn.data.table import Answer, Variable
from distbn.data.variables.plan import Plan, plan_columns
from distbn.data.variables.states import in_order
from distbn.errors import InputError
from distbn.files import atomic

_INTRODUCTION = """\
# How distbn reads each column. Edit this file, and give it to any command as --codebook.
#
#   kind          "categorical", "binned", "gaussian", "split", "set aside", "left out",
#                 "counts", "survey_weights" or "interventions"
#   label         what the name stands for, as reports show it
#   na            further codes for no answer, such as [-99, "refused"]
#   keep_missing  true: missing stays a state, whatever --missing says
#   states        the labels, in their order
#   rename        new names, such as { "1" = "yes", "Y" = "yes" }; equal ones merge
#   cuts          the bins' upper edges; delete them to have them computed again
#   bins, binning how they are then computed
#   separator     between the answers in a cell that is split
#   answers       those of them that become variables
#   rank_normal   true: a Gaussian column is read as the normal scores of its ranks

"""
_COMPUTED = """
# These edges were computed from the data. While a column's `cuts` are still the same,
# cross-validation computes them again on each fold's training rows. Delete a line to fix them.
"""
_LINE = 80


def write_codebook(data: Data, settings: ReadOptions, path: Path) -> Reading:
    """Read a table, and write how that was done."""
    observed = load_observations(data, settings)
    plans = plan_columns(observed, settings)
    reading, _ = read_planned(observed, plans, settings)
    try:
        with atomic(path) as draft:
            draft.write_text(_text(observed, plans, reading.table.variables), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write the codebook {path}: {error.strerror}.") from None
    return reading


def _text(observed: Observations, plans: Sequence[Plan], variables: Sequence[Variable]) -> str:
    by_name = {variable.name: variable for variable in variables}
    own = {plan.column.name: plan for plan in plans}
    columns, computed = tomlkit.table(is_super_table=True), tomlkit.table()
    for name in dict.fromkeys(observed.source.all_names):
        choices, plan, variable = observed.chosen[name], own.get(name), by_name.get(name)
        if plan and variable:
            columns[name] = _table(_entry(plan, variable))
            if plan.kind is Kind.BINNED and not plan.fixed_cuts:
                computed[name] = line = tomlkit.inline_table()
                line.update(binning=plan.binning, cuts=_numbers(variable.cuts or ()))
        elif plan:
            columns[name] = _table({"kind": Kind.SET_ASIDE}, str(plan.useless))
        elif choices.kind:
            answers = [v.answer for v in variables if v.answer and v.answer.column == name]
            columns[name] = _unplanned(choices, answers)
    text = tomlkit.dumps({"format": FORMAT, "version": VERSION, "columns": columns})
    edges = _COMPUTED + tomlkit.dumps({"computed": computed}) if computed else ""
    return _INTRODUCTION + text + edges


def _entry(plan: Plan, variable: Variable) -> dict[str, Any]:
    entry = {"kind": plan.kind, "label": variable.label, **_missing(plan.choices)}
    if plan.kind is Kind.GAUSSIAN:
        return entry | {"rank_normal": variable.transform is not None}
    if variable.cuts is not None:
        entry["cuts"] = _numbers(variable.cuts)
    # Not the variable's, which lacks those that --missing drop has dropped.
    if states := in_order(set(plan.words), plan.order):
        entry["states"] = states
    return entry | ({"ordered": True} if variable.ordered else {})


def _unplanned(choices: Choices, answers: Sequence[Answer]) -> tomlkit.items.Table:
    if choices.kind is not Kind.SPLIT:
        return _table({"kind": choices.kind})
    if not answers:
        return _table({"kind": Kind.SET_ASIDE})
    texts = [answer.text for answer in answers]
    entry = {"kind": choices.kind, "separator": answers[0].separator, "answers": texts}
    return _table(entry | _missing(choices))


def _missing(choices: Choices) -> dict[str, Any]:
    na = [label for label in choices.na if label not in DEFAULT_NA]
    return {"na": na} | ({"keep_missing": True} if choices.keep_missing else {})


def _table(entry: Mapping[str, Any], remark: str = "") -> tomlkit.items.Table:
    table = tomlkit.table()
    for key, value in entry.items():
        table[key] = item = tomlkit.item(str(value) if isinstance(value, Kind) else value)
        if isinstance(item, tomlkit.items.Array) and len(item.as_string()) > _LINE:
            item.multiline(True)
        if key == "kind" and remark:
            item.comment(printable(remark))
    return table


def _numbers(cuts: Sequence[float]) -> list[float]:
    return [int(cut) if cut.is_integer() and abs(cut) < 1e15 else cut for cut in cuts]
