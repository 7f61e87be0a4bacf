"""Whatever a user gives as a graph: a file, a text, pairs, a frame, a network, another tool's."""

import io
import math
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Any

from cluster.folder import is_uri, title_of
from cluster.storage import fetch
from distbn.data.bins.binning import bin_labels
from distbn.data.labels import label_of, number_in
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.edges import Edges
from distbn.model.assemble import naming_the_file
from distbn.model.formats import dagitty, dot, model_string
from distbn.model.formats.arc_list import parse_arc_frame, parse_arc_rows, parse_arc_text
from distbn.model.formats.graphml import from_networkx, parse_graphml
from distbn.model.formats.text import decoded
from distbn.model.graph import Graph, parts_of
from distbn.model.load import GRAPH_SUFFIXES, gunzip, is_network_file, load, suffix_of
from distbn.model.network import Network, model_of
from distbn.model.subject import Subject

GraphSource = Graph | str | os.PathLike[str] | Iterable[Sequence[object]] | Any

_WORKBOOKS = (".xlsx", ".xls", ".ods")
_ARROW_FIRST = re.compile(r"(?:\s|#.*|//.*)*+.*(->|<-|[→←])")
"""In the first line that is no comment."""
_SIGNS_OF_TEXT = re.compile(r"[\n{→←]|->|<-|^\s*\[.*\]\W*$|^\s*\[[^]]*(\||\]\[)")


@dataclass(frozen=True)
class GivenGraph:
    edges: Edges
    variables: Mapping[str, Variable] = field(default_factory=dict)
    """The bins and labels, if the source is a network."""
    fixed: Collection[Arc] = ()
    """The arcs that the knowledge or the experiments of its run direct."""
    causal: bool = True
    """Whether somebody chose its directions, and not a search."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The columns of counts, weights and interventions in its run, by option."""
    origin: Subject | None = None
    """The network, if the source is one."""

    @property
    def nodes(self) -> list[str]:
        return sorted(self.edges.nodes)

    @property
    def complete(self) -> bool:
        return self.edges.complete

    def dag(self, nodes: Iterable[str] = ()) -> Dag:
        """If the source does not name its variables without arcs, `nodes` are variables too."""
        return self.edges.dag(() if self.complete else nodes)

    def subject(self, nodes: Iterable[str] = ()) -> Subject:
        return self.origin or Subject(self.dag(nodes))

    def refuse_latent(self) -> None:
        if latent := sorted(self.edges.latent):
            raise InputError(
                f"The graph has latent variables: {listing(latent)}. Every variable needs a "
                "column of data, so take them out of the graph."
            )

    def require_columns(self, columns: Collection[str], dropped: Collection[str] = ()) -> None:
        if absent := sorted(self.edges.nodes.difference(columns)):
            self.refuse_latent()
            if left_out := [repr(name) for name in absent if name in dropped]:
                raise InputError(
                    f"--drop names variables of the graph: {listing(left_out)}. To do without "
                    "them, give a list of the other arcs, such as an edited arcs.csv."
                )
            close = get_close_matches(absent[0], set(columns) - self.edges.nodes, n=1)
            raise InputError(
                f"The data has no values for variables of the graph: {listing(map(repr, absent))}."
                + "".join(f" Did you mean {name!r}?" for name in close)
            )


def read_graph(source: GraphSource) -> GivenGraph:
    """Nothing is checked yet, so that edits can still mend a cycle or direct an edge."""
    found = _open(source)
    if isinstance(found, Edges):
        return GivenGraph(found, _pgmpy_variables(source), causal=not found.is_class)
    dag, fixed, latent = parts_of(found)
    edges = Edges(set(dag.nodes), set(dag.arcs), latent=set(latent))
    if not isinstance(found, Network):
        return GivenGraph(edges)
    model, roles = model_of(found), found._arcs.roles if found._arcs else {}
    variables = model.variables
    if model.rows is None:  # other tools' formats hold neither the rows nor the edges of bins
        variables = {name: _with_bins(each) for name, each in variables.items()}
    return GivenGraph(edges, variables, fixed, model.causal, roles, found._subject())


def load_graph(source: GraphSource) -> Graph:
    """Read a graph without probabilities, to ask it questions or to draw it.

    `source` is a file or a text with an arc list, a model string, DOT, dagitty or GraphML; a list
    of (parent, child) pairs; a DataFrame of arcs; or a pgmpy or networkx graph. A result, or
    whatever `load` reads, gives its `Network`.
    """
    found = _open(source)
    if isinstance(found, Graph):
        return found
    found.name_common_causes()
    return Graph(found.dag(), latent=found.latent)


def as_arc(pair: object, known: Collection[str], option: str) -> Arc:
    """From two names, or from a text such as `A,B` or `A->B`. A `known` name may hold commas."""
    if not isinstance(pair, str):
        return _pair(pair, option)
    splits = [
        (label_of(pair[: sign.start()]), label_of(pair[sign.end() :]))
        for sign in [*re.finditer("->", pair), *re.finditer(",", pair)]
    ]
    if not splits:
        raise InputError(f"{option} takes two variables, as in A,B. It was given {pair!r}.")
    fitting = [split for split in splits if all(name in known for name in split)]
    if len(fitting) > 1:
        raise InputError(f"{option} {pair!r} can be split in several ways. Write A->B.")
    return max(splits, key=lambda split: sum(name in known for name in split))


