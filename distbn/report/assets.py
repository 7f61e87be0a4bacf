"""The scripts and styles that go into a page, which may load no other file."""

import re
from functools import cache
from pathlib import Path

from markupsafe import Markup

_HERE = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@cache
def style() -> Markup:
    sheets = (_HERE / "styles" / f"{name}.css" for name in ("page", "viewer", "ask", "print"))
    return Markup("".join(sheet.read_text(encoding="utf-8") for sheet in sheets))


@cache
def script(entry: str) -> Markup:
    """A module of scripts/ after those that it imports. Their top-level names must all differ."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            text = path.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(text):
                add((path.parent / imported).resolve())
            sources[path] = _EXPORT.sub("", _IMPORT.sub("", text))

    add(_HERE / "scripts" / entry)
    return Markup("\n".join(sources.values()))
