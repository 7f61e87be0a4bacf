"""The start that OP-PSO-DE, PC-PSO and BNC-PSO share: random graphs, perhaps with PC's arcs."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat

from distbn.jit import Flags
from distbn.search.matrices.base import MatrixSettings, Probability
from distbn.search.matrices.graphs import Matrices
from distbn.search.matrices.variation import draw_sparse_dags
from distbn.search.pc_stable import directed_arcs
from distbn.search.problem import Problem
from distbn.search.rng import Rng


class SeededSettings(MatrixSettings):
    """With the schedules of Sun and others (2025), which run linearly from start to end."""

    pc_start: bool = True
    test_level: Annotated[float, Field(gt=0, le=1)] = 0.05
    test_depth: Annotated[int, Field(ge=0, le=10)] = 3
    start_arcs: NonNegativeFloat = 1.0
    inertia_start: Probability = 0.9
    inertia_end: Probability = 0.35
    cognitive_start: Probability = 0.84
    cognitive_end: Probability = 0.52
    social_start: Probability = 0.38
    social_end: Probability = 0.81


def seed(
    matrices: Matrices, problem: Problem, settings: SeededSettings, rng: Rng, halt: Flags
) -> None:
    draw_sparse_dags(matrices, settings.start_arcs, rng)
    if settings.pc_start:
        matrices |= directed_arcs(problem, settings.test_level, settings.test_depth, halt)
    # Only half get them, since these swarms seldom gain or lose an arc on which all agree.
    believed = problem.believed_arcs()
    matrices[::2] = matrices[::2] & ~believed.T | believed
