"""`@kernel`: compile a function with Numba, once, for the types in its annotations.

Numba's own disk cache goes stale when a callee in another file changes, and can be corrupted
when processes compile at the same time. So each module gets a cache folder named after its
source and all that it imports, and compiles under a lock.
"""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_origin, get_type_hints

import numba
import numpy as np
from filelock import FileLock
from numba import types
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Flags = Annotated[NDArray[np.bool_], types.boolean[::1]]
FlagMatrix = Annotated[NDArray[np.bool_], types.boolean[:, ::1]]
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
FloatMatrix = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
IntMatrix = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Counts = Annotated[NDArray[np.uint32], types.uint32[::1]]
Words = Annotated[NDArray[np.uint64], types.uint64[::1]]
WordMatrix = Annotated[NDArray[np.uint64], types.uint64[:, ::1]]

_SCALARS = {
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    np.uint64: types.uint64,
    type(None): types.void,
}
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCE_ROOT = Path(__file__).parent.parent
_log = logging.getLogger("distbn")


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline_kernel(function: Function) -> Function:
    """A `kernel` so small and hot that a call would cost more than its body."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that may create arrays."""
    return _compile(function, _nrt=True)


def subkernel(function: Function) -> Function:
    """A part of the kernels in its own file, compiled into them. Python must not call it.

    Having no entry point and no cache file, it costs less to compile and nothing to load.
    """
    return numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)


def _compile(function: Function, **options: bool) -> Function:
    hints = get_type_hints(function, include_extras=True)
    result = _numba_type(hints.pop("return"))
    signature = result(*map(_numba_type, hints.values()))
    with _cache_for(function) as cached:
        return numba.njit(signature, cache=cached, **_OPTIONS, **options)(function)


def _numba_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if hint in _SCALARS:
        return _SCALARS[hint]
    fields = get_type_hints(hint, include_extras=True).values()
    return types.BaseTuple.from_types([_numba_type(field) for field in fields], hint)


@contextmanager
def _cache_for(function: Callable[..., Any]) -> Iterator[bool]:
    """Point Numba at this module's cache folder, and yield whether there is one."""
    folder = _cache_folder(function.__module__)
    if folder is None or not any(folder.glob(f"*/*.{function.__name__}-*.nbi")):
        _announce_compiling(cached=folder is not None)
    if folder is None:
        yield False
        return
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        with FileLock(folder / "lock"):
            yield True
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _cache_folder(module: str) -> Path | None:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache) / "distbn"
    folder = root / f"{module}-{_fingerprint(module)[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _fingerprint(module: str) -> str:
    """Covers the module and whatever kernels or constants it may have taken from others."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_text(encoding="utf-8")
    if "distbn.jit" not in source and module not in ("distbn.jit", "distbn.limits"):
        return ""
    imported = re.findall(r"^from (distbn\.[\w.]+) import", source, re.MULTILINE)
    parts = [numba.__version__, str(path), source, *map(_fingerprint, imported)]
    return hashlib.sha256("".join(parts).encode()).hexdigest()


@cache
def _announce_compiling(cached: bool) -> None:
    if cached:
        _log.warning("Compiling the search kernels. This takes up to half a minute, only once.")
    else:
        _log.warning("Compiling the search kernels. Set NUMBA_CACHE_DIR to a folder to keep them.")
