"""`@kernel`: compile a function with Numba, once, for the types in its annotations.

The kernels of a module are compiled together and kept in one file. Its name covers the module's
source and all that it imports, so a change to a callee in another file is noticed. A lock lets only
one of the processes that start together compile.
"""

import hashlib
import inspect
import logging
import os
import pickle
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import numpy as np
from numba import types
from numpy.typing import NDArray
from platformdirs import user_cache_dir

from distbn.compiler import Loaded, MachineCode, assemble, compiler_lock, load, target, translate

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
_SOURCE_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"\n(?:from|import) (distbn[\w.]*)(?: import (\([^)]*\)|.*))?")
_preloaded: list["Kernel"] = []
_log = logging.getLogger("distbn")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It allocates nothing, so it counts no references."""
    return cast(Function, Kernel(function, preload=True))


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that may create arrays."""
    return cast(Function, Kernel(function, preload=True, allocates=True))


def subkernel(function: Function) -> Function:
    """A `kernel` that other kernels call, and that is compiled into them.

    If Python calls it too, as tests do, that call waits for it to be compiled or loaded.
    """
    return cast(Function, Kernel(function))


def inline_kernel(function: Function) -> Function:
    """A `subkernel` so small and hot that a call would cost more than its body."""
    return cast(Function, Kernel(function, inline=True))


def load_kernels() -> None:
    """Load the kernels of every imported module now, so that no clock counts that later."""
    for each in _preloaded:
        each.load()


class Kernel:
    def __init__(
        self, function: Any, preload: bool = False, allocates: bool = False, inline: bool = False
    ) -> None:
        update_wrapper(self, function)
        self.function, self._allocates, self._inline = function, allocates, inline
        self._loaded: Loaded | None = None
        if preload:
            _preloaded.append(self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self._loaded or self.load()).call(*arguments, **keywords)

    def __reduce__(self) -> str:
        """Pickled by name, as a function is."""
        return self.function.__qualname__

    def load(self) -> Loaded:
        with compiler_lock:
            if self._loaded is None:
                group = self._group()
                signatures = {each.function: each.signature for each in group}
                for each, loaded in zip(group, load(_machine_code(group), signatures), strict=True):
                    each._loaded = each._loaded or loaded  # a backend may hold the old address
        return cast(Loaded, self._loaded)

    def _group(self) -> list["Kernel"]:
        """The kernels that share its file of machine code."""
        module = self.function.__module__
        peers = [each for each in _preloaded if each.function.__module__ == module]
        return peers if self in peers else [self]

    @cached_property
    def signature(self) -> Any:
        hints = get_type_hints(self.function, include_extras=True)
        return numba_type(hints.pop("return"))(*map(numba_type, hints.values()))

    @cached_property
    def translation(self) -> Any:
        return translate(self.function, self.signature, self._allocates, self._inline)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it compiles a caller."""
        return types.Dispatcher(self.translation)


@cache
def numba_type(hint: Any) -> Any:
    """For one of the annotations above, a scalar type, or a named tuple of those."""
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if hint in _SCALARS:
        return _SCALARS[hint]
    fields = get_type_hints(hint, include_extras=True).values()
    return types.BaseTuple.from_types([numba_type(field) for field in fields], hint)


def _machine_code(group: Sequence[Kernel]) -> MachineCode:
    path = _cache_file(group)
    if code := _read(path):
        return code
    if not _can_write(path.parent):
        return _compile(group, cached=False)
    from filelock import FileLock  # slow to import

    with FileLock(path.with_suffix(".lock")):
        if not (code := _read(path)):
            _write(path, code := _compile(group, cached=True))
    return code


def _compile(group: Sequence[Kernel], cached: bool) -> MachineCode:
    _announce_compiling(cached)
    return assemble([each.translation for each in group])


def _cache_file(group: Sequence[Kernel]) -> Path:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir()) / "distbn"
    first, names = group[0].function, [each.function.__name__ for each in group]
    digest = _digest(target(), _fingerprint(Path(inspect.getfile(first))), *names)
    return root / f"{first.__module__}-{digest[:16]}.kernels"


def _can_write(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


def _read(path: Path) -> MachineCode | None:
    """None if the file is missing or damaged: to run damaged code would crash the process."""
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return pickle.loads(content) if checksum == _checksum(content) else None


def _write(path: Path, code: MachineCode) -> None:
    content = pickle.dumps(code)
    with suppress(OSError):  # a full disk only means that the next run compiles too
        path.write_bytes(_checksum(content) + b"\n" + content)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _digest(*parts: str) -> str:
    return _checksum("\n".join(parts).encode()).decode()


@cache
def _fingerprint(path: Path) -> str:
    """Covers the file and all of distbn that it imports, directly or not."""
    parts = [source := "\n" + path.read_text(encoding="utf-8")]
    for origin, names in _IMPORT.findall(source):
        submodules = (f"{origin}.{name}" for name in re.findall(r"\w+", names))
        parts += [_imported(origin) or "".join(map(_imported, submodules))]
    return _digest(*parts)


@cache
def _imported(module: str) -> str:
    """Its fingerprint. A package has none, nor has a name within a module."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return _fingerprint(path) if path.is_file() else ""


@cache
def _announce_compiling(cached: bool) -> None:
    if cached:
        _log.warning("Compiling the search kernels. A method's first run can take a minute.")
    else:
        _log.warning("Compiling the search kernels. Set NUMBA_CACHE_DIR to a folder to keep them.")
