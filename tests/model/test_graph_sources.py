import gzip
import io
import re

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pgmpy.base import DAG, PDAG

import distbn
from distbn.errors import InputError
from distbn.graph.equivalence import reversible_arcs
from distbn.graph.metrics import compare
from distbn.model.graph_sources import as_arc, load_graph, read_graph
from distbn.model.load import load
from tests.model.networks import awkward_network, random_dag

ARCS = [("a", "c"), ("b b", "c")]
MATRIX = pd.DataFrame([[0, 0, 1], [0, 0, 1], [0, 0, 0]], *[["a", "b b", "c"]] * 2)

TEXTS = [
    "from,to\na,c\nb b,c\n",
    '"","from","to"\n"1","a","c"\n"2","b b","c"\n',  # R's write.csv
    '"from" "to"\n"1" "a" "c"\n"2" "b b" "c"\n',  # and write.table
    "\ufeffsep=;\r\nMy arcs;;\r\n;;\r\n To ;From;\r\nc;a;\r\n;;\r\nc ; b b;\r\n",
    "Source\tTarget\tnote\na\tc\tsure, I think\nb b\tc\t\n",
    "a,c\nb b,c",
    MATRIX.to_csv(),
    "[a][b b][c|a:b b]\n",
    '[1] "[a][b b][c|a:b b]"',
    '// mine\ndigraph G {\n rankdir=LR; a -> c [label="x"]\n c -> "b b" [dir=back] }',
    'digraph { {a "b b"} -> c; a -> "b b" [style=invis] }',
    'digraph { 0 [label=a] 1 [label="b b"] 2 [label=c] 0 -> 2 1 -> 2 }',
    'dag { a -> c <- "b b" }',
    'dag {\nbb="0,0,1,1"\na [exposure,pos="0.1,-2"]\n{a "b b"} -> c [pos="1,2"]\n}',
    "g <- dagitty('dag { a->c; \"b b\"->c }')\nplot(g)",
    'a -> c\n"b b" -> c',
    "b b -> c, a -> c",
    "c <- b b\n{a} -> c",
    "# my graph\n\na --> c\nb b -> c",
    "a → c ← b b",
    '     from  to \n[1,] "a"   "c"\n[2,] "b b" "c"  \n',  # as R prints arcs(g)
]


@pytest.mark.parametrize("text", TEXTS)
def test_a_text_and_its_file_give_the_same_graph(text, tmp_path):
    (tmp_path / "graph.txt").write_bytes(text.encode())
    (tmp_path / "graph.gz").write_bytes(gzip.compress(text.encode()))
    for source in (text, tmp_path / "graph.txt", str(tmp_path / "graph.gz")):
        graph = load_graph(source)
        assert (graph.variables, graph.arcs) == (["a", "b b", "c"], ARCS)


def test_objects_and_workbooks_give_the_same_graph(tmp_path):
    frame = pd.DataFrame(ARCS, columns=["from", "to"])
    frame.to_excel(tmp_path / "arcs.xlsx")
    nx.write_graphml(nx.DiGraph(ARCS), tmp_path / "arcs.graphml")
    frames = [frame, frame[["to", "from"]], pd.DataFrame(ARCS), pa.table(frame), MATRIX]
    graphs = [nx.DiGraph(ARCS), DAG(ARCS), load_graph(ARCS), nx.DiGraph(ARCS).edges]
    for source in [ARCS, iter(ARCS), np.array(ARCS), *frames, *graphs, *tmp_path.iterdir()]:
        assert load_graph(source).arcs == ARCS


def test_variables_called_as_columns_are_no_header():
    assert load_graph("a,source\nsource,target\n").arcs == [("a", "source"), ("source", "target")]


def test_only_an_arc_list_takes_further_variables():
    assert read_graph(ARCS).dag("xy").nodes == ("a", "b b", "c", "x", "y")
    assert read_graph("[a][b]").dag("xy").nodes == ("a", "b")
    assert read_graph("from,to\n").dag("xy").nodes == ("x", "y")


def test_a_network_brings_its_states():
    asia = load("asia")
    for source in ("asia", asia, asia.to_pgmpy()):
        assert read_graph(source).variables["lung"].states == ("yes", "no")


@pytest.mark.parametrize("suffix", [".csv", ".dagitty", ".graphml", ".dot"])
def test_awkward_names_and_lone_variables_come_back(suffix, tmp_path):
    network = awkward_network()
    network.export(path := tmp_path / f"graph{suffix}")
    found = load_graph(path)
    assert (found.variables, found.arcs) == (network.variables, network.arcs)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from pgmpy's parser
