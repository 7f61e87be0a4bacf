"""The public interface as lines of text. Each states one fact, so an addition changes none."""

import inspect

from typer.main import get_command

import distbn
from distbn.cli import app

READING = [
    *("no_header", "encoding", "separator", "decimal", "sheet", "na", "missing"),
    *("columns", "drop", "categorical", "continuous", "bins", "binning", "target"),
]
"""These may be named in a signature or not, and may show None or what None stands for."""

FUNCTIONS = ["learn", "learn_ensemble", "learn_pareto", "score", "compare", "load"]
ESTIMATORS = ["StructureLearner", "ParetoClassifier"]
NOTEBOOK_VIEWS = ["_repr_html_", "_repr_svg_"]


def describe():
    yield from (f"distbn.{name}" for name in distbn.__all__ if hasattr(distbn, name))
    for name in FUNCTIONS + ESTIMATORS:
        yield from _parameters(name, getattr(distbn, name))
    for name, example in _examples().items():
        yield from _members(name, example)
    yield from _command("distbn", get_command(app))


def _parameters(owner, function):
    for place, each in enumerate(inspect.signature(function).parameters.values(), 1):
        default = "" if each.default is each.empty else f"={each.default!r}"
        if each.kind is each.KEYWORD_ONLY:
            yield f"{owner}(*, {each.name}{'' if each.name in READING else default})"
        elif each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{owner}({each.name}{default}) in position {place}"


def _examples():
    """One of each kind of object that a caller is given."""
    frame, rows, headways = distbn.load("cancer").sample(200), [], []
    features, classes = frame.drop(columns="Smoker"), frame.Smoker
    brief = {"generations": 1, "workers": 1}
    result = distbn.learn(frame, progress=rows.extend, **brief)
    return {
        "Network": result.network,
        "Result": result,
        "EnsembleResult": distbn.learn_ensemble(
            frame, resamples=2, progress=headways.append, **brief
        ),
        "ParetoResult": distbn.learn_pareto(frame, "Smoker", **brief),
        "Comparison": distbn.compare(result, "cancer"),
        "HistoryRow": rows[0],
        "Headway": headways[0],
        "StructureLearner": distbn.StructureLearner(**brief).fit(frame),
        "ParetoClassifier": distbn.ParetoClassifier(**brief).fit(features, classes),
    }


def _members(owner, example):
    for name in dir(example):
        if name.startswith("_") and name not in NOTEBOOK_VIEWS:
            continue
        member = getattr(example, name, None)
        if not callable(member):
            yield f"{owner}.{name}"
            if hasattr(member, "columns") and not name.endswith("_"):
                yield from (f"{owner}.{name}[{column!r}]" for column in member.columns)
        elif not (member.__module__ or "builtins").startswith(("builtins", "sklearn")):
            yield f"{owner}.{name}()"
            yield from _parameters(f"{owner}.{name}", member)


def _command(words, command):
    yield f"$ {words}"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for place, each in enumerate(arguments, 1):
        yield f"$ {words} {each.metavar or each.name.upper()} in position {place}"
    for each in command.params:
        for flag in [*each.opts, *each.secondary_opts] if each not in arguments else []:
            yield f"$ {words} {flag}{'' if each.is_flag else ' VALUE'}"
            if each.multiple:
                yield f"$ {words} {flag} may repeat"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{words} {name}", subcommand)
