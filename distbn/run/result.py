"""What a run returns, and the folder that it is saved in."""

import json
import os
import platform
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from distbn.data.read import Reading
from distbn.errors import InputError
from distbn.files import atomic, write_csv
from distbn.model.native import write_network
from distbn.model.network import Network

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
RUN_FILES = ("network.json", "arcs.csv", "history.parquet", "run.json")


class HistoryRow(NamedTuple):
    """One island at the end of one epoch."""

    epoch: int
    island: int
    algorithm: str
    best: float
    evaluations: int
    immigrants: int
    host: str
    pid: int
    sources: list[int]
    generation: int
    seconds: float


_ARROW_TYPES = {
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    list[int]: pa.list_(pa.int64()),
}
_HISTORY = pa.schema({name: _ARROW_TYPES[t] for name, t in HistoryRow.__annotations__.items()})


class Result:
    """A learned network, with its score and the story of the search."""

    def __init__(
        self, network: Network, record: dict[str, Any], history: Sequence[HistoryRow]
    ) -> None:
        self.network = network
        self.score: float = record["score"]
        self.seconds: float = record["seconds"]
        self.evaluations: int = record["evaluations"]
        self.stopped_because: str = record["stopped_because"]
        self.settings: dict[str, Any] = record["settings"]
        self._record, self._history = record, history

    @property
    def history(self) -> "pd.DataFrame":
        """A row for each epoch and island, as in history.parquet."""
        return self._history_table().to_pandas()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the run's files into `folder`, which must not hold another run."""
        path = Path(folder).expanduser()
        require_free_folder(path)
        self._write_network(path)
        with atomic(path / "history.parquet") as draft:
            pq.write_table(self._history_table(), draft)
        with atomic(path / "run.json") as draft:  # last, so that it marks a whole run
            text = json.dumps(self._record, indent=2, ensure_ascii=False)
            draft.write_text(f"{text}\n", encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Result with {self.settings['score']} {self.score:,.1f}: {self.network!r}>"

    def _write_network(self, folder: Path) -> None:
        write_network(self.network, folder / "network.json")
        write_csv(folder / "arcs.csv", ["from", "to"], self.network.arcs)

    def _history_table(self) -> pa.Table:
        return pa.Table.from_pylist([row._asdict() for row in self._history], _HISTORY)


def record_of(result: Result) -> dict[str, Any]:
    """The content of run.json."""
    return result._record


def describe_run(command: str, reading: Reading, **outcome: Any) -> dict[str, Any]:
    libraries = {name: version(name) for name in ("distbn", "numpy", "numba", "ray")}
    return {
        "format": "distbn run",
        "version": FORMAT_VERSION,
        "command": command,
        **outcome,
        "data": {"sha256": reading.table.fingerprint(), **reading.summary},
        "versions": libraries | {"python": platform.python_version()},
    }


def require_free_folder(folder: Path) -> None:
    """Refuse a folder that a run cannot be saved in. Creates nothing."""
    for name in RUN_FILES:
        if (folder / name).exists():
            raise InputError(f"{folder} already holds a run ({name}). Choose another folder.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot save a run in {folder}: {error.strerror}.") from None
