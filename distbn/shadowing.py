"""Our top-level packages have common names, so a user's own `cluster.py` can hide one."""

from importlib.util import find_spec
from pathlib import Path

SIBLINGS = ("cluster", "ensemble", "islands")


def refuse_shadowed_packages() -> None:
    """Name the file in the way, instead of failing later on a missing submodule."""
    home = Path(__file__).resolve().parent.parent
    for name in SIBLINGS:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise ImportError(f"{spec.origin} hides distbn's package {name!r}. Rename or move it.")
