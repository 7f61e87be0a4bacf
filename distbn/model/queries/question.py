"""Putting a question to one graph: as it is drawn, and with the directions that are open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.orientations import orientations
from distbn.model.inference import Given, infer, infer_draws, relevant_tables
from distbn.model.model import Model, Probabilities
from distbn.model.queries.tables import draw_tables, intervene, reorient

MOST_ORIENTATIONS = 1_000
ROUNDING = 1e-12


class Part(NamedTuple):
    """The joint distribution of `targets`. `given` also holds the states that are set."""

    targets: Sequence[str]
    given: Given


@dataclass(frozen=True)
class Question:
    """Its answer is the probabilities of all its parts, flat and one after another."""

    parts: Sequence[Part]
    intervened: Sequence[str] = ()
    equivalent: bool = False
    """Whether to consider the equivalent graphs too."""
    seed: int = 0


@dataclass(frozen=True)
class Reply:
    probabilities: Probabilities
    """NaN if the evidence is impossible."""
    errors: Probabilities
    """Standard errors of sampling, or zeros."""
    draws: Probabilities
    """The probabilities under each draw of the tables, as [draw, probability]."""
    noise: float
    """The mean standard error of those, if they are sampled."""
    turned: frozenset[Arc]
    """The arcs at the intervened variables that point the other way for this reply."""
    share: float = 1.0
    """Of the choices of parents for the intervened variables, those that give it."""


def ask(model: Model, question: Question, draws: int, number: int = 0) -> list[Reply]:
    """The distinct replies, with that of the graph as it is drawn first.

    `number` is the graph's place in a set, which gives it draws of its own.
    """
    rng, replies = np.random.default_rng([question.seed, number]), list[Reply]()
    dags = _dags(model, question)
    for dag in dags:
        changed = intervene(reorient(model, dag), question.intervened)
        answers = [infer(changed, *part, seed=question.seed) for part in question.parts]
        probabilities = np.concatenate([each.probabilities.ravel() for each in answers])
        errors = np.concatenate([each.errors.ravel() for each in answers])
        if (place := _place_of(probabilities, errors, replies)) is not None:
            replies[place] = replace(replies[place], share=replies[place].share + 1 / len(dags))
            continue
        drawn, noise = _draws(changed, question, draws, rng) if draws else (np.empty(0), 0.0)
        turned = set(model.dag.arcs) - set(dag.arcs)
        nearby = frozenset(arc for arc in turned if not set(arc).isdisjoint(question.intervened))
        replies.append(Reply(probabilities, errors, drawn, noise, nearby, 1 / len(dags)))
    return replies


def _dags(model: Model, question: Question) -> list[Dag]:
    if not (question.equivalent and question.intervened):
        return [model.dag]
    found = orientations(model.dag, question.intervened, model.fixed)
    if len(dags := list(islice(found, MOST_ORIENTATIONS + 1))) > MOST_ORIENTATIONS:
        raise InputError(
            f"The data leave more than {MOST_ORIENTATIONS:,} choices of parents open for "
            f"{listing(question.intervened)}. Settle some with --knowledge, or pass --as-drawn."
        )
    return dags


def _place_of(
    probabilities: Probabilities, errors: Probabilities, replies: list[Reply]
) -> int | None:
    """That of a reply which differs by no more than rounding or sampling explains."""
    for place, reply in enumerate(replies):
        slack = ROUNDING + 3 * np.hypot(errors, reply.errors)
        if (abs(probabilities - reply.probabilities) <= slack).all():
            return place
    return None


def _draws(
    model: Model, question: Question, draws: int, rng: np.random.Generator
) -> tuple[Probabilities, float]:
    """All parts share each draw, so that their differences mean something."""
    relevant = {name for part in question.parts for name in relevant_tables(model, *part)}
    batches, noise = [], 0.0
    for tables in draw_tables(model, sorted(relevant - set(question.intervened)), draws, rng):
        size = len(next(iter(tables.values())))
        answers = [infer_draws(model, *part, tables, seed=question.seed) for part in question.parts]
        batches.append(np.hstack([each.probabilities.reshape(size, -1) for each in answers]))
        noise += size / draws * max(float(np.nanmean(each.errors)) for each in answers)
    return np.vstack(batches), noise
