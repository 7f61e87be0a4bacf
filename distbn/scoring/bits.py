"""Two operations on machine words that Numba has no name for, written in LLVM's language."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from distbn.jit import WORD

BYTE_CAPACITY = 255

_i8, _i32, _i64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    """The number of set bits, in one instruction."""
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(*arguments)


@intrinsic
def add_bit_counts(_context: Any, words: Any, rows: Any, counts: Any, weight: Any) -> Any:
    """For each of 64 bits, add `weight` to `counts[bit]` for each of `words[rows]` that has it set.

    The 64 counters are the bytes of one vector, so `rows` may be at most BYTE_CAPACITY long.
    """
    return types.void(words, rows, counts, types.uint32), _emit_add_bit_counts


def _emit_add_bit_counts(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words, rows, counts = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:3], arguments[:3], strict=True)
    )
    eight = ir.VectorType(_i64, 8)
    total = cgutils.alloca_once_value(builder, eight([0] * 8))
    with cgutils.for_range(builder, builder.extract_value(rows.shape, 0)) as loop:
        row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), _i64)
        word = builder.load(builder.gep(words.data, [row]))
        shifted = builder.lshr(_spread(builder, word, eight), eight(list(range(8))))
        low_bits = builder.and_(shifted, eight([0x0101010101010101] * 8))
        builder.store(builder.add(builder.load(total), low_bits), total)

    # Byte b of the copy shifted by s has counted bit 8b + s.
    as_bytes = builder.bitcast(builder.load(total), ir.VectorType(_i8, WORD))
    by_bit = _shuffle(builder, as_bytes, [bit % 8 * 8 + bit // 8 for bit in range(WORD)])
    wide = ir.VectorType(_i32, WORD)
    target = builder.bitcast(counts.data, wide.as_pointer())
    weights = _spread(builder, arguments[3], wide)
    weighed = builder.mul(builder.zext(by_bit, wide), weights)
    summed = builder.add(builder.load(target, align=4), weighed)
    builder.store(summed, target, align=4)
    return context.get_dummy_value()


def _spread(builder: Any, value: Any, kind: Any) -> Any:
    return _shuffle(builder, builder.insert_element(kind(None), value, _i32(0)), [0] * kind.count)


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_i32, len(picks))(picks))
