"""Finding and reading a network: a file, a run's folder, or a standard network's name."""

import gzip
import io
import logging
import zlib
from collections.abc import Callable
from importlib.metadata import distribution
from os import PathLike
from pathlib import Path

from cluster.folder import Folder, is_uri, title_of
from cluster.storage import fetch, open_folder
from distbn.errors import InputError, unknown
from distbn.files import check_unpacked_size
from distbn.model.arcs import saved_arcs
from distbn.model.assemble import naming_the_file
from distbn.model.formats.bif import parse_bif
from distbn.model.formats.hugin import parse_hugin
from distbn.model.formats.uai import parse_uai
from distbn.model.formats.xml import parse_xdsl, parse_xmlbif
from distbn.model.graph_set import saved_graphs
from distbn.model.model import Model
from distbn.model.native import FILE_NAME, parse_network
from distbn.model.network import Network

_PARSERS = {
    ".json": parse_network,
    ".bif": parse_bif,
    ".xdsl": parse_xdsl,
    ".xmlbif": parse_xmlbif,
    ".xml": parse_xmlbif,
    ".bifxml": parse_xmlbif,
    ".net": parse_hugin,
    ".uai": parse_uai,
}
GRAPH_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".dot", ".gv", ".dagitty", ".graphml")
"""Of files that hold arcs, but no probabilities."""

_log = logging.getLogger("distbn")


def load(source: str | PathLike[str]) -> Network:
    """Read a network file, a run's folder, the URI of either, or a name such as "alarm"."""
    if isinstance(network := getattr(source, "network", source), Network):
        return network
    if not isinstance(source, str | PathLike):
        raise InputError(f"Give a network, its file or its name, not a {type(source).__name__}.")
    if is_uri(source):
        return _load_remote(str(source))
    path = _locate(source)
    with naming_the_file(path):
        if (parse := _parser(path.name)) is None:
            advice = " `distbn fit GRAPH DATA` makes a network of a graph without probabilities."
            raise InputError(
                f"A network file's name ends in one of {', '.join(_PARSERS)}."
                + advice * (suffix_of(path.name) in GRAPH_SUFFIXES)
            )
        model = parse(path.read_bytes())
    if path.name != FILE_NAME:
        return Network(model)
    return _of_run(model, open_folder(path.parent))


def _load_remote(uri: str) -> Network:
    with naming_the_file(title_of(uri)):
        try:
            if parse := _parser(title_of(uri)):
                return Network(parse(fetch(uri)))
            folder = open_folder(uri)
            model = parse_network(folder.read(FILE_NAME))
        except OSError as error:
            raise InputError(str(error)) from None
    return _of_run(model, folder)


def _of_run(model: Model, folder: Folder) -> Network:
    return Network(model, saved_arcs(folder, model.dag), saved_graphs(folder))


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def is_network_file(name: str) -> bool:
    return suffix_of(name) in _PARSERS


def _parser(name: str) -> Callable[[bytes], Model] | None:
    parse = _PARSERS.get(suffix_of(name))
    if parse is None or not name.lower().endswith(".gz"):
        return parse
    return lambda content: parse(gunzip(content))


def standard_networks() -> dict[str, Path]:
    """The files in pgmpy's wheel, found without the seconds that importing pgmpy takes."""
    folder = Path(str(distribution("pgmpy").locate_file("pgmpy/utils/example_models")))
    return {path.name.removesuffix(".bif.gz"): path for path in sorted(folder.glob("*.bif.gz"))}


def _locate(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    file = path / FILE_NAME if path.is_dir() else path
    is_bare_name = str(source) == path.stem
    standard = standard_networks() if is_bare_name else {}
    name = path.name.lower()
    if file.is_file():
        if name in standard:
            _log.warning(
                f"Reading {file}, not the standard network {name}. Rename {path} to get that one."
            )
        return file
    if name in standard:
        return standard[name]
    if path.is_dir():
        raise InputError(f"{path} holds no {FILE_NAME}. Give the folder of a finished run.")
    if is_bare_name:
        raise unknown("file, folder or standard network", path.name, standard)
    raise InputError(f"{path} does not exist.")


def gunzip(content: bytes) -> bytes:
    try:
        check_unpacked_size(gzip.GzipFile(fileobj=io.BytesIO(content)), "It")
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"It is damaged, or not gzip: {error}.") from None
