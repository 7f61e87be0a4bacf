"""The XML formats: XDSL, of GeNIe and SMILE, and XMLBIF, of Weka and JavaBayes."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.model.assemble import Node, assemble, numbers, refuse_repeats
from distbn.model.model import Model


def parse_xdsl(content: bytes) -> Model:
    return assemble([_xdsl_node(each) for each in _root(content, "smile").iterfind("nodes/*")])


def parse_xmlbif(content: bytes) -> Model:
    root = _root(content, "BIF")
    definitions = root.findall("NETWORK/DEFINITION")
    names = [each.findtext("FOR", "").strip() for each in definitions]
    refuse_repeats(names, "The table of")
    by_name = dict(zip(names, definitions, strict=True))
    return assemble([_xmlbif_node(each, by_name) for each in root.iterfind("NETWORK/VARIABLE")])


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
