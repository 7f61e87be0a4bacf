"""The stored releases. Each has a folder, with its inputs and what it wrote from them."""

import json
from pathlib import Path

import distbn

HERE = Path(__file__).parent
RELEASES = sorted(
    (path.parent.name for path in HERE.glob("*/runs.json")),
    key=lambda release: list(map(int, release.split("."))),
)


def read_json(*path):
    return json.loads(Path(*path).read_bytes())


def run(name, **changes):
    """Make a call that runs.json lists. The working folder is a release's, or a copy of it."""
    options = read_json("runs.json")[name] | changes
    return getattr(distbn, options.pop("function"))("data.csv", workers=1, **options)
