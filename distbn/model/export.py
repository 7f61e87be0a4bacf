"""Writing a network for other tools, in the format that the file's name asks for."""

import json
import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from distbn.data.table import Variable
from distbn.errors import InputError, listing, unknown
from distbn.files import atomic, refuse_existing
from distbn.graph.dag import Arc
from distbn.model.drawing import Strengths, draw
from distbn.model.formats.bif import format_bif
from distbn.model.formats.xml import format_xdsl, format_xmlbif
from distbn.model.model import Model
from distbn.model.native import format_network
from distbn.model.safe_names import Rule, is_bif_label, is_identifier, is_plain_text, renamed

MAPPING_SUFFIX = ".names.json"
MAPPING_VERSION = 1

_log = logging.getLogger("distbn")


class _Format(NamedTuple):
    content: Callable[[Model], bytes]
    rules: tuple[Rule, Rule] | None = None
    """What it can hold as a variable's name and as a state's label, if not everything."""
    holds_constants: bool = True


def _model_string(model: Model) -> bytes:
    """The structure as bnlearn's `model2network` takes it: `[A][B|A][C|A:B]`."""
    parents = model.dag.parents
    families = (
        f"[{name}|{':'.join(parents[name])}]" if parents[name] else f"[{name}]"
        for name in model.dag.topological_order
    )
    return f"{''.join(families)}\n".encode()


def _fits_model_string(name: str) -> bool:
    return is_plain_text(name) and not re.search(r"[][|:]", name)


_XMLBIF = _Format(format_xmlbif, (is_plain_text, is_plain_text))
_FORMATS = {
    ".bif": _Format(format_bif, (is_identifier, is_bif_label), holds_constants=False),
    ".xmlbif": _XMLBIF,
    ".bifxml": _XMLBIF,  # the only extension by which pyAgrum knows it
    ".xml": _XMLBIF,
    ".xdsl": _Format(format_xdsl, (is_identifier, is_identifier), holds_constants=False),
    ".txt": _Format(_model_string, (_fits_model_string, lambda label: True)),
    ".json": _Format(format_network),
}
_PICTURES = (".dot", ".svg", ".png")


def export(
    model: Model, path: Path, overwrite: bool, widths: Strengths, fixed: Iterable[Arc]
) -> None:
    refuse_uri(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name, such as {path / 'network.bif'}.")
    suffix = path.suffix.lower()
    if suffix in _PICTURES:
        chosen = _Format(lambda model: draw(model.dag, suffix[1:], widths, fixed))
    elif suffix in _FORMATS:
        chosen = _FORMATS[suffix]
    else:
        raise unknown("extension", path.suffix, [*_FORMATS, *_PICTURES])
    mapping = path.with_name(path.name + MAPPING_SUFFIX)
    if not overwrite:
        refuse_existing(path)
        refuse_existing(mapping)
    model, originals = renamed(model, *chosen.rules) if chosen.rules else (model, {})
    if not chosen.holds_constants:
        model = _with_second_states(model)
    with atomic(path) as draft:
        draft.write_bytes(chosen.content(model))
        if originals:
            _write_mapping(originals, mapping)
        else:
            mapping.unlink(missing_ok=True)  # it described the file that is being replaced
    if suffix == ".xdsl" and any(len(parents) > 1 for parents in model.dag.parents.values()):
        _log.info("For pyAgrum, export BIF: it misreads XDSL tables that have several parents.")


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
