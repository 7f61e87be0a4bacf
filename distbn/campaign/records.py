"""What is stored of a cell: the columns of the results, and the kinds of line in cells.jsonl."""

from typing import Annotated, Any, Literal

import pyarrow as pa
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, create_model

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_POINT = pa.struct({"generation": _WHOLE, "evaluations": _WHOLE, "seconds": _REAL, "score": _REAL})
SCHEMA = pa.schema(
    {
        "network": _TEXT,
        "rows": _WHOLE,
        "seed": _WHOLE,
        "fold": _WHOLE,
        "algorithm": _TEXT,
        "status": _TEXT,
        "reason": _TEXT,
        **dict.fromkeys(("score", "true_score", "gap", "held_out_log_likelihood"), _REAL),
        **dict.fromkeys(("seconds", "cpu_seconds"), _REAL),
        **dict.fromkeys(("evaluations", "generations", "generations_to_best"), _WHOLE),
        "stopped_because": _TEXT,
        **dict.fromkeys(("precision", "sensitivity", "f1", "specificity"), _REAL),
        **dict.fromkeys(("shd_dag", "shd_cpdag", "shd_skeleton"), _WHOLE),
        **dict.fromkeys(("added", "missing", "reversed", "arc_count"), _WHOLE),
        **dict.fromkeys(("error", "search_error", "mdl", "rmse"), _REAL),
        "arcs": pa.list_(pa.list_(_TEXT)),
        "trace": pa.list_(_POINT),
        "key": _TEXT,
        "release": _TEXT,
        "over_budget": pa.bool_(),
        **dict.fromkeys(("parent_aid", "ancestor_aid", "oset_aid", "sid"), _WHOLE),
    },
    metadata={"format": "distbn campaign results", "version": "1"},
)

_Count = Annotated[int, Field(gt=-(2**63), lt=2**63)]
_TYPES: dict[pa.DataType, Any] = {_TEXT: str, _WHOLE: _Count, _REAL: float}
_SIMPLE_COLUMNS: dict[str, Any] = {
    each.name: (_TYPES[each.type] | None, None) for each in SCHEMA if each.type in _TYPES
}
_Columns: Any = create_model("_Columns", **_SIMPLE_COLUMNS)


class _Point(BaseModel):
    generation: _Count | None = None
    evaluations: _Count | None = None
    seconds: float | None = None
    score: FiniteFloat


class _Cell(_Columns):
    key: str
    release: str
    arcs: list[tuple[str, str]] | None = None
    trace: Annotated[list[_Point], Field(min_length=1)] | None = None


class _Success(_Cell):
    status: Literal["ok"]
    reason: None = None
    score: FiniteFloat
    seconds: float
    arcs: list[tuple[str, str]]


class _Failure(_Cell):
    status: Literal["error", "timeout", "crashed"]
    reason: str
    timeout: float | None = None


class _MetricValue(BaseModel, extra="forbid"):
    version: int
    key: str
    value: FiniteFloat | None = None
    reason: str | None = None


_LINE = TypeAdapter[Any](_Success | _Failure | _MetricValue)


def key_of(line: bytes) -> str:
    """Raises a ValueError unless the line has all that its readers need, in the right types."""
    return _LINE.validate_json(line, strict=True).key
