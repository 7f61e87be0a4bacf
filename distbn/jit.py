"""`@kernel`: compile a function with Numba, once, for the types in its annotations.

A kernel is compiled, or read from the disk cache, when it is first needed. Numba's own cache goes
stale when a callee in another file changes, and can be corrupted when processes compile at the same
time. So each module gets a cache folder named after its source and all that it imports, and
compiles under a lock.
"""

import hashlib
import logging
import os
import re
from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import numba
import numpy as np
from filelock import BaseFileLock, FileLock
from numba import types
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

WORD = 64
"""The bits in an element of `Words`."""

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
_IMPORT = re.compile(r"^(?:from|import) (distbn[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_pending: deque["Kernel"] = deque()
_log = logging.getLogger("distbn")


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return cast(Function, Kernel(function, _nrt=False))


def inline_kernel(function: Function) -> Function:
    """A `kernel` so small and hot that a call would cost more than its body."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that may create arrays."""
    return cast(Function, Kernel(function, _nrt=True))


def subkernel(function: Function) -> Function:
    """A part of the kernels in its own file, compiled into them. Python must not call it.

    Having no entry point and no cache file, it costs less to compile and nothing to load.
    """
    return numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)


def load_kernels() -> None:
    """Load the kernels of every imported module now, so that no clock counts that later."""
    while _pending:
        _pending.popleft().load()


class Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions={"nopython": True, **_OPTIONS, **options})
        _pending.append(self)

    def load(self) -> Any:
        """Returns Numba's record of the compiled function."""
        if not self.overloads:
            hints = get_type_hints(self.py_func, include_extras=True)
            result = numba_type(hints.pop("return"))
            self._compile_with_cache(result(*map(numba_type, hints.values())))
            self.disable_compile()
        return next(iter(self.overloads.values()))

    def get_call_template(self, *arguments: Any) -> Any:
        """Numba calls this when it compiles a caller."""
        self.load()
        return super().get_call_template(*arguments)

    def _compile_for_args(self, *_arguments: Any) -> "Kernel":
        """Numba calls this on the first call from Python."""
        self.load()
        return self

    def _compile_with_cache(self, signature: Any) -> None:
        folder = _cache_folder(self.py_func.__module__)
        if folder is None or not any(folder.glob(f"*/*.{self.py_func.__name__}-*.nbi")):
            _announce_compiling(cached=folder is not None)
        if folder is None:
            self.compile(signature)
            return
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            with _lock(folder):
                self.enable_caching()
                self.compile(signature)
        finally:
            numba.config.CACHE_DIR = previous


@cache
def numba_type(hint: Any) -> Any:
    """For one of the annotations above, a scalar type, or a named tuple of those."""
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if hint in _SCALARS:
        return _SCALARS[hint]
    fields = get_type_hints(hint, include_extras=True).values()
    return types.BaseTuple.from_types([numba_type(field) for field in fields], hint)


@cache
def _lock(folder: Path) -> BaseFileLock:
    """One object a folder, so that a kernel's callee can take the lock that its caller holds."""
    return FileLock(folder / "lock")


@cache
def _cache_folder(module: str) -> Path | None:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir()) / "distbn"
    folder = root / f"{module}-{_fingerprint(module)[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _fingerprint(module: str) -> str:
    """Covers the module and all of distbn that it imports, directly or not."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():  # a package, or a name within a module
        return ""
    source = path.read_text(encoding="utf-8")
    parts = [numba.__version__, str(path), source]
    for origin, names in _IMPORT.findall(source):
        submodules = (f"{origin}.{name}" for name in re.findall(r"\w+", names))
        parts += [_fingerprint(origin) or "".join(map(_fingerprint, submodules))]
    return hashlib.sha256("".join(parts).encode()).hexdigest()


@cache
def _announce_compiling(cached: bool) -> None:
    if cached:
        _log.warning("Compiling the search kernels. A method's first run can take a minute.")
    else:
        _log.warning("Compiling the search kernels. Set NUMBA_CACHE_DIR to a folder to keep them.")
