"""How a search's kernels call a score's kernels, without being compiled for that score.

A `Backend` is an object with virtual methods, for compiled code: the addresses of some kernels, and
a block of memory that holds the named tuple on which they work.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from distbn.jit import Ints, numba_type


class Backend(NamedTuple):
    """Each kernel takes `state`, then the arguments of its namesake in `scorer.py`."""

    state: Ints
    local_score: int
    score_extensions: int
    upper_bound: int
    fits: int
    estimate_gains: int = 0  # only the scores of tables with measurements have one


def make_backend(
    state: Any, store: Callable[[Any, Ints], None], *kernels: Any, owner: object = None
) -> Backend:
    return Backend(store_in_block(state, store, owner), *(each.load().address for each in kernels))


def store_in_block(state: Any, store: Callable[[Any, Ints], None], owner: object = None) -> Ints:
    """`store` is a kernel that calls `store_state`. The result keeps `state` and `owner` alive."""
    kind: type = type(state)
    memory: Any = (ctypes.c_int64 * _words_for(numba_type(kind)))()
    memory.referents = state, owner
    block = np.frombuffer(memory, np.int64)
    store(state, block)
    return block


@intrinsic
def store_state(_context: Any, state: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[0], _pointer(context, builder, block, values[1], state))
        return context.get_dummy_value()

    return types.void(state, block), emit


def state_loader(state_type: type) -> Any:
    """The inverse of `store_state`, for one kind of named tuple."""
    state = numba_type(state_type)

    @intrinsic
    def load_state(_context: Any, block: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, block, values[0], state))

        return state(block), emit

    return load_state


@intrinsic
def call_kernel(_context: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at `address`, which must take exactly these types and return an integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, list(arguments)
        function_type = convention.get_function_type(types.int64, kinds)
        callee = builder.inttoptr(values[0], function_type.as_pointer())
        given = cgutils.unpack_tuple(builder, values[1])
        status, answer = convention.call_function(builder, callee, types.int64, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return answer

    return types.int64(types.int64, arguments), emit


def _pointer(context: Any, builder: Any, block_type: Any, block: Any, state_type: Any) -> Any:
    data = context.make_array(block_type)(context, builder, block).data
    return builder.bitcast(data, context.get_value_type(state_type).as_pointer())


@cache
def _words_for(state_type: Any) -> int:
    context = cpu_target.target_context
    return -(-context.get_abi_sizeof(context.get_value_type(state_type)) // 8)
