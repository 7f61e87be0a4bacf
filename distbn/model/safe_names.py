"""Substitutes for the names and labels that another tool's format cannot hold."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain, count

from distbn.data.table import Variable
from distbn.model.assemble import Node, assemble
from distbn.model.model import Model

Rule = Callable[[str], object]
"""Whether a format holds a text as it is."""

# The keywords of BIF. pgmpy also finds `table` and `default` inside a word, if what follows
# could start a number.
_RESERVED = re.compile(
    r"^(network|variable|probability|property|type|discrete|default|table)$"
    r"|(default|table)(?=[\deE])"
)
_SIGNS = {
    "<=": "_le_", "≤": "_le_", ">=": "_ge_", "≥": "_ge_", "<": "_lt_", ">": "_gt_",
    "+": "_plus_", "%": "_pct_", "ß": "ss",
}  # fmt: skip
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def is_identifier(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII)) and not _RESERVED.search(text)


def is_bif_label(text: str) -> bool:
    return is_identifier(text) or bool(re.fullmatch(r"[0-9]+", text))


def is_plain_text(text: str) -> bool:
    """Whether XML readers, which tidy white space, give the text back."""
    return text.isprintable() and text.split(" ") == text.split()


def renamed(model: Model, name_rule: Rule, state_rule: Rule) -> tuple[Model, dict[str, object]]:
    """The model with substitutes for whatever breaks the rules, and the originals by substitute."""
    # pgmpy takes variables that differ only in case for one.
    names = _substitutes(model.dag.nodes, name_rule, "v", key=str.lower)
    nodes: list[Node] = []
    originals: dict[str, object] = {}
    for name, parents in model.dag.parents.items():
        states = _substitutes(model.variables[name].states, state_rule, "s", key=str)
        variable = Variable(names[name], tuple(states.values()))
        nodes.append(Node(variable, [names[parent] for parent in parents], model.tables[name]))
        if (variable.name, variable.states) != (name, tuple(states)):
            labels = {safe: label for label, safe in states.items()}
            originals[variable.name] = {"name": name, "states": labels}
    return assemble(nodes), originals


def _substitutes(
    texts: Sequence[str], rule: Rule, prefix: str, key: Callable[[str], str]
) -> dict[str, str]:
    """A distinct name for each text. Those that can stay as they are choose first."""
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for text in sorted(texts, key=lambda text: not rule(text)):
        stem = text if rule(text) else _identifier(text, prefix)
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        chosen[text] = next(each for each in candidates if key(each) not in taken)
        taken.add(key(chosen[text]))
    return {text: chosen[text] for text in texts}


def _identifier(text: str, prefix: str) -> str:
    """A word that still shows what it stands for: `>=7.5` becomes `ge_7_5`."""
    spelled = _SIGN.sub(lambda sign: _SIGNS[sign[0]], text)
    spelled = re.sub(r"(?<![\w.])-(?![A-Za-z])", "_minus_", spelled)
    plain = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
    word = "_".join(re.findall(r"[A-Za-z0-9]+", plain))
    return _RESERVED.sub(r"\g<0>_", word if word[:1].isalpha() else prefix + word)
