"""What is chosen for one column. Flags, the codebook and a network all say it in this form."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from distbn.errors import InputError
from distbn.limits import MAX_BINS

if TYPE_CHECKING:  # it imports NumPy, which `--help` does without
    from distbn.data.table import Answer, Variable

Cuts = tuple[float, ...]
"""Interior bin edges, ascending."""

BINNINGS = ("quantile", "uniform", "caim", "hartemink")
DEFAULT_BINS = 4
DEFAULT_NA = ("?", "NA")


class Kind(StrEnum):
    CATEGORICAL = "categorical"
    BINNED = "binned"
    GAUSSIAN = "gaussian"
    SPLIT = "split"
    SET_ASIDE = "set aside"
    """No variable, but its cells still show which rows are data."""
    LEFT_OUT = "left out"
    """Never loaded."""
    COUNTS = "counts"
    SURVEY_WEIGHTS = "survey_weights"
    INTERVENTIONS = "interventions"


ROLES = (Kind.COUNTS, Kind.SURVEY_WEIGHTS, Kind.INTERVENTIONS)
"""Each is also the name of an option."""


@dataclass(frozen=True)
class Choices:
    """What is left at its default is decided by the source, the table's options and the values."""

    kind: Kind | None = None
    label: str = ""
    na: tuple[str, ...] = ()
    keep_missing: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    states: tuple[str, ...] = ()
    """The labels that are no bins, in order."""
    ordered: bool = False
    """Whether that order means something, even if it is the natural one."""
    cuts: Cuts | None = None
    bins: int | None = None
    binning: str | None = None
    separator: str | None = None
    """Between the answers in a cell that is split."""
    answers: tuple[str, ...] = ()
    """Those that become variables, if not all do."""
    rank_normal: bool = False

    computed: bool = False
    """Whether `cuts` came from data, by `binning`, so that cross-validation must cut anew."""
    markers: tuple[str, ...] = ()
    """Those of `na` that nobody gave, but that Stata and SAS write for a missing value."""
    unused_names: tuple[str, ...] = ()
    """The keys of `rename` that no cell holds, and that `states` does not list."""
    wanted: bool = False
    """Whether it is a variable even if it looks like an identifier, a date or free text."""
    known: "Variable | None" = None
    """The variable of a network that it is read as."""
    answer: "Answer | None" = None


Chosen = dict[str, Choices]
"""For every column of a source, and for the variables that are to be split from one."""


def as_cuts(edges: Any) -> Cuts:
    """Infinite ends, as pandas and R want them, may be there. The message is about `edges`."""
    try:
        listed = isinstance(edges, Iterable) and not isinstance(edges, str)
        items = list(edges) if listed else str(edges).split(",")
        numbers = [math.nan if isinstance(each, bool) else float(each) for each in items]
    except (TypeError, ValueError, OverflowError):
        numbers = [math.nan]
    if any(map(math.isnan, numbers)) or any(low >= high for low, high in pairwise(numbers)):
        raise InputError(f"The edges must be numbers that rise, such as 18,40,65, not {edges!r}.")
    if len(cuts := tuple(filter(math.isfinite, numbers))) >= MAX_BINS:
        raise InputError(f"{len(cuts):,} edges make more bins than the limit of {MAX_BINS}.")
    return cuts
