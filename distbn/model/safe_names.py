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
Renaming = Callable[[Sequence[Variable]], list[Variable]]

# The keywords of BIF. pgmpy also finds `table` and `default` inside a word, if what follows
# could start a number.
_RESERVED = re.compile(
    r"^(network|variable|probability|property|type|discrete|default|table)$"
    r"|(default|table)(?=[\deE])"
)
# pgmpy also finds `node` at the end of a word.
_HUGIN_KEYWORDS = {
    "net", "node", "potential", "data", "states", "class", "instance", "continuous", "decision",
    "utility", "function", "temporal",
}  # fmt: skip
_SIGNS = {
    "<=": "_le_", "≤": "_le_", ">=": "_ge_", "≥": "_ge_", "<": "_lt_", ">": "_gt_",
    "+": "_plus_", "%": "_pct_", "ß": "ss",
}  # fmt: skip
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def is_identifier(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII)) and not _RESERVED.search(text)


def is_bif_label(text: str) -> bool:
    return is_identifier(text) or bool(re.fullmatch(r"[0-9]+", text))


def is_hugin_name(text: str) -> bool:
    return is_identifier(text) and text not in _HUGIN_KEYWORDS and not text.endswith("node")


def is_plain_text(text: str) -> bool:
    """Whether XML readers, which tidy white space, give the text back."""
    return text.isprintable() and text.split(" ") == text.split()


def safe_names(names: Sequence[str], rule: Rule) -> dict[str, str]:
    """pgmpy takes variables that differ only in case for one."""
    return _substitutes(names, rule, "v", key=str.lower)


def by_rules(name_rule: Rule, state_rule: Rule) -> Renaming:
    """Substitutes for whatever breaks the rules."""

    def rename(variables: Sequence[Variable]) -> list[Variable]:
        names = safe_names([each.name for each in variables], name_rule)
        states = (_substitutes(each.states, state_rule, "s", key=str) for each in variables)
        return [
            Variable(name, tuple(labels.values()))
            for name, labels in zip(names.values(), states, strict=True)
        ]

    return rename


def renamed(model: Model, rename: Renaming) -> tuple[Model, dict[str, object]]:
    """The model with its substitutes, and the originals by substitute."""
    old = [model.variables[name] for name in model.dag.nodes]
    new = dict(zip(model.dag.nodes, rename(old), strict=True))
    nodes = [
        Node(new[name], [new[parent].name for parent in parents], model.tables[name])
        for name, parents in model.dag.parents.items()
    ]
    originals: dict[str, object] = {
        safe.name: {"name": was.name, "states": dict(zip(safe.states, was.states, strict=True))}
        for was, safe in zip(old, new.values(), strict=True)
        if (safe.name, safe.states) != (was.name, was.states)
    }
    return assemble(nodes), originals


def _substitutes(
    texts: Sequence[str], rule: Rule, prefix: str, key: Callable[[str], str]
) -> dict[str, str]:
    """A distinct name for each text. Those that can stay as they are choose first."""
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for text in sorted(texts, key=lambda text: not rule(text)):
        stem = text if rule(text) else _identifier(text, prefix)
        stem += "" if rule(stem) else "_"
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
