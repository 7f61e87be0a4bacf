"""A part of a question: the probabilities of discrete variables, or a measurement's figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distbn.model.inference import Drawn, Given, Mixtures, Summary, describe, infer_draws
from distbn.model.model import Model
from distbn.scoring.regressions import Reals


class Found(NamedTuple):
    """Each array is at [draw, figure]."""

    figures: Reals
    """NaN if the evidence is impossible."""
    errors: Reals
    """Standard errors of sampling, or zeros."""
    scales: Reals
    """What an error is small or large beside."""
    mixture: Mixtures | None = None


@dataclass(frozen=True)
class Part:
    """The joint distribution of discrete `targets`. `given` also holds what is set."""

    targets: Sequence[str]
    given: Given

    def size(self, model: Model) -> int:
        return math.prod(map(model.arity, self.targets))

    def solve(self, model: Model, drawn: Drawn, seed: int) -> Found:
        answer = infer_draws(model, self.targets, self.given, drawn, seed)
        figures, errors = (each.reshape(len(each), -1) for each in answer)
        return Found(figures, errors, np.full(figures.shape, 0.5))

    def average(self, found: Sequence[Found], shares: Reals) -> Reals:
        return np.average([each.figures[0] for each in found], 0, shares)


@dataclass(frozen=True)
class MeasuredPart(Part):
    """Its one target is a measurement."""

    summary: Summary

    def size(self, model: Model) -> int:
        return self.summary.size

    def solve(self, model: Model, drawn: Drawn, seed: int) -> Found:
        figures, errors, mixture = describe(
            model, self.targets[0], self.given, self.summary, drawn, seed
        )
        return Found(
            figures, errors, self.summary.scales(figures), None if drawn else mixture.compacted()
        )

    def average(self, found: Sequence[Found], shares: Reals) -> Reals:
        """Those of the mixture of the graphs' distributions."""
        figures = np.vstack([each.figures for each in found])
        return self.summary.average(
            figures, [each.mixture for each in found if each.mixture], shares
        )


def part_about(name: str, given: Given, summary: Summary | None) -> Part:
    return Part([name], given) if summary is None else MeasuredPart([name], given, summary)
