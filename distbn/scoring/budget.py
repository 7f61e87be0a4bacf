"""The count of a search's evaluations, and the limit that it may not pass.

An evaluation is one family that is asked for, whether or not a cache holds it. A request that does
not fit within the limit is refused, as are all after it, and the search's `halt` flag is set.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from distbn.jit import Flags, Ints, hot_kernel, inline_kernel

Meter = Ints
"""One array, since every kernel that scores is handed it. `FLAG` is the address of `halt`."""
SPENT, LIMIT, FLAG, HAS_SET_FLAG = range(4)
UNLIMITED, EXHAUSTED = 1 << 62, -1


class Balance(NamedTuple):
    spent: int
    limit: int


def make_meter() -> Meter:
    return np.array([0, UNLIMITED, 0, 0], np.int64)


@intrinsic
def _set_flag(_context: Any, address: Any) -> Any:
    """Returns whether the flag at `address` was clear."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte = context.get_data_type(types.boolean)
        flag = builder.inttoptr(values[0], byte.as_pointer())
        was_clear = builder.icmp_unsigned("==", builder.load(flag), byte(0))
        builder.store(byte(1), flag)
        return was_clear

    return types.boolean(types.int64), emit


@inline_kernel
def affords(meter: Meter, count: int) -> bool:
    """Whether so many evaluations are left. If not, that is a refusal."""
    if meter[SPENT] + count <= meter[LIMIT]:
        return True
    meter[LIMIT] = EXHAUSTED
    if _set_flag(meter[FLAG]):
        meter[HAS_SET_FLAG] = True
    return False


@hot_kernel
def spend(meter: Meter, count: int) -> bool:
    """Count so many evaluations, or refuse them."""
    if not affords(meter, count):
        return False
    meter[SPENT] += count
    return True


@inline_kernel
def waive(meter: Meter) -> Balance:
    """Until `reinstate`, nothing is counted or refused. For asking again what was paid for."""
    balance = Balance(meter[SPENT], meter[LIMIT])
    meter[LIMIT] = UNLIMITED
    return balance


@inline_kernel
def reinstate(meter: Meter, balance: Balance) -> None:
    meter[SPENT], meter[LIMIT] = balance


class Budget:
    """A meter as Python uses it. There is no limit outside `limited`."""

    def __init__(self, meter: Meter, network_cost: int) -> None:
        self._meter, self.network_cost = meter, network_cost

    @property
    def spent(self) -> int:
        return int(self._meter[SPENT])

    @property
    def left(self) -> int:
        return max(int(self._meter[LIMIT]) - self.spent, 0)

    @property
    def exhausted(self) -> bool:
        """Whether a request was refused."""
        return bool(self._meter[LIMIT] == EXHAUSTED)

    def out_of_time(self, halt: Flags) -> bool:
        """If it was the budget that set `halt`, work that asks for no scores may go on."""
        return bool(halt[0]) and not self._meter[HAS_SET_FLAG]

    def spend(self, count: int) -> bool:
        return spend(self._meter, count)

    def charge(self, count: int) -> None:
        """Count evaluations whatever the limit, or with a negative number take them back."""
        self._meter[SPENT] += count

    def use_up(self) -> None:
        """Count all that is left, and refuse any more."""
        self.charge(self.left)
        self.spend(1)

    @contextmanager
    def limited(self, count: int, halt: Flags) -> Iterator[None]:
        """Allow `count` more evaluations. If a refusal sets `halt`, it is cleared at the end."""
        meter, outer = self._meter, self._meter[LIMIT:].copy()
        limit = EXHAUSTED if self.exhausted else min(self.spent + count, UNLIMITED)
        meter[LIMIT:] = limit, halt.ctypes.data, False
        try:
            yield
        finally:
            if meter[HAS_SET_FLAG]:
                halt[0] = False
            meter[LIMIT:] = outer

    def preparation(self, halt: Flags) -> AbstractContextManager[None]:
        """For work that yields no result by itself: it leaves half, and enough for one network."""
        left = self.left
        return self.limited(max(min(left // 2, left - self.network_cost), 0), halt)
