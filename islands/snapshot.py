"""The saved state of every island, from which a run resumes exactly."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


class SavedIsland(NamedTuple):
    """An island between two generations, with its epoch's immigrants already taken in."""

    state: bytes | None = None  # None before it is created
    generations: int = 0  # that it has run in this epoch
    immigrants: int = 0
    cpu_seconds: float = 0.0


class Snapshot(NamedTuple):
    """No migration happens within an epoch, so each may be saved at its own point in it."""

    epoch: int
    seconds: float
    islands: Sequence[SavedIsland]
    shared: bytes | None = None  # the state that they share, which changes only between epochs
    exchange: bytes | None = None  # that a lag holds back until the next epoch


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """The names and then each array, as .npy files in one zstd stream. Much is padding."""
    packed = pa.BufferOutputStream()
    with pa.CompressedOutputStream(packed, "zstd") as stream:
        for array in (np.array(list(arrays)), *arrays.values()):
            np.lib.format.write_array(stream, array, allow_pickle=False)
    return packed.getvalue().to_pybytes()


def unpack(state: bytes) -> dict[str, NDArray[Any]]:
    with pa.CompressedInputStream(pa.BufferReader(state), "zstd") as stream:
        content = io.BytesIO(stream.read())
    names = np.load(content, allow_pickle=False)
    return {str(name): np.load(content, allow_pickle=False) for name in names}