def _pair(pair: object, place: str) -> Arc:
    ordered = isinstance(pair, Iterable) and not isinstance(pair, str | set | frozenset | Mapping)
    names = list(pair) if ordered else []  # type: ignore[call-overload]
    if len(names) != 2 or any(isinstance(name, list | set) for name in names):
        raise InputError(f"In {place}, each arc must be a (parent, child) pair, not {pair!r}.")
    return label_of(names[0]), label_of(names[1])


def _open(source: GraphSource) -> Graph | Edges:
    if isinstance(found := _open_by_type(source), Edges):
        if "" in found.nodes:
            raise InputError("A variable of the graph has no name.")
        if found.complete and not found.nodes:
            raise InputError("The graph has no variables.")
    return found


def _open_by_type(source: Any) -> Graph | Edges:
    if isinstance(network := getattr(source, "network", None), Graph):  # a result
        return network
    if isinstance(source, Graph):
        return source
    if isinstance(source, str) and _is_text(source):
        with naming_the_file("the text of the graph"):
            return _parse_text(decoded(source.encode(errors="replace")))
    if isinstance(source, str | os.PathLike):
        return _open_file(source)
    if _is(source, "networkx", "Graph"):
        return from_networkx(source)
    if _is(source, "pandas", "DataFrame") or _is(source, "pyarrow", "Table"):
        return parse_arc_frame(source.to_pandas() if _is(source, "pyarrow", "Table") else source)
    if not isinstance(source, Iterable) or isinstance(source, bytes | dict):
        raise InputError(
            "Give a graph as a file, a text, a list of (parent, child) pairs, a DataFrame, a "
            f"network, or a pgmpy or networkx graph, not a {type(source).__name__}."
        )
    edges = Edges(complete=False)
    for pair in source:
        parent, child = _pair(pair, "the graph")
        edges.join(parent, "->", child)
    return edges


def _is(value: object, module: str, kind: str) -> bool:
    """Without importing the module: if nobody has, this is none of its objects."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def _is_text(source: str) -> bool:
    # Not `Path.exists`, which raises for a text that is too long for a file's name.
    return bool(_SIGNS_OF_TEXT.search(source)) and not os.path.exists(source)  # noqa: PTH110


def _open_file(source: str | os.PathLike[str]) -> Network | Edges:
    title, path = title_of(source), Path(source).expanduser()
    if is_uri(source):
        is_graph = suffix_of(title) in GRAPH_SUFFIXES
    else:
        is_graph = path.exists() and not path.is_dir() and not is_network_file(title)
    if not is_graph:
        return load(source)
    with naming_the_file(title):
        try:
            content = fetch(str(source)) if is_uri(source) else path.read_bytes()
        except OSError as error:
            raise InputError(str(error)) from None
        content = gunzip(content) if title.lower().endswith(".gz") else content
        if suffix_of(title) in _WORKBOOKS:
            return parse_arc_rows(_first_sheet(content))
        return (
            parse_graphml(content)
            if suffix_of(title) == ".graphml"
            else _parse_text(decoded(content))
        )


def _parse_text(text: str) -> Edges:
    if dot.START.match(text):
        return dot.parse_dot(text)
    if re.match(r"\s*(<\?xml|<graphml)", text):
        return parse_graphml(text.strip().encode())
    if model_string.START.match(text):
        return model_string.parse_model_string(text)
    if dagitty.START.search(text) or _ARROW_FIRST.match(text):
        return dagitty.parse_dagitty(text)
    return parse_arc_text(text)


def _first_sheet(content: bytes) -> Sequence[Sequence[object]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except CalamineError as error:
        raise InputError(f"It is damaged, or not a workbook: {error}.") from None


def _pgmpy_variables(source: object) -> dict[str, Variable]:
    """The states of a pgmpy model whose tables name them. Unnamed states are just numbered."""
    tables = getattr(source, "cpds", ()) if _is(source, "networkx", "Graph") else ()
    states = {
        label_of(each.variable): list(each.state_names[each.variable])
        for each in tables
        if hasattr(each, "state_names")
    }
    return {
        name: _labelled(name, tuple(map(label_of, labels)))
        for name, labels in states.items()
        if labels != list(range(len(labels)))
    }


def _with_bins(variable: Variable) -> Variable:
    if variable.gaussian or variable.bins:
        return variable
    labelled = _labelled(variable.name, variable.states)
    return labelled if labelled.bins else variable


def _labelled(name: str, states: tuple[str, ...]) -> Variable:
    """With the bins and the state for missing that its labels show: `to_pgmpy` keeps no more."""
    ends = (number_in(re.split(r"<=|, ", state)[-1].removesuffix("]")) for state in states)
    cuts = tuple(takewhile(math.isfinite, ends))
    is_binned = cuts and list(states[: len(cuts) + 1]) == bin_labels(sorted(set(cuts)))
    missing = len(states) - 1 if states[-1] == "missing" else None
    return Variable(name, states, cuts if is_binned else None, missing)
