"""GraphML, for Gephi, Cytoscape, yEd and igraph, and the networkx graphs that it is made from."""

import io
from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import ParseError

from distbn.data.labels import label_of
from distbn.errors import InputError
from distbn.graph.dag import Arc, Dag
from distbn.graph.edges import Edges
from distbn.model.assemble import refuse_repeats


def parse_graphml(content: bytes) -> Edges:
    import networkx as nx

    try:
        graph = nx.read_graphml(io.BytesIO(content))
    except (ParseError, nx.NetworkXError, LookupError, ValueError) as error:
        raise InputError(f"It is damaged, or not GraphML: {error}.") from None
    for key in ("name", "label"):  # igraph, Gephi and yEd number the nodes, and name them here
        if len(set((names := nx.get_node_attributes(graph, key)).values())) == len(graph):
            return from_networkx(nx.relabel_nodes(graph, names))
    return from_networkx(graph)


def format_graphml(dag: Dag, reversible: Collection[Arc]) -> bytes:
    import networkx as nx

    graph, content = nx.DiGraph(), io.BytesIO()
    graph.add_nodes_from((name, {"label": name}) for name in dag.nodes)
    graph.add_edges_from((*arc, {"reversible": arc in reversible}) for arc in dag.arcs)
    nx.write_graphml_xml(graph, content, named_key_ids=True)
    return content.getvalue()


def from_networkx(graph: Any) -> Edges:
    """pgmpy's graphs are networkx's too. Its PDAG holds an undirected edge as two arcs."""
    refuse_repeats(map(label_of, graph), "The variable")
    edges = Edges(set(map(label_of, graph)), is_class=hasattr(graph, "undirected_edges"))
    edges.latent = set(map(label_of, getattr(graph, "latents", ())))
    for first, second, kind in graph.edges(data="type"):
        undirected = not graph.is_directed() or (edges.is_class and graph.has_edge(second, first))
        mark = "<->" if kind == "bidirected" else "--" if undirected else "->"
        edges.join(label_of(first), mark, label_of(second))
    return edges
