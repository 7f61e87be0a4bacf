import pytest

from distbn.errors import InputError
from distbn.model.formats.bif import parse_bif
from distbn.model.network import Network
from tests.model.networks import assert_same_network

PLAIN = """network lawn {
}
variable wet {
  type discrete [ 2 ] { no, yes };
}
variable tap {
  type discrete [ 2 ] { off, on };
}
variable rain {
  type discrete [ 2 ] { none, very heavy };
}
probability ( wet | tap, rain ) {
  (off, none) 1.0, 0.0;
  (on, none) 0.3, 0.7;
  (off, very heavy) 0.1, 0.9;
  (on, very heavy) 0.1, 0.9;
}
probability ( tap | rain ) {
  (very heavy) 0.95, 0.05;
  (none) 0.5, 0.5;
}
probability ( rain ) {
  table 0.8, 0.2;
}
"""

JAVABAYES = """// An older dialect.
network "Lawn" { /* three variables */
    property "note = a; {b}" ;
}
variable "wet" { // two values
    type discrete[2] { "no" "yes" };
    property "position = (1, 2)" ;
    property weight = None ;
}
variable "tap" { property x; type discrete[2] { off on }; }
variable "rain" { type discrete[2] { "none" "very heavy" }; }
probability ( "wet" "tap" "rain" ) { table 1 .1 .3 .1  0 .9 .7 9e-1 ; }
probability ( tap rain ) { ("none") 0.5 0.5; default 0.95 0.05; }
probability ( "rain" ) { table 0.8 0.2 ; }"""


def read(text):
    return Network(parse_bif(text.encode()))


def test_rows_go_to_the_parent_states_they_name():
    wet = read(PLAIN).probabilities("wet")
    assert wet.index.names == ["rain", "tap"]
    assert wet["yes"].tolist() == [0, 0.7, 0.9, 0.9]


@pytest.mark.parametrize(
    "text",
    [
        JAVABAYES,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", " "),
        PLAIN.replace("{ off, on };", "{ off, on };\n  // a note\n  property a = b;"),
    ],
)
def test_dialects_give_the_same_network(text):
    assert_same_network(read(text), read(PLAIN))


def test_rounded_probabilities_are_normalised():
    rain = read(PLAIN.replace("0.8, 0.2", "0.66, 0.33")).probabilities("rain")
    assert rain.iloc[0].tolist() == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PLAIN, "", "no variables"),
        ("0.8, 0.2;\n}", "0.8", r"Line 22, 'probability \( rain \) {'"),
        ("discrete [ 2 ] { off, on }", "continuous", "Line 6, 'variable tap {'"),
        ("{ off, on }", "{ off, on, up }", "'tap' declares 2 states but lists 3"),
        ("variable tap", "variable wet", "'wet' is given more than once"),
        ("tap | rain", "tap | rein", "Unknown variable 'rein'"),
        ("  (on, none) 0.3, 0.7;\n", "", r"'wet' lacks probabilities for \(on, none\)"),
        ("(on, none)", "(on, some)", r"\(on, some\) are not states"),
        ("(on, none)", "(off, none)", r"\(off, none\) is given more than once"),
        ("(on, none) 0.3", "0.3", "'0.3, 0.7' is no row"),
        ("0.3, 0.7", "0,3, 0,7", "4 probabilities, not 2"),
        ("0.3, 0.7", "0.3, most", "'wet'.*'most'"),
        ("probability ( rain ) {\n  table 0.8, 0.2;\n}", "", "no probabilities for 'rain'"),
        ("( rain ) {\n  table", "( rain | wet ) {\n  default", "cycle"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        read(PLAIN.replace(old, new))


def test_another_encoding_is_refused():
    with pytest.raises(InputError, match="Save it as UTF-8"):
        parse_bif(PLAIN.replace("wet", "naß").encode("latin-1"))
