"""The boundary of `pareto`: from what the user asked for to a job that needs no more checking."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import Field, field_validator

from distbn.classify.choice import checked_pick
from distbn.classify.registry import find_classifier
from distbn.data.labels import label_of
from distbn.data.read import read_table
from distbn.data.sources import Data
from distbn.graph.knowledge import KnowledgeSource, read_knowledge
from distbn.limits import MAX_PARENTS
from distbn.run.options import LearnOptions, check_keywords, checked
from distbn.run.pareto.classes import with_known_classes
from distbn.run.request import Job, columns_of

if TYPE_CHECKING:
    from distbn.classify.base import FrontSettings
    from distbn.classify.problem import Classification

MAX_FOLDS = 1_000_000


class ParetoOptions(LearnOptions):
    scores = ("mdl",)

    algorithm: str
    target: str
    folds: Annotated[int, Field(ge=2, le=MAX_FOLDS)]
    pick: str | int

    _known_pick = field_validator("pick", mode="before")(checked_pick)


class ParetoJob(Job):
    problem: Classification

    @property
    def search(self) -> FrontSettings:
        return cast("FrontSettings", self.entrants[0].settings)


def checked_options(given: Mapping[str, Any]) -> ParetoOptions:
    """`given` holds the arguments of `learn_pareto`."""
    check_keywords(given)
    algorithm = find_classifier(given["algorithm"], given["exhaustive"])
    settled = {
        "algorithm": algorithm.name,
        "score": "mdl",
        "ess": 1.0,
        "target": label_of(given["target"]),
        "topology": given["topology"] or algorithm.topology,
    }
    return checked(ParetoOptions, {**given, **settled})


def accept(
    data: Data,
    read_options: Mapping[str, Any],
    knowledge_source: KnowledgeSource,
    overrides: Mapping[str, Any] | None,
    options: ParetoOptions,
) -> ParetoJob:
    knowledge = read_knowledge(knowledge_source)
    reading = read_table(data, **read_options, target=options.target)
    reading = with_known_classes(reading, options.target, options.folds)
    max_parents = MAX_PARENTS if options.max_parents is None else options.max_parents
    knowledge.check(reading.table, max_parents, columns_of(reading))

    # Only now: on a new machine these imports compile, and a mistake should not wait for that.
    from distbn.classify.problem import Classification
    from distbn.run.lineup import line_up

    (entrant,) = line_up([find_classifier(options.algorithm)], overrides, options.generations)
    problem = Classification(
        reading.table,
        "mdl",
        options.seed,
        knowledge,
        max_parents,
        target=options.target,
        folds=options.folds,
    )
    entrant.settings.check(problem)
    return ParetoJob(reading, problem, [entrant])
