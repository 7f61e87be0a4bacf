from itertools import permutations

import pytest

from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge, read_knowledge
from tests.scoring.support import table_of

TABLE = table_of([2, 2, 200, 200, 200], rows=3)
A, B, C, D, E = TABLE.names
TOML = """\
# From the study's protocol
required = [["âge", "lung cancer"]]
forbidden = [["sex", "âge"],]
tiers = [
    ["âge", "sex"],
    ['lung cancer'],
]
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_is_read(tmp_path, encoding, newline):
    path = tmp_path / "knowledge.toml"
    path.write_text(TOML, encoding, newline=newline)
    assert read_knowledge(path).model_dump() == {
        "required": (("âge", "lung cancer"),),
        "forbidden": (("sex", "âge"),),
        "tiers": (("âge", "sex"), ("lung cancer",)),
    }


def test_beliefs_and_sparsity_are_stored_only_if_they_are_given():
    before = {"required": [], "forbidden": [], "tiers": []}
    for entries in ({}, {"beliefs": [["a", "b", 0.9]]}, {"sparsity": 0.9}):
        assert read_knowledge(entries).model_dump(mode="json") == before | entries


def test_columns_may_be_named_by_numbers():
    assert read_knowledge({"required": [[2019, 2020]]}).required == (("2019", "2020"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'whitelist = [["a", "b"]]', "'whitelist'. Choose from: required, forbidden, tiers"),
        (b'Required = [["a", "b"]]', "Did you mean 'required'"),
        (b'[knowledge]\nrequired = [["a", "b"]]', "Unknown key in the knowledge: 'knowledge'"),
        (b'required = ["ab", "cd"]', "'required' must be a list of .parent, child. pairs"),
        (b'forbidden = [["a", "b", "c"]]', "'forbidden' must be a list of .parent, child. pairs"),
        (b'forbidden = "a -> b"', "'forbidden' must be a list"),
        (b'tiers = ["age", "sex"]', "'tiers' must be a list of lists"),
        (b'beliefs = [["a", "b"]]', "'beliefs' must be a list of .parent, child, probability."),
        (b'beliefs = [["a", "b", true]]', "'beliefs' must be a list"),
        (b'sparsity = "90%"', "'sparsity' must be the probability"),
        (b"\nrequired = [[a, b]]", "knowledge.toml is not TOML.*line 2"),
        (TOML.encode("cp1252"), "knowledge.toml is not TOML in UTF-8"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, content, message):
    (tmp_path / "knowledge.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_knowledge(tmp_path / "knowledge.toml")


def test_what_is_neither_a_file_nor_a_dict_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.toml"):
        with pytest.raises(InputError, match=f"Cannot read the knowledge file .*{path.name}"):
            read_knowledge(path)
    with pytest.raises(InputError, match="a TOML file, or a dict"):
        read_knowledge([(A, B)])


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"required": [(A, "V001")]}, f"knowledge: 'V001'. Did you mean '{B}'"),
        ({"forbidden": [("age", B)]}, "Unknown variable in the knowledge: 'age'"),
        ({"tiers": [[A], ["age"]]}, "Unknown variable in the knowledge: 'age'"),
        ({"tiers": [[A, B], [B]]}, f"'{B}' is in 2 tiers"),
        ({"required": [(A, A)]}, f"cycle: {A} -> {A}"),
        ({"required": [(A, B), (B, A)]}, f"cycle: {A} -> {B} -> {A}"),
        ({"required": [(A, B), (B, C), (C, A), (C, D)]}, f"cycle: {A} -> {B} -> {C} -> {A}"),
        ({"required": [(A, B)], "forbidden": [(A, B)]}, f"{A} -> {B} is both required and forbid"),
        ({"required": [(A, B)], "tiers": [[B], [C], [A]]}, f"{A} -> {B} .* against the tiers"),
        ({"required": [(B, A), (C, A), (D, A)]}, f"'{A}' has 3 required parents .* limit is 2"),
        ({"required": [(C, E), (D, E)]}, f"parents of '{E}' .* 8,000,000 probabilities"),
        ({"beliefs": [(A, "age", 0.5)]}, "Unknown variable in the knowledge: 'age'"),
        ({"beliefs": [(A, B, 1)]}, f"{A} -> {B} is 1. .* 'required'"),
        ({"beliefs": [(A, B, 0)]}, f"{A} -> {B} is 0. .* 'forbidden'"),
        ({"beliefs": [(A, B, float("nan"))]}, f"{A} -> {B} is nan"),
        ({"beliefs": [(A, B, 0.7), (B, A, 0.3)]}, f"{B} -> {A} and that in its reverse sum to 1"),
        ({"beliefs": [(A, B, 0.2), (A, B, 0.2)]}, f"{A} -> {B} is given twice"),
        ({"beliefs": [(A, A, 0.2)]}, f"{A} -> {A} joins a variable to itself"),
        ({"beliefs": [(A, B, 0.2)], "required": [(A, B)]}, "no effect, since it is required"),
        ({"beliefs": [(A, B, 0.9)], "required": [(B, A)]}, "since its reverse is required"),
        ({"beliefs": [(A, B, 0.9)], "forbidden": [(A, B)]}, "since it is forbidden"),
        ({"beliefs": [(A, B, 0.9)], "tiers": [[B], [A]]}, "since it is against the tiers"),
        ({"sparsity": 1}, "The sparsity is 1. It must be above 0 and below 1"),
    ],
)
def test_knowledge_that_cannot_hold_is_refused_by_name(entries, message):
    with pytest.raises(InputError, match=message):
        read_knowledge(entries).check(TABLE, max_parents=2)


def test_tiers_bar_only_arcs_that_point_back():
    knowledge = Knowledge(tiers=[[D, B], [], [A], [C]], forbidden=[(B, D)], required=[(D, C)])
    knowledge.check(TABLE, max_parents=1)
    barred = {(A, B), (A, D), (C, A), (C, B), (C, D), (B, D)}
    allowed = knowledge.allowed(TABLE.names)
    assert not allowed.diagonal().any()
    for parent, child in permutations(range(5), 2):
        arc = TABLE.names[parent], TABLE.names[child]
        assert allowed[child, parent] == (arc not in barred)
        assert knowledge.violations(Dag(TABLE.names, [arc])) == [arc] * (arc in barred)


def test_a_set_has_no_direction_and_is_no_arc():
    """Its order follows the hash seed."""
    assert read_knowledge({"required": {(A, B)}}).required == ((A, B),)
    with pytest.raises(InputError, match="'required' must be a list"):
        read_knowledge({"required": [{A, B}]})
