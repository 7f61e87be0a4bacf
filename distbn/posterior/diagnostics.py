"""How far a sample can be trusted, as run.json holds it and in words."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from distbn.posterior.agreement import Agreement

MOST_LISTED = 20
MEND = "Go on with --resume, and a higher --max-sweeps if that was reached."


class ArcDiagnostics(TypedDict):
    parent: str
    child: str
    ladders: list[float]  # its probability in each
    error: float
    effective_size: float | None


class Diagnostics(TypedDict):
    """The figures are None after a run that was too short to give them."""

    agreed: bool
    sweeps: int  # of each chain
    graphs: int  # from which the strengths are
    disagreement: float | None  # the largest on an arc
    standard_error: float | None  # the same
    least_effective_size: float | None
    median_effective_size: float | None
    inverse_temperatures: list[float]
    least_certain: list[ArcDiagnostics]


def describe_arcs(agreement: Agreement, names: Sequence[str]) -> list[ArcDiagnostics]:
    """Those on which the ladders differ most, and that one first."""
    sizes, described = agreement.effective_sizes, []
    for place in np.argsort(-agreement.gaps, kind="stable")[:MOST_LISTED]:
        child, parent = divmod(agreement.arcs[place], len(names))
        arc = ArcDiagnostics(
            parent=names[parent],
            child=names[child],
            ladders=agreement.means[:, place].round(4).tolist(),
            error=round(float(agreement.errors[place]), 4),
            effective_size=None if math.isnan(sizes[place]) else round(sizes[place]),
        )
        described.append(arc)
    return described


def diagnose(
    agreement: Agreement | None,
    agreed: bool,
    names: Sequence[str],
    sweeps: int,
    graphs: int,
    inverse_temperatures: Sequence[float],
) -> Diagnostics:
    sizes = agreement.effective_sizes if agreement else np.zeros(0)
    sizes = sizes[~np.isnan(sizes)]
    return Diagnostics(
        agreed=agreed,
        sweeps=sweeps,
        graphs=graphs,
        disagreement=agreement and round(float(agreement.gaps.max(initial=0)), 4),
        standard_error=agreement and round(float(agreement.errors.max(initial=0)), 4),
        least_effective_size=round(sizes.min()) if len(sizes) else None,
        median_effective_size=round(np.median(sizes)) if len(sizes) else None,
        inverse_temperatures=[round(float(each), 4) for each in inverse_temperatures],
        least_certain=describe_arcs(agreement, names) if agreement else [],
    )


def doubts(found: Diagnostics, tolerance: float) -> list[str]:
    """Nothing, if the ladders agreed."""
    if found["agreed"]:
        return []
    gap, error, sweeps = found["disagreement"], found["standard_error"], f"{found['sweeps']:,}"
    if gap is None or error is None:
        return [f"The run stopped before its first sweep, so its strengths mean nothing. {MEND}"]
    if gap > tolerance:
        arc = "{parent} -> {child}".format_map(found["least_certain"][0])
        return [
            f"After {sweeps} sweeps the independent samplers (ladders) still differ by {gap:.2f} "
            f"on {arc}, so do not trust the strengths to within {tolerance:g}. {MEND}"
        ]
    return [
        f"{sweeps} sweeps are too few to trust the strengths to within {tolerance:g}: the "
        "independent samplers (ladders) may be close by chance. The largest standard error is "
        f"{error:.3f}. {MEND}"
    ]
