import pytest

from distbn.errors import InputError
from distbn.model.formats.xml import parse_xdsl, parse_xmlbif
from distbn.model.load import load
from distbn.model.network import Network
from tests.model.networks import assert_same_network
from tests.support import reference_file

XDSL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="lawn"><nodes>
  <cpt id="tap"><state id="off"/><state id="on"/><probabilities>.5 .5</probabilities></cpt>
  <cpt id="rain"><state id="no"/><state id="mäßig"/><probabilities>.8 .2</probabilities></cpt>
  <deterministic id="waste">
    <state id="no"/><state id="yes"/>
    <parents>tap rain</parents><resultingstates>no no yes no</resultingstates>
  </deterministic>
</nodes></smile>"""

XMLBIF = """<?xml version="1.0" encoding="ISO-8859-1"?>
<BIF VERSION="0.3"><NETWORK><NAME>lawn</NAME>
  <VARIABLE><NAME>tap</NAME><OUTCOME>off</OUTCOME><OUTCOME>on</OUTCOME></VARIABLE>
  <VARIABLE><NAME>rain</NAME><OUTCOME>no</OUTCOME><OUTCOME> mäßig </OUTCOME></VARIABLE>
  <VARIABLE><NAME>waste</NAME><OUTCOME>no</OUTCOME><OUTCOME>yes</OUTCOME></VARIABLE>
  <DEFINITION><FOR>tap</FOR><TABLE>.5 .5</TABLE></DEFINITION>
  <DEFINITION><FOR>rain</FOR><TABLE>.8 .2</TABLE></DEFINITION>
  <DEFINITION>
    <FOR>waste</FOR><GIVEN>tap</GIVEN><GIVEN>rain</GIVEN><TABLE>1 0 1 0 0 1 1 0</TABLE>
  </DEFINITION>
</NETWORK></BIF>"""


@pytest.mark.parametrize(("parse", "text"), [(parse_xdsl, XDSL), (parse_xmlbif, XMLBIF)])
def test_the_last_parent_varies_fastest(parse, text):
    waste = Network(parse(text.encode("latin-1"))).probabilities("waste")["yes"]
    assert waste.to_dict() == {
        ("no", "off"): 0,
        ("no", "on"): 1,
        ("mäßig", "off"): 0,
        ("mäßig", "on"): 0,
    }


def test_a_file_from_genie_equals_its_bif():
    xdsl, bif = (load(reference_file(f"networks/credit.{end}")) for end in ("xdsl", "bif.gz"))
    assert_same_network(xdsl, bif, tolerance=1e-6)


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_xdsl, XDSL[:200], "damaged, or not XML"),
        (parse_xdsl, XMLBIF, "<BIF>, not <smile>"),
        (parse_xdsl, XDSL.replace("deterministic", "noisymax"), "'waste' is a <noisymax> node"),
        (parse_xdsl, XDSL.replace("tap rain", "tap tap"), "parent 'tap' is given more than once"),
        (parse_xdsl, XDSL.replace("tap rain", "tap sun"), "sun -> waste names an unknown"),
        (parse_xdsl, XDSL.replace(".8 .2", "0,8 0,2"), "'rain' has 4 probabilities"),
        (parse_xmlbif, XMLBIF.replace("<FOR>tap", "<FOR>hose"), "no probabilities for 'tap'"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text.encode("latin-1"))
