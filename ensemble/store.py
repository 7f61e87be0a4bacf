"""The finished members of a run: as checkpoints hold them, and packed in memory."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from ensemble.graphs import Graph
from ensemble.members import Member, MemberId, MemberResult

BATCH = 200

Entry = dict[str, Any]
"""A member as JSON. Later releases must read it."""


def as_entry(member: Member) -> Entry:
    """An arc is a pair of positions in the sorted names of the variables."""
    member_id, result = member.id, member.result
    return {
        "repeat": member_id.repeat,
        "member": member_id.number,
        "compelled": result.graph.compelled,
        "reversible": result.graph.reversible,
        "score": result.score,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "seconds": member.seconds,
        "host": member.host,
        "pid": member.pid,
    }


def as_member(entry: Entry) -> Member:
    graph = Graph(*([(u, v) for u, v in entry[kind]] for kind in ("compelled", "reversible")))
    result = MemberResult(graph, entry["score"], entry["generations"], entry["evaluations"])
    member_id = MemberId(entry["repeat"], entry["member"])
    return Member(member_id, result, entry["seconds"], entry["host"], entry["pid"])


class MemberStore:
    """Members are much alike, so that a compressed batch takes a few bytes an arc."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._unpacked: list[Entry] = []
        self._count = 0

    def add(self, entry: Entry) -> None:
        self._unpacked.append(entry)
        self._count += 1
        if len(self._unpacked) == BATCH:
            self._packed.append(zlib.compress(json.dumps(self._unpacked).encode()))
            self._unpacked = []

    def batches(self) -> Iterator[list[Entry]]:
        yield from (json.loads(zlib.decompress(batch)) for batch in self._packed)
        if self._unpacked:
            yield self._unpacked

    def __iter__(self) -> Iterator[Member]:
        return (as_member(entry) for batch in self.batches() for entry in batch)

    def __len__(self) -> int:
        return self._count
