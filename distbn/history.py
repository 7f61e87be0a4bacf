"""The history of a search, as history.parquet holds it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.json as pj
import pyarrow.parquet as pq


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
    best_generation: int = 0  # in which the island last improved
    cpu_seconds: float | None = None  # in this epoch; None in a history of release 0.1


_ARROW_TYPES = {
    int: pa.int64(),
    float: pa.float64(),
    float | None: pa.float64(),
    str: pa.string(),
    list[int]: pa.list_(pa.int64()),
}
_HISTORY = pa.schema({name: _ARROW_TYPES[t] for name, t in HistoryRow.__annotations__.items()})


def as_table(rows: Sequence[HistoryRow]) -> pa.Table:
    """By way of JSON: given Python's lists, pyarrow imports pandas, a tenth of a short run."""
    if not rows:
        return pa.Table.from_batches([], _HISTORY)
    lines = "\n".join(json.dumps(row._asdict(), default=lambda each: each.item()) for row in rows)
    options = pj.ParseOptions(explicit_schema=_HISTORY)
    return pj.read_json(pa.BufferReader(lines.encode()), parse_options=options)


def as_parquet(table: pa.Table) -> bytes:
    content = pa.BufferOutputStream()
    pq.write_table(table, content)
    return content.getvalue().to_pybytes()


def parse_history(parquet: bytes) -> list[HistoryRow]:
    table = pq.ParquetFile(pa.BufferReader(parquet)).read()
    return [HistoryRow(**row) for row in table.to_pylist()]
