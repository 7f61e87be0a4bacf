"""The content of run.json. docs/learning.md describes it."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

from distbn.data.summary import Summary
from distbn.version import RELEASE

FILE_NAME, FORMAT, VERSION = "run.json", "distbn run", 1
DIRECTED, UNDETERMINED, AGAINST = "directed", "undetermined", "against the vote"


class DataRecord(Summary):
    sha256: str


class EmRound(TypedDict):
    log_likelihood: float  # of the observed cells
    score: float
    log_prior: float
    arcs: int
    evaluations: int
    seconds: float  # since the run began


class RunRecord(TypedDict):
    format: str
    version: int
    command: str
    score: float
    seconds: float
    evaluations: int
    stopped_because: str
    settings: dict[str, Any]
    data: DataRecord
    versions: dict[str, str]
    regression_notices: NotRequired[list[str]]  # where the rows could not settle coefficients
    log_prior: NotRequired[float]  # what the beliefs add to `score`
    blank_arcs: NotRequired[list[list[str]]]  # those that only blanks support
    em_rounds: NotRequired[list[EmRound]]
    bound: NotRequired[float | None]  # on any network's score plus log prior, if one was proved
    optimal: NotRequired[bool]


class ConsensusRecord(RunRecord):
    threshold: float


class EnsembleRecord(ConsensusRecord):
    members: int
    failures: list[dict[str, Any]]


class FrontRow(TypedDict):
    mdl: float
    error: float
    arcs: int
    log_loss: NotRequired[float]


class ParetoRecord(RunRecord):
    error: float
    caveat: str
    picked: int
    front: list[FrontRow]
    baselines: dict[str, FrontRow]


class Strength(NamedTuple):
    """A row of strengths.csv."""

    parent: str
    child: str
    strength: float
    direction: float
    forward: float
    backward: float
    undetermined: float
    mark: str

    @classmethod
    def of(cls, parent: str, child: str, *shares: float) -> Self:
        """The mark is that of the largest share. A tie leaves the direction undetermined."""
        strength, direction, forward, backward, undetermined = shares
        mark = UNDETERMINED
        if forward != backward and max(forward, backward) > undetermined:
            mark = DIRECTED if forward > backward else AGAINST
        return cls(parent, child, strength, direction, forward, backward, undetermined, mark)


class Relation(NamedTuple):
    """A row of relations.csv: the probabilities that `first` is such a relative of `second`."""

    first: str
    second: str
    parent: float
    ancestor: float
    markov_blanket: float
    directed_path: float  # an ancestor by arcs that the equivalence class directs


def gap_of(record: RunRecord) -> float | None:
    """How much better than the run's network another may be, if that was proved."""
    bound = record.get("bound")
    return None if bound is None else bound - record["score"] - record.get("log_prior", 0)


def format_record(record: RunRecord) -> bytes:
    text = json.dumps(record, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")  # a file's name may not be valid text


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "ray")}
    return {"distbn": RELEASE, **libraries, "python": platform.python_version()}
