"""dagitty's text: `dag { a -> b <- c }`.

pgmpy's reader takes seconds to import, and refuses the undirected edges of a class.
"""

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator

from distbn.data.labels import tidy
from distbn.errors import InputError, listing
from distbn.graph.dag import Dag
from distbn.graph.edges import Edges
from distbn.model.formats.text import line_at

START = re.compile(r"""(?:^|['"(])\s*(dag|pdag|mag|pag)\b[^{}\n]*\s*\{""", re.IGNORECASE | re.M)
"""Also inside a call in R, which is what dagitty's site offers to copy."""

_MARKS = ("<->", "->", "<-", "--")
_OTHER_SPELLINGS = {"-->": "->", "→": "->", "<--": "<-", "←": "<-", "↔": "<->"}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(
    rf"""(?: [\s;,]+ | \#.* | //.* | (?:bb|graph\s*\[bb) \s*=\s* {_QUOTED} \]? )*+
    (?P<token> <-> | --?> | <--? | -- | [→←↔] | [{{}}] | \[ (?:{_QUOTED}|[^]"])* \]
      | {_QUOTED} | [\w.]+ (?:-[\w.]+)* | \Z )""",
    re.VERBOSE,
)
_FURTHER_WORDS = re.compile(r"(?:[- ]?[\w.]+)*+")
_KEYWORDS = {"dag", "pdag", "mag", "pag", "graph", "digraph", "node", "edge", "bb"}

_log = logging.getLogger("distbn")


def parse_dagitty(text: str) -> Edges:
    """Without the `dag { }` around them, its statements are taken as a list of arcs."""
    start = START.search(text)
    kind = start[1].lower() if start else ""
    if kind in ("mag", "pag"):
        raise InputError(f"It is a {kind.upper()}, whose edges are not arcs. Give a dag or a pdag.")
    edges = Edges(complete=bool(start), is_class=kind == "pdag")
    tokens = deque(_tokens(text, start.end() - 1 if start else 0, enclosed=bool(start)))
    try:
        while tokens:
            _statement(tokens, edges)
    except IndexError:
        raise InputError("It ends too soon: an arrow has no end, or a { is not closed.") from None
    except RecursionError:
        raise InputError("Its braces are nested too deeply.") from None
    joined = {name for edge in edges.arcs | edges.undirected | edges.bidirected for name in edge}
    if not start and (lone := sorted(edges.nodes - joined)):
        _log.warning(f"No arrow joins {listing(lone)}. Several names go in braces: A -> {{B C}}.")
    return edges


def format_dagitty(dag: Dag, latent: Collection[str]) -> bytes:
    nodes = [_written(name) + " [latent]" * (name in latent) for name in dag.nodes]
    arcs = [f"{_written(parent)} -> {_written(child)}" for parent, child in dag.arcs]
    return "\n".join(["dag {", *nodes, *arcs, "}\n"]).encode()


def _tokens(text: str, position: int, enclosed: bool) -> Iterator[str]:
    depth = 0
    while found := _TOKEN.match(text, position):
        if not (token := found["token"]):
            return
        position, depth = found.end(), depth + (token == "{") - (token == "}")
        # Outside all braces, nobody means `heart disease -> death` as three variables.
        if not depth and token[-1].isalnum() and (words := _FURTHER_WORDS.match(text, position)):
            token, position = token + words[0], words.end()
        yield _OTHER_SPELLINGS.get(token, token)
        if enclosed and not depth:
            return
    raise InputError(
        f"{line_at(text, position)} is neither a name nor an arrow. Put a name that has spaces "
        "or signs in double quotes."
    )


def _statement(tokens: deque[str], edges: Edges) -> set[str]:
    """A name or a group in braces, or a chain of them. Returns every name in it."""
    named = left = _operand(tokens, edges)
    if tokens and tokens[0].startswith("["):
        attributes = re.sub(_QUOTED, "", tokens.popleft())
        if re.search(r"\b(latent|unobserved|l|u)\b", attributes):
            edges.latent |= left
    while tokens and tokens[0] in _MARKS:
        mark, right = tokens.popleft(), _operand(tokens, edges)
        for first in left:
            for second in right:
                edges.join(first, mark, second)
        named, left = named | right, right
        if tokens and tokens[0].startswith("["):  # the edge's own attributes
            tokens.popleft()
    return named


def _operand(tokens: deque[str], edges: Edges) -> set[str]:
    token, names = tokens.popleft(), set()
    if token == "{":
        while tokens[0] != "}":
            names |= _statement(tokens, edges)
        tokens.popleft()
        return names
    if token in (*_MARKS, "}") or token.startswith("["):
        raise InputError(f"It has {token} where a variable's name should be.")
    name = tidy(re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.startswith('"') else token)
    edges.nodes.add(name)
    return {name}


def _written(name: str) -> str:
    if re.fullmatch(r"\w+", name, re.ASCII) and name.lower() not in _KEYWORDS:
        return name
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
