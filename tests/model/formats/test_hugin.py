import re

import pytest

from distbn.errors import InputError
from distbn.model.formats.hugin import parse_hugin
from distbn.model.network import Network

NET = """class lawn
{
    inputs = (); node_size = (80 40);
    node tap { label = "Is it on; {or} 100% off?"; states = ("off" "on, \\"full\\""); }
    discrete node rain   % in mm
    {
        states = ("" ""); subtype = interval; state_values = (0 5 infinity);
    }
    node waste { position = (10 20); states = ("no" "yes"); }
    potential (tap |) { data = ( 0.25 0.75 ); }
    potential (rain) {}
    potential (waste | tap rain)
    {
        data = ((( 1 0 )   % tap=off rain=0 - 5
                 ( 0.9 1e-1 ))
                (( 0.8 0.2 ) ( 0.7 0.3 )));
        experience = ((1 1) (1 1));
    }
} % class lawn
"""


def test_a_class_as_hugin_writes_it_is_read():
    network = Network(parse_hugin(NET.replace("\n", "\r\n").encode("utf-8-sig")))
    assert network.probabilities("waste")["yes"].to_dict() == {
        ("0 - 5", "off"): 0,
        ("5 - infinity", "off"): 0.1,
        ("0 - 5", 'on, "full"'): 0.2,
        ("5 - infinity", 'on, "full"'): 0.3,
    }
    assert list(network.query("rain")) == [0.5, 0.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("discrete node", "continuous node", "'rain' is declared as `continuous node`"),
        ("node waste", "decision waste", "'waste' is declared as `decision`"),
        ("potential (rain) {}", "", "no probabilities for 'rain'"),
        ("(rain) {}", "(rain) { model_data = (1); }", "'rain' has no `data`"),
        ("tap rain)", "tap sun)", "Unknown variable 'sun'"),
        ("0.25 0.75", "0.25", "'tap' has 1 probabilities"),
        ("potential (tap |)", "potentail (tap |)", "Line 10, 'potentail"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_hugin(NET.replace(old, new).encode())
