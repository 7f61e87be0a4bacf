"""Parsing TOML that a user wrote."""

import re
import tomllib
from typing import Any

_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{300}}", re.MULTILINE)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises RecursionError for any deep nesting.

    The library does so only for brackets. On a key like `a.b.c`, its memory grows quadratically.
    """
    if _DEEP_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text)
