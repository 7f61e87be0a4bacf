"""Print docs/api.md, from the docstrings of the public names. `make docs` runs it."""

import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import distbn
import distbn.extend

HEADER = """# API reference

`make docs` writes this page from the docstrings. Only these names are public. `help(distbn.learn)`
shows the types of its options too."""
SECTION = re.compile(r"^(Options|Attributes):\n((?: {4}.*\n?)+)", re.MULTILINE)
ITEM = re.compile(r"^ {4}(\w[\w, ]*): (.*(?:\n {8}.*)*)", re.MULTILINE)


def reference() -> str:
    parts = [HEADER, *describe_module(distbn), *describe_module(distbn.extend)]
    return "\n\n".join(parts) + "\n"


def describe_module(module: ModuleType) -> Iterator[str]:
    yield f"## {module.__name__}"
    for name in sorted(module.__all__, key=lambda name: name[0].isupper()):
        thing = getattr(module, name)
        yield f"### {name}"
        if inspect.isfunction(thing):
            yield f"`{name}{call(thing)}`"
        elif hasattr(thing, "get_params"):
            yield f"`{name}{call(thing.__init__)}`"
        yield prose(thing)
        if inspect.isclass(thing) and (listed := "\n".join(members(thing))):
            yield listed


def members(kind: type) -> Iterator[str]:
    """Those that the class itself defines and documents."""
    for name, member in vars(kind).items():
        if name.startswith(("_", "test_")) or not member.__doc__:
            continue
        if isinstance(member, property):
            yield f"- `{name}`: {one_line(member.__doc__)}"
        elif inspect.isfunction(member) and member.__module__ == kind.__module__:
            yield f"- `{name}{call(member)}`: {one_line(member.__doc__)}"


def call(function: Any) -> str:
    """The signature without types, and without the options that a table lists."""
    listed = dict(ITEM.findall(inspect.getdoc(function) or ""))
    parameters = inspect.signature(function).parameters.values()
    shown = [
        each.replace(annotation=each.empty)
        for each in parameters
        if each.name != "self" and each.name not in listed
    ]
    if listed:
        shown.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return str(inspect.Signature(shown))


def prose(thing: Any) -> str:
    def table(section: re.Match[str]) -> str:
        items = [
            (name, one_line(words).replace("|", "\\|")) for name, words in ITEM.findall(section[2])
        ]
        if section[1] == "Attributes":
            rows = [f"| `{name.replace(', ', '`, `')}` | {words} |" for name, words in items]
            return "\n".join(["| Attribute | Meaning |", "|---|---|", *rows])
        parameters = inspect.signature(thing).parameters
        rows = [f"| `{name}={parameters[name].default!r}` | {words} |" for name, words in items]
        return "\n".join(["| Option | Meaning |", "|---|---|", *rows])

    return SECTION.sub(table, inspect.getdoc(thing) or "")


def one_line(words: str) -> str:
    return " ".join(words.split())


if __name__ == "__main__":
    print(reference(), end="")
