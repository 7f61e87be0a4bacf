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
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import numpy as np
from numba import types
from numpy.typing import NDArray
from platformdirs import user_cache_dir

from distbn import compiler
from distbn.compiler import Loaded, MachineCode, Source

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


def hot_kernel(function: Function) -> Function:
    """An `inline_kernel` that Python calls too."""
    return cast(Function, Kernel(function, preload=True, inline=True))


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
        # Now, since the files may be edited or upgraded before the first call.
        self.fingerprint = _fingerprint(Path(inspect.getfile(function)))
        if preload:
            _preloaded.append(self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self._loaded or self.load()).call(*arguments, **keywords)

    def __reduce__(self) -> str:
        """Pickled by name, as a function is."""
        return self.function.__qualname__

    def load(self) -> Loaded:
        with compiler.compiler_lock:
            if self._loaded is None and not compiler.KNOWN_PLATFORM:
                self._loaded = _load_with_numba(self)
            elif self._loaded is None:
                group = self._group()
                loaded = compiler.load(_machine_code(group), [each.source for each in group])
                for each, code in zip(group, loaded, strict=True):
                    each._loaded = each._loaded or code  # a backend may hold the old address
        return cast(Loaded, self._loaded)

    def _group(self) -> list["Kernel"]:
        """The kernels that share its file of machine code."""
        module = self.function.__module__
        peers = [each for each in _preloaded if each.function.__module__ == module]
        return peers if self in peers else [self]

    @cached_property
    def source(self) -> Source:
        hints = get_type_hints(self.function, include_extras=True)
        signature = numba_type(hints.pop("return"))(*map(numba_type, hints.values()))
        return Source(self.function, signature, self._allocates, self._inline)

    @cached_property
    def translation(self) -> Any:
        """What the kernels that call it are compiled with."""
        return compiler.translate(self.source) if compiler.KNOWN_PLATFORM else self.load().call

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
    path = _cache_path(group).with_suffix(".kernels")
    if code := _read(path):
        return code
    writable = _can_write(path.parent)
    with _locked(path):
        if not (code := _read(path)):
            _announce_compiling(cached=writable)
            _write(path, code := compiler.assemble([each.translation for each in group]))
    return code


def _load_with_numba(kernel: Kernel) -> Loaded:
    """Numba's cache misses changes to callees, and is not safe for two writers at once."""
    folder = _cache_path([kernel]).with_suffix(".numba")
    writable = _can_write(folder)
    with _locked(folder):
        if not (writable and any(folder.glob("*/*.nbi"))):
            _announce_compiling(cached=writable)
        return compiler.compile_with_numba(kernel.source, folder if writable else None)


def _cache_path(group: Sequence[Kernel]) -> Path:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir()) / "distbn"
    names = [each.function.__name__ for each in group]
    digest = _digest(compiler.target(), group[0].fingerprint, *names)
    return root / f"{group[0].function.__module__.replace('.', '-')}-{digest[:16]}"


def _can_write(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Where no lock can be had, as on some network disks, each process compiles for itself."""
    from filelock import FileLock  # slow to import

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        yield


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
        _log.warning("Compiling the search kernels. A method's first run takes longer.")
    else:
        _log.warning("Compiling the search kernels. Set NUMBA_CACHE_DIR to a folder to keep them.")
