"""Members made by hand, over nodes named by letters."""

from string import ascii_lowercase

import numpy as np
from hypothesis import strategies as st

from distbn.data.table import Table, Variable
from distbn.graph.knowledge import Knowledge
from distbn.registry import find_score
from distbn.run.fusion import FusionRules
from distbn.search.problem import Problem
from ensemble.fusion import Fusion
from ensemble.members import Member, MemberId, MemberResult

NODES = 7


def make_rules(max_parents=15, states=2, seed=0, **knowledge):
    labels = tuple(map(str, range(states)))
    variables = tuple(Variable(name, labels) for name in ascii_lowercase[:NODES])
    table = Table(variables, np.zeros((NODES, 1), np.uint8))
    return FusionRules(Problem(table, find_score("bic"), seed, Knowledge(**knowledge)), max_parents)


def arcs_of(text):
    """`ab bc` is a -> b -> c."""
    return sorted(tuple(map(ascii_lowercase.index, arc)) for arc in text.split())


def make_members(graphs, rules, scores=None, repeat=0):
    arcs = [arcs_of(graph) if isinstance(graph, str) else graph for graph in graphs]
    return [
        Member(
            MemberId(repeat, number),
            MemberResult(rules.classify(some), score, 1, 1),
            0.0,
            "host",
            1,
        )
        for number, (some, score) in enumerate(zip(arcs, scores or [0.0] * len(arcs), strict=True))
    ]


def fuse(graphs, method="class", threshold=0.5, scores=None, **limits):
    rules = make_rules(**limits)
    members = make_members(graphs, rules, scores)
    return Fusion(method, "score", threshold, 1, rules).fuse(members)


@st.composite
def dags(draw):
    order = draw(st.permutations(range(NODES)))
    pairs = [(order[early], order[late]) for late in range(NODES) for early in range(late)]
    return [pair for pair in pairs if draw(st.booleans())]
