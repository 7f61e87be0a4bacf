"""What the driver makes of the chains' statuses between two epochs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.posterior.agreement import Agreement, compare
from distbn.posterior.chain import Status
from distbn.posterior.growth import joined
from distbn.posterior.plan import LEAST_ROUNDS, Plan, rounds_in
from distbn.posterior.tuning import as_arrays, tune_ladder, tune_moves
from distbn.posterior.visits import mean_visits


def combine(statuses: Sequence[Status], plan: Plan) -> dict[str, NDArray[Any]]:
    """The arrays of the `Tuning` that change."""
    agreement, rounds = agreement_of(statuses, plan), rounds_in(statuses[0].epochs)
    findings: dict[str, NDArray[Any]] = {
        f"starts.{ladder}": status.starts
        for ladder, status in enumerate(statuses)
        if status.starts is not None
    }
    if agreement and rounds >= LEAST_ROUNDS:
        findings["comparison"] = np.array([statuses[0].epochs, agreement.tolerance_met])
    if parts := [status.visits for status in statuses if status.visits]:
        visits = mean_visits(parts)
        findings |= as_arrays(visits) | as_arrays(tune_moves(visits, agreement))
    if parts and rounds:
        findings["inverse_temperatures"] = tune_ladder(*ladder_of(statuses, plan))
    if lists := [each for status in statuses for each in status.lists]:
        findings |= as_arrays(joined(lists))
    return findings


def agreement_of(statuses: Sequence[Status], plan: Plan) -> Agreement | None:
    estimates = [status.estimate for status in statuses if status.estimate]
    return compare(estimates) if len(estimates) == plan.ladders else None


def ladder_of(statuses: Sequence[Status], plan: Plan) -> tuple[NDArray[Any], NDArray[Any]]:
    """The inverse temperatures, and the mean chance of a swap between each and the next."""
    chances = np.reshape([status.swap_chance for status in statuses], (-1, plan.ladders))
    first = statuses[:: plan.ladders]
    return np.array([status.inverse_temperature for status in first]), chances.mean(axis=1)[:-1]
