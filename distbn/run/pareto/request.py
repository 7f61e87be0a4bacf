"""The boundary of `pareto`: from what the user asked for to a job that needs no more checking."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator

from distbn.classify.choice import checked_pick
from distbn.classify.registry import find_classifier
from distbn.data.labels import label_of
from distbn.data.read import read_table
from distbn.graph.knowledge import read_knowledge
from distbn.limits import MAX_PARENTS
from distbn.run.options import LearnOptions, checked
from distbn.run.pareto.classes import with_known_classes
from distbn.run.request import Job

MAX_FOLDS = 1_000_000


class ParetoOptions(LearnOptions):
    scores = ("mdl",)

    target: str
    folds: Annotated[int, Field(ge=2, le=MAX_FOLDS)]
    pick: str | int

    _known_pick = field_validator("pick", mode="before")(checked_pick)


def accept(given: Mapping[str, Any]) -> tuple[Job, ParetoOptions]:
    """`given` holds the arguments of `learn_pareto`."""
    algorithm = find_classifier(given["algorithm"], given["exhaustive"])
    settled = {
        "score": "mdl",
        "ess": 1.0,
        "target": label_of(given["target"]),
        "topology": given["topology"] or algorithm.topology,
    }
    options = checked(ParetoOptions, {**given, **settled})
    knowledge = read_knowledge(given["knowledge"])
    reading = read_table(given["data"], **given["reading"], target=options.target)
    reading = with_known_classes(reading, options.target, options.folds)
    max_parents = MAX_PARENTS if options.max_parents is None else options.max_parents
    knowledge.check(reading.table, max_parents)

    # Only now: on a new machine these imports compile, and a mistake should not wait for that.
    from distbn.classify.problem import Classification
    from distbn.run.lineup import line_up

    (entrant,) = line_up([algorithm], given["set"], options.generations)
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
    return Job(reading, problem, [entrant]), options
