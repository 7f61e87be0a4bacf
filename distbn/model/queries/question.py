"""Putting a question to one graph: as it is drawn, and with the directions that are open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.orientations import orientations
from distbn.model.inference import Drawn, relevant_tables
from distbn.model.model import Model
from distbn.model.queries.graphs import SIMULATED_ROWS, intervene, reorient, turns_exactly
from distbn.model.queries.parts import Found, Part
from distbn.model.queries.tables import draw_tables
from distbn.scoring.regressions import Reals

MOST_ORIENTATIONS = 1_000
ROUNDING = 1e-12
_BATCH_CELLS = 10_000_000
"""Drawn parameters. Many, since inference plans its work again for each batch."""


@dataclass(frozen=True)
class Question:
    """Its answer is the figures of all its parts, flat and one after another."""

    parts: Sequence[Part]
    intervened: Sequence[str] = ()
    equivalent: bool = False
    """Whether to consider the equivalent graphs too."""
    seed: int = 0


@dataclass(frozen=True)
class Reply:
    found: Sequence[Found]
    """For each part."""
    turned: frozenset[Arc]
    """The arcs at the intervened variables that point the other way for this reply."""
    share: float
    """Of the choices of parents for the intervened variables, those that give it."""
    exact: bool
    """Whether its graph holds the very distribution of the one that is drawn."""
    draws: Reals = field(default_factory=lambda: np.empty(0))
    """The figures under each draw of the parameters, as [draw, figure]."""
    noise: float = 0.0
    """The mean standard error of those, if they are sampled."""
    rough: bool = False
    """Whether that makes up much of their spread."""

    @property
    def figures(self) -> Reals:
        return np.concatenate([each.figures[0] for each in self.found])

    @property
    def errors(self) -> Reals:
        return np.concatenate([each.errors[0] for each in self.found])

    @property
    def scales(self) -> Reals:
        return np.concatenate([each.scales[0] for each in self.found])

    def agrees_with(self, other: "Reply") -> bool:
        """Whether they differ by no more than rounding or sampling explains."""
        share = 2 * ROUNDING if self.exact and other.exact else 3 / SIMULATED_ROWS**0.5
        slack = ROUNDING * abs(self.figures) + share * self.scales
        return bool(
            (
                abs(self.figures - other.figures) <= slack + 3 * np.hypot(self.errors, other.errors)
            ).all()
        )


def ask(model: Model, question: Question, draws: int, number: int = 0) -> list[Reply]:
    """The distinct replies, with that of the graph as it is drawn first.

    `number` is the graph's place in a set, which gives it draws of its own.
    """
    rng, replies = np.random.default_rng([question.seed, number]), list[Reply]()
    dags = _dags(model, question)
    for dag in dags:
        changed = intervene(reorient(model, dag, question.seed + number), question.intervened)
        found = [part.solve(changed, {}, question.seed) for part in question.parts]
        turned = set(model.dag.arcs) - set(dag.arcs)
        nearby = frozenset(arc for arc in turned if not set(arc).isdisjoint(question.intervened))
        reply = Reply(found, nearby, 1 / len(dags), turns_exactly(model, dag))
        place = next((n for n, other in enumerate(replies) if other.agrees_with(reply)), None)
        if place is not None:
            replies[place] = replace(replies[place], share=replies[place].share + reply.share)
        else:
            replies.append(_with_draws(reply, changed, question, draws, rng) if draws else reply)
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


def _with_draws(
    reply: Reply, model: Model, question: Question, draws: int, rng: np.random.Generator
) -> Reply:
    """All parts share each draw, so that their differences mean something."""
    relevant = {
        name for part in question.parts for name in relevant_tables(model, part.targets, part.given)
    }
    batches = [
        [part.solve(model, drawn, question.seed) for part in question.parts]
        for drawn in _parameters(model, sorted(relevant - set(question.intervened)), draws, rng)
    ]
    figures = np.block([[each.figures for each in batch] for batch in batches])
    errors = np.block([[each.errors for each in batch] for batch in batches])
    if not errors.any():
        return replace(reply, draws=figures)
    noise, spread = np.nanmean(errors, axis=0), np.nanstd(figures, axis=0)
    rough = bool((noise > spread / 2).any() and len(figures) > 1)
    return replace(reply, draws=figures, noise=float(noise.max()), rough=rough)


def _parameters(
    model: Model, names: Sequence[str], draws: int, rng: np.random.Generator
) -> Iterator[Drawn]:
    """Batches of draws of these variables' tables and regressions."""
    tables = [name for name in names if name in model.tables]
    regressions = {name: model.regressions[name] for name in names if name not in model.tables}
    cells = sum(model.tables[name].size for name in tables)
    cells += sum(
        each.intercepts.size * (2 + len(each.parents.measured)) for each in regressions.values()
    )
    for start in range(0, draws, batch := max(1, _BATCH_CELLS // cells)):
        size = min(batch, draws - start)
        yield {
            **draw_tables(model, tables, size, rng),
            **{name: each.draw(size, rng) for name, each in regressions.items()},
        }
