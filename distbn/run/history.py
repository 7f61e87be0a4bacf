"""The story of a search, as history.parquet holds it."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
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


_ARROW_TYPES = {
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    list[int]: pa.list_(pa.int64()),
}
_HISTORY = pa.schema({name: _ARROW_TYPES[t] for name, t in HistoryRow.__annotations__.items()})


def as_table(rows: Sequence[HistoryRow]) -> pa.Table:
    return pa.Table.from_pylist([row._asdict() for row in rows], _HISTORY)


def as_parquet(table: pa.Table) -> bytes:
    content = pa.BufferOutputStream()
    pq.write_table(table, content)
    return content.getvalue().to_pybytes()


def parse_history(parquet: bytes) -> list[HistoryRow]:
    return [
        HistoryRow(**row) for row in pq.ParquetFile(pa.BufferReader(parquet)).read().to_pylist()
    ]