def test_peers_read_our_graphs(tmp_path):
    asia, awkward = load("asia"), awkward_network()
    awkward.export(tmp_path / "awkward.graphml")
    peer = nx.read_graphml(tmp_path / "awkward.graphml")
    assert (sorted(peer), sorted(peer.edges)) == (awkward.variables, awkward.arcs)
    open_arcs = [(u, v) for u, v, is_open in peer.edges(data="reversible") if is_open]
    assert sorted(open_arcs) == awkward.equivalence_class().undirected
    graph = load_graph('dag { u [latent]  u -> "a b" -> c  alone }')
    graph.export(tmp_path / "graph.dagitty")
    peer = DAG.from_dagitty(filename=str(tmp_path / "graph.dagitty"))
    assert (sorted(peer), sorted(peer.edges), peer.latents) == (graph.variables, graph.arcs, {"u"})
    assert load_graph(asia.to_pgmpy().to_dagitty()).arcs == asia.arcs


def test_a_graph_has_no_probabilities_to_export(tmp_path):
    with pytest.raises(InputError, match="Run `distbn fit` first"):
        load_graph(ARCS).export(tmp_path / "graph.bif")
    load_graph(ARCS).export(tmp_path / "graph.csv")
    with pytest.raises(InputError, match="distbn fit GRAPH DATA"):
        load(tmp_path / "graph.csv")


@pytest.mark.parametrize("seed", range(10))
def test_a_class_gives_one_of_its_members(seed):
    dag = random_dag(np.random.default_rng(seed), list("abcdefgh"), 0.35)
    undirected = reversible_arcs(dag)
    peer = PDAG(sorted(set(dag.arcs) - undirected), sorted(undirected))
    peer.add_nodes_from(dag.nodes)
    given = read_graph(peer)
    assert (compare(given.dag(), dag).shd_cpdag, given.causal) == (0, False)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[a|c][b|a][c|b]", "cycle: a -> b -> c -> a"),
        ("from,to\na,a\n", "cycle: a -> a"),
        ("from,to\na,b\nb,a\n", "cycle: a -> b -> a. Remove one of the two. bnlearn"),
        ("dag { a -- b }", "undirected edges: a -- b"),
        ('digraph { edge [dir=none] "a" -> "b"; }', "undirected edges: a -- b"),
        (nx.Graph([("b", "a")]), "undirected edges: a -- b"),
        ("pdag { a -- b -- c -- d -- a }", "a cycle or a new v-structure"),
        ("dag { a <-> b }", "bidirected edges: a <-> b"),
        ("pag { a @-> b }", "It is a PAG"),
        ("dag { a -> b", "ends too soon"),
        ("dag { a -> }", "} where a variable's name"),
        ("dag {\n a -> b?\n}", "Line 2, '?', is neither"),
        ("dag { }", "no variables"),
        ("digraph { a -> }", "not valid DOT: syntax error in line 1"),
        ("[a][b|a", "'[b|a', is no part of a model string"),
        ("[a][a]", "'a' is given more than once"),
        ("from,to\na,b,c\n", "Row 2 has more cells"),
        ("x,y,z\n1,2,3\n", "columns `from` and `to`"),
        (",a,b\na,0,2\nb,0,0\n", "row of 'a' must hold a 0 or 1"),
        (["ab"], "pair, not 'ab'"),
        ([{"a", "b"}], "pair"),
        ([("a", ["b", "c"])], "pair"),
        ([("a", None)], "has no name"),
        (3, "not a int"),
        (io.BytesIO, "not a type"),
        ("absent.csv", "absent.csv does not exist"),
    ],
)
def test_what_is_no_dag_is_refused_with_the_cause(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_graph(source).dag()


def test_a_graph_without_data_is_checked_too():
    with pytest.raises(InputError, match="has no name"):
        load_graph([("a", None)])


def test_what_a_text_or_a_file_leaves_out_is_told(tmp_path, caplog):
    assert load_graph("a -> b, c").arcs == [("a", "b")]
    assert "No arrow joins c." in caplog.text
    assert load_graph("a,b\nb,c").arcs == [("a", "b"), ("b", "c")]
    assert "first row" not in caplog.text
    load_graph("Var1,Var2\na,b")
    assert "first row of the arc list is taken as an arc, Var1 -> Var2" in caplog.text
    load_graph("dag { a <-> b }").export(tmp_path / "graph.csv")
    assert "does not mark the latent variables: U1" in caplog.text


def test_a_model_keeps_its_bins_on_the_way_through_pgmpy():
    frame = pd.DataFrame({"x": np.arange(-100, 100) / 4, "y": ["<=1", "2"] * 100})
    frame.loc[:9, "x"] = None
    network = distbn.fit([("x", "y")], frame).network
    sample = network.sample(100)
    for data in (frame, sample, sample.astype(object).fillna("missing")):
        again = distbn.fit(network.to_pgmpy(), data).network
        assert again.probabilities("y").equals(distbn.fit(network, data).network.probabilities("y"))


def test_an_edit_splits_at_the_comma_between_two_names():
    known = ["age, years", "ill", "a", "a,b", "b,c", "c"]
    for pair in ("age, years,ill", "age, years -> ill", ("age, years", "ill")):
        assert as_arc(pair, known, "--add") == ("age, years", "ill")
    with pytest.raises(InputError, match="several ways"):
        as_arc("a,b,c", known, "--add")
