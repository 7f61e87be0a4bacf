"""The boundary: from what the user asked for to a job that needs no more checking."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from distbn.data.options import ReadOptions
from distbn.data.read import Reading, read_table
from distbn.data.sources import Data
from distbn.graph.knowledge import KnowledgeSource, read_knowledge
from distbn.limits import MAX_PARENTS
from distbn.run.options import RunOptions
from distbn.search.registry import find_algorithms

if TYPE_CHECKING:
    from distbn.run.lineup import Entrant
    from distbn.search.problem import Problem


@dataclass(frozen=True)
class Job:
    """The table as it was read, the problem that it poses, and who searches."""

    reading: Reading
    problem: Problem
    entrants: Sequence[Entrant]

    def settings(self) -> dict[str, Any]:
        return {
            "algorithm": ",".join(entrant.name for entrant in self.entrants),
            "score": self.problem.score,
            "ess": self.problem.ess,
            "max_parents": self.problem.max_parents,
            "knowledge": self.problem.knowledge.model_dump(mode="json"),
            "set": {each.name: each.settings.model_dump(mode="json") for each in self.entrants},
            "reading": self.reading.options,
        }


def columns_of(reading: Reading) -> list[str]:
    """Every column of the source, also those that did not become variables."""
    return [*(each["name"] for each in reading.summary["columns"]), *reading.summary["left_out"]]


def accept(
    data: Data,
    read_options: ReadOptions,
    knowledge_source: KnowledgeSource,
    algorithm: str | Sequence[str],
    overrides: Mapping[str, Any] | None,
    options: RunOptions,
) -> Job:
    algorithms = find_algorithms(algorithm)
    knowledge = read_knowledge(knowledge_source)
    reading = read_table(data, **read_options)
    max_parents = MAX_PARENTS if options.max_parents is None else options.max_parents
    knowledge.check(reading.table, max_parents, columns_of(reading))

    # Only now: on a new machine these imports compile, and a mistake should not wait for that.
    from distbn.run.lineup import default_score, line_up
    from distbn.search.problem import Problem

    entrants = line_up(algorithms, overrides, options.generations)
    score = options.score or default_score(entrants)
    problem = Problem(reading.table, score, options.seed, knowledge, max_parents, options.ess)
    for entrant in entrants:
        entrant.settings.check(problem)
    return Job(reading, problem, entrants)
