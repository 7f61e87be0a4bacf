"""A regression as files hold it: each of its arrays, flat."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.model.local import Regression, regression_for
from distbn.model.local.parents import Parents
from distbn.scoring.regressions import Reals
from distbn.scoring.soundness import check_family

Record = Mapping[str, Sequence[float] | Reals]

UNCERTAINTY = frozenset({"rows", "covariance_root"})
"""What only intervals need. A network that was written by hand goes without."""


def regression_record(regression: Regression, with_uncertainty: bool = True) -> Record:
    arrays = {key: each for key, each in vars(regression).items() if isinstance(each, np.ndarray)}
    kept = [key for key in arrays if with_uncertainty or key not in UNCERTAINTY]
    return {key: (arrays[key].ravel() + 0.0).tolist() for key in kept}


def read_regression(family: Sequence[Variable], record: Record) -> Regression:
    """Of the last variable on the others, which are in name order."""
    name, kind = family[-1].name, regression_for(family)
    assert kind is not None
    check_family(family)
    try:
        arrays = {key: _array(record, key, shape) for key, shape in kind.shapes(family).items()}
    except ValueError as error:
        raise InputError(f"In the regression of {name!r}, {error}.") from None
    return kind(name, Parents.of(family[:-1]), **arrays)


def _array(record: Record, key: str, shape: tuple[int, ...]) -> Reals:
    if key in UNCERTAINTY and key not in record:
        return np.broadcast_to(0.0, shape)
    numbers = np.array(record.get(key, ()), np.float64)
    if numbers.size != (size := math.prod(shape)):
        raise ValueError(
            f"{key} holds {numbers.size:,} numbers, but its parents and states call for {size:,}"
        )
    if key == "deviations" and (numbers <= 0).any():
        raise ValueError("a deviation is not above zero")
    if key == "rows" and (numbers < 0).any():
        raise ValueError("a number of rows is below zero")
    return numbers.reshape(shape)
