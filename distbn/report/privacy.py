"""Taking out of a text what it tells of the machine, since a page is made to be passed on.

This is for what distbn or the system wrote. A user's names may look like paths, and must stay.
"""

import getpass
import re
import socket
from collections.abc import Iterable
from contextlib import suppress

# A folder's name may hold spaces, but a file's extension or the next path ends it.
_FOLDER = r"""(?:(?!\.[A-Za-z]\w*[,:;.)']*\s|\s[/~])[^/\\\n"])*[/\\]"""
_START = r"[a-z][\w+]*://|[A-Za-z]:[/\\]|~[\w.-]*/|\.\.?/|\\\\|/"
_PATH = re.compile(rf"(?<![\w/\\.)\]<*])(?:{_START})(?=[^\s>])(?:{_FOLDER})*")
_RELATIVE = re.compile(r"(?<![\w/.-])(?:[\w.-]+/)+(?=[\w-]+\.[A-Za-z])")
_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|\b[a-z][\w+]*://[^/\s]+(?![^\s])")


def file_name(location: str) -> str:
    """Without its folders, bucket or server."""
    return re.split(r"[/\\]", location.rstrip("/\\"))[-1]


def without_source(text: str, source: str) -> str:
    """For a notice from reading `source`, which may name that file, or another beside it."""
    if folder := source.rstrip("/\\").removesuffix(file_name(source)):
        return re.sub(rf"(?<![^\s(]){re.escape(folder)}(?=\S)", "", text)
    # Of several tables, the record keeps no location.
    return without_folders(text) if source.startswith("the list of ") else text


def without_folders(text: str) -> str:
    """Every path and URI becomes its last part."""
    return _RELATIVE.sub("", _PATH.sub("", _ADDRESS.sub("[address]", text)))


def anonymous(text: str, hosts: Iterable[str] = ()) -> str:
    """For an error's message: also without the names of this user, this machine and `hosts`."""
    machines = {socket.gethostname(), *hosts}
    names = dict.fromkeys([*machines, *(each.split(".")[0] for each in machines)], "[host]")
    with suppress(KeyError, OSError):  # a container's user may have no name
        names[getpass.getuser()] = "[user]"
    either = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    return re.sub(rf"\b(?:{either})\b", lambda found: names[found[0]], without_folders(text))
