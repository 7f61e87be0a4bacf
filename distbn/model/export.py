"""Writing a network for other tools, in the format that the file's name asks for."""

import json
import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from distbn.data.table import Variable
from distbn.errors import InputError, listing, unknown
from distbn.files import atomic, refuse_existing
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.model.figures.figure import Figure
from distbn.model.figures.network import network_figure
from distbn.model.figures.options import ExportOptions, FigureOptions
from distbn.model.figures.page import SUFFIXES as FIGURE_SUFFIXES
from distbn.model.figures.page import figure_content
from distbn.model.formats.arc_list import format_arc_list
from distbn.model.formats.bif import format_bif
from distbn.model.formats.dagitty import format_dagitty
from distbn.model.formats.graphml import format_graphml
from distbn.model.formats.hugin import format_hugin
from distbn.model.formats.model_string import fits_model_string, format_model_string
from distbn.model.formats.uai import format_uai, numbered
from distbn.model.formats.xml import format_xdsl, format_xmlbif
from distbn.model.model import Model
from distbn.model.native import format_network
from distbn.model.safe_names import (
    Renaming,
    Rule,
    by_rules,
    is_bif_label,
    is_hugin_name,
    is_identifier,
    is_plain_text,
    renamed,
    safe_names,
)
from distbn.model.subject import Subject

MAPPING_SUFFIX = ".names.json"
MAPPING_VERSION = 1

Written = tuple[bytes, dict[str, object]]
"""A file's content, and the originals of the names that it could not hold."""

_log = logging.getLogger("distbn")


class _NetworkFormat(NamedTuple):
    content: Callable[[Model], bytes]
    rename: Renaming | None = None
    holds_constants: bool = True
    holds_measurements: bool = False

    def write(self, model: Model) -> Written:
        model, originals = renamed(model, self.rename) if self.rename else (model, {})
        return self.content(
            model if self.holds_constants else _with_second_states(model)
        ), originals


class _GraphFormat(NamedTuple):
    content: Callable[[Subject], bytes]
    holds: Rule | None = None

    def write(self, graph: Subject) -> Written:
        if self.holds is None:
            return self.content(graph), {}
        names = safe_names(graph.dag.nodes, self.holds)
        arcs = {arc: (names[arc[0]], names[arc[1]]) for arc in graph.dag.arcs}
        safe = Subject(
            Dag(names.values(), arcs.values()),
            [arcs[arc] for arc in graph.fixed if arc in arcs],
            [names[name] for name in graph.latent],
        )
        changed = {new: {"name": old, "states": {}} for old, new in names.items() if new != old}
        return self.content(safe), dict(changed)


_XMLBIF = _NetworkFormat(format_xmlbif, by_rules(is_plain_text, is_plain_text))
_NETWORK_FORMATS = {
    ".bif": _NetworkFormat(format_bif, by_rules(is_identifier, is_bif_label), False),
    ".xmlbif": _XMLBIF,
    ".bifxml": _XMLBIF,  # the only extension by which pyAgrum knows it
    ".xml": _XMLBIF,
    ".xdsl": _NetworkFormat(format_xdsl, by_rules(is_identifier, is_identifier), False),
    ".net": _NetworkFormat(format_hugin, by_rules(is_hugin_name, is_bif_label), False),
    ".uai": _NetworkFormat(format_uai, numbered),
    ".json": _NetworkFormat(format_network, holds_measurements=True),
}
_GRAPH_FORMATS = {
    ".csv": _GraphFormat(lambda graph: format_arc_list(graph.dag)),
    ".txt": _GraphFormat(lambda graph: format_model_string(graph.dag), fits_model_string),
    ".dagitty": _GraphFormat(lambda graph: format_dagitty(graph.dag, graph.latent), is_plain_text),
    ".graphml": _GraphFormat(
        lambda graph: format_graphml(graph.dag, reversible_arcs(graph.dag, graph.fixed)),
        is_plain_text,
    ),
}
_WITHOUT_TABLES = ", ".join([*_GRAPH_FORMATS, *FIGURE_SUFFIXES])


