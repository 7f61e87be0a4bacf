"""The XML formats: XDSL, of GeNIe and SMILE, and XMLBIF, of Weka and JavaBayes."""

from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.assemble import Node, assemble, numbers, refuse_repeats
from distbn.model.model import Model


def parse_xdsl(content: bytes) -> Model:
    root = _root(content, "smile")
    nodes = [_xdsl_node(each) for each in root.iterfind("nodes/*")]
    if any(each.get("app", "").startswith("aGrUM") for each in root.iterfind("extensions/genie")):
        # pyAgrum (1.17 to 3.3 at least) varies the first parent fastest, and GeNIe the last.
        nodes = [node._replace(parents=node.parents[::-1]) for node in nodes]
    return assemble(nodes)


def parse_xmlbif(content: bytes) -> Model:
    root = _root(content, "BIF")
    definitions = root.findall("NETWORK/DEFINITION")
    names = [each.findtext("FOR", "").strip() for each in definitions]
    refuse_repeats(names, "The table of")
    by_name = dict(zip(names, definitions, strict=True))
    return assemble([_xmlbif_node(each, by_name) for each in root.iterfind("NETWORK/VARIABLE")])


def format_xdsl(model: Model) -> bytes:
    root = Element("smile", version="1.0", id="distbn", numsamples="10000")
    nodes = SubElement(root, "nodes")
    for name in model.dag.topological_order:  # SMILE wants parents before their children
        node = SubElement(nodes, "cpt", id=name)
        for state in model.variables[name].states:
            SubElement(node, "state", id=state)
        if parents := model.dag.parents[name]:
            SubElement(node, "parents").text = " ".join(parents)
        SubElement(node, "probabilities").text = _table_text(model, name)
    canvas = SubElement(SubElement(root, "extensions"), "genie", version="1.0", name="distbn")
    canvas.extend(_genie_shapes(model.dag))
    return _document(root)


def format_xmlbif(model: Model) -> bytes:
    root = Element("BIF", VERSION="0.3")
    network = SubElement(root, "NETWORK")
    SubElement(network, "NAME").text = "distbn"
    for name in model.dag.nodes:
        variable = SubElement(network, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = name
        for state in model.variables[name].states:
            SubElement(variable, "OUTCOME").text = state
    for name, parents in model.dag.parents.items():
        definition = SubElement(network, "DEFINITION")
        SubElement(definition, "FOR").text = name
        for parent in parents:
            SubElement(definition, "GIVEN").text = parent
        SubElement(definition, "TABLE").text = _table_text(model, name)
    return _document(root)


def _table_text(model: Model, name: str) -> str:
    return " ".join(map(repr, model.tables[name].ravel().tolist()))


def _genie_shapes(dag: Dag) -> Iterator[Element]:
    """A shape on GeNIe's canvas for each node, one row below its lowest parent."""
    rows: dict[str, int] = {}
    filled: Counter[int] = Counter()
    for name in dag.topological_order:
        row = rows[name] = max((rows[parent] + 1 for parent in dag.parents[name]), default=0)
        left, top = 20 + 140 * filled[row], 20 + 100 * row
        filled[row] += 1
        shape = Element("node", id=name)
        SubElement(shape, "name").text = name
        SubElement(shape, "interior", color="eef3f8")
        SubElement(shape, "outline", color="4a6785")
        SubElement(shape, "font", color="000000", name="Arial", size="8")
        SubElement(shape, "position").text = f"{left} {top} {left + 110} {top + 40}"
        yield shape


def _document(root: Element) -> bytes:
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def _root(content: bytes, tag: str) -> Element:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"It is damaged, or not XML: {error}.") from None
    if root.tag != tag:
        raise InputError(f"Its root element is <{root.tag}>, not <{tag}>. Check its extension.")
    return root


def _xdsl_node(element: Element) -> Node:
    name = element.get("id", "")
    states = tuple(state.get("id", "") for state in element.iterfind("state"))
    if element.tag == "cpt":
        values = numbers(element.findtext("probabilities", ""), name)
    elif element.tag == "deterministic":
        results = element.findtext("resultingstates", "").split()
        values = [float(state == result) for result in results for state in states]
    else:
        raise InputError(
            f"{name!r} is a <{element.tag}> node; only <cpt> and <deterministic> nodes are read. "
            "Change its type to a general chance node."
        )
    return Node(Variable(name, states), element.findtext("parents", "").split(), values)


def _xmlbif_node(element: Element, definitions: dict[str, Element]) -> Node:
    name = element.findtext("NAME", "").strip()
    if name not in definitions:
        raise InputError(f"It has no probabilities for {name!r}.")
    definition = definitions[name]
    values = numbers(definition.findtext("TABLE", ""), name)
    variable = Variable(name, tuple(_texts(element, "OUTCOME")))
    return Node(variable, _texts(definition, "GIVEN"), values)


def _texts(element: Element, tag: str) -> list[str]:
    return [(each.text or "").strip() for each in element.iterfind(tag)]
