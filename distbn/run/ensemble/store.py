"""Finished members, in batches that are written once and never changed."""

import gzip
import json
import time
from collections.abc import Iterator, MutableMapping

from ensemble.graphs import Graph
from ensemble.members import Finding, Member, Seat

BATCH_MEMBERS = 200
BATCH_SECONDS = 2


class MemberStore:
    def __init__(self, batches: MutableMapping[str, bytes]) -> None:
        self.batches = batches
        self._waiting: list[Member] = []
        self._due = time.monotonic() + BATCH_SECONDS

    def add(self, member: Member) -> None:
        self._waiting.append(member)
        if len(self._waiting) >= BATCH_MEMBERS or time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            seat = self._waiting[0].seat
            name = f"{seat.repeat}-{seat.number}.json.gz"
            self.batches[name] = gzip.compress(json.dumps(self._waiting).encode())
        self._waiting, self._due = [], time.monotonic() + BATCH_SECONDS

    def __iter__(self) -> Iterator[Member]:
        for name in self.batches:
            for seat, (graph, *found), *rest in json.loads(gzip.decompress(self.batches[name])):
                arcs = ([(u, v) for u, v in some] for some in graph)
                yield Member(Seat(*seat), Finding(Graph(*arcs), *found), *rest)