def export(subject: Subject, path: Path, overwrite: bool, options: ExportOptions) -> None:
    suffix, mapping = path.suffix.lower(), Path(f"{path}{MAPPING_SUFFIX}")
    _check_destination(path, overwrite, [*_NETWORK_FORMATS, *_GRAPH_FORMATS, *FIGURE_SUFFIXES])
    if suffix in FIGURE_SUFFIXES:
        write_figure(network_figure(subject, options), path, overwrite, options)
        return
    if flags := options.given():
        raise InputError(
            f"{flags[0]} is for a picture ({', '.join(FIGURE_SUFFIXES)}), not for a {suffix} file."
        )
    if not overwrite:
        refuse_existing(mapping)
    content, originals = _written(subject, suffix)
    with atomic(path) as draft:
        draft.write_bytes(content)
        if originals:
            _write_mapping(originals, mapping)
        else:
            mapping.unlink(missing_ok=True)  # it described the file that is being replaced
    if suffix in (".xdsl", ".uai") and any(len(each) > 1 for each in subject.dag.parents.values()):
        _log.warning(
            f"For pyAgrum, export BIF or .net: it misreads {suffix[1:].upper()} tables that have "
            "several parents."
        )


def write_figure(figure: Figure, path: Path, overwrite: bool, options: FigureOptions) -> None:
    _check_destination(path, overwrite, FIGURE_SUFFIXES)
    content = figure_content(figure, path.suffix.lower(), options)
    with atomic(path) as draft:
        draft.write_bytes(content)


def _written(subject: Subject, suffix: str) -> Written:
    if suffix in _GRAPH_FORMATS:
        return _GRAPH_FORMATS[suffix].write(subject)
    if (model := subject.model) is None:
        raise InputError(
            f"A {suffix} file holds probabilities, and this graph has none. Run `distbn fit` "
            f"first, or export it as one of {_WITHOUT_TABLES}."
        )
    if model.regressions and not _NETWORK_FORMATS[suffix].holds_measurements:
        measured = [name for name, each in model.variables.items() if each.gaussian]
        raise InputError(
            f"A {suffix} file holds only discrete variables, and these are measurements: "
            f"{listing(measured)}. Export it as .json, or its graph as one of "
            f"{_WITHOUT_TABLES}. For a {suffix} file, fit the run's arcs.csv to the "
            "table without --numeric gaussian, which bins them."
        )
    return _NETWORK_FORMATS[suffix].write(model)


def _check_destination(path: Path, overwrite: bool, suffixes: Sequence[str]) -> None:
    refuse_uri(path)
    if path.is_dir():
        example = path / f"network{'.bif' if '.bif' in suffixes else suffixes[0]}"
        raise InputError(f"{path} is a folder. Give a file's name, such as {example}.")
    if path.suffix.lower() not in suffixes:
        raise unknown("extension", path.suffix, suffixes)
    if not overwrite:
        refuse_existing(path)


def refuse_uri(path: Path) -> None:
    """As a path, `s3://bucket/a.csv` would quietly become a local folder named `s3:`."""
    if re.match(r"[a-z][a-z0-9+]+:/", path.as_posix(), re.IGNORECASE):
        raise InputError("Only a run's folder can be at a URI. Write a local file, and copy it.")


def _with_second_states(model: Model) -> Model:
    """Give each constant a state that never occurs: pyAgrum refuses a BIF file that has a
    variable with one state, and bnlearn drops the variable."""
    constants = [name for name in model.dag.nodes if model.arity(name) == 1]
    if not constants:
        return model
    _log.warning(f"The format needs a second state, of probability 0, in: {listing(constants)}.")
    variables, tables = dict(model.variables), dict(model.tables)
    for name in constants:
        (state,) = variables[name].states
        variables[name] = Variable(name, (state, f"not_{state}"))
        tables[name] = np.concatenate([tables[name], np.zeros_like(tables[name])], axis=-1)
    for name, table in tables.items():
        shape = [len(variables[each].states) for each in model.family(name)]
        tables[name] = np.broadcast_to(table, shape)
    return Model(variables, model.dag, tables)


def _write_mapping(originals: dict[str, object], path: Path) -> None:
    document = {"format": "distbn-names", "version": MAPPING_VERSION, "variables": originals}
    with atomic(path) as draft:
        draft.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", "utf-8")
    _log.warning(f"The format cannot hold some names or labels. {path} lists their stand-ins.")
