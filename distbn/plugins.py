"""Code from outside distbn, in a form that any process can load."""

import hashlib
import inspect
import pickle
import sys
from abc import ABC
from collections.abc import Collection
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from numbers import Number
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from distbn.errors import InputError, unknown


@dataclass(frozen=True)
class Plugin:
    """A class or function. A file's text or a whole class travels with it to the workers."""

    module: str
    attribute: str
    folders: tuple[Path, ...] = ()
    """Where its own imports may be."""
    file: Path | None = None
    source: bytes | None = None
    loaded: type | None = None
    pickled: bytes | None = None
    """In place of `loaded`, in a worker."""

    @classmethod
    def named(cls, reference: str, folder: Path) -> Self:
        """From `FILE.py:NAME` or `MODULE:NAME`. A relative path starts in `folder`."""
        module, _, attribute = reference.rpartition(":")
        if not module or not attribute:
            raise InputError(f"Give your code as FILE.py:NAME or MODULE:NAME, not {reference!r}.")
        folder = folder.absolute()
        file = folder / Path(f"{module.removesuffix('.py')}.py").expanduser()
        if file.is_file():
            return cls(module, attribute, (folder, file.parent), file, file.read_bytes())
        if module.endswith(".py"):
            raise InputError(f"{file} does not exist.")
        return cls(module, attribute, (folder,))

    @classmethod
    def of_class(cls, loaded: type) -> Self:
        module, attribute = loaded.__module__, loaded.__qualname__
        path = Path(getattr(sys.modules.get(module), "__file__", None) or "notebook").absolute()
        depth = module.count(".") + (path.name == "__init__.py")
        return cls(module, attribute, tuple(path.parents[depth : depth + 1]), loaded=loaded)

    @property
    def name(self) -> str:
        """For results and messages, without the file's folder."""
        if self.loaded:
            return self.loaded.__name__
        return f"{self.file.name if self.file else self.module}:{self.attribute}"

    @property
    def digest(self) -> str:
        """Changes with its code, and with a number or text that was assigned to its class."""
        code = self.source or repr(list(map(_describe, _own_classes(self.load())))).encode()
        return hashlib.sha256(code + self.attribute.encode()).hexdigest()[:16]

    def load(self) -> Any:
        if self.loaded:
            return self.loaded
        # Last on the path, where a user's `cluster.py` cannot hide ours.
        sys.path += [each for each in dict.fromkeys(map(str, self.folders)) if each not in sys.path]
        try:
            with redirect_stdout(sys.stderr):
                if self.pickled:
                    return _unpickle(self.pickled)
                return attrgetter(self.attribute)(_module(self.module, self.file, self.source))
        except (Exception, SystemExit) as error:
            raise InputError(f"Cannot load {self.name}: {type(error).__name__}: {error}") from None

    def load_subclass(self, base: Any) -> Any:
        """Load it, and check that it is a whole `Algorithm` or `Score`."""
        found = self.load()
        if base not in getattr(found, "__mro__", ()):
            raise InputError(f"{self.name} must be a subclass of distbn.extend.{base.__name__}.")
        if missing := sorted(found.__abstractmethods__):
            raise InputError(f"{self.name} must define the method {missing[0]}.")
        if found.__init__ is not base.__init__:
            raise InputError(f"{self.name} must set up its state in `start`, not in `__init__`.")
        return found

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | (
            {"loaded": None, "pickled": _pickle(self.loaded)} if self.loaded else {}
        )


def find_plugin(
    kind: str, given: object, folder: Path, built_in: Collection[str]
) -> tuple[str, Plugin]:
    """An algorithm or score and its name, from a class, a reference or an entry point's name."""
    from importlib.metadata import entry_points  # slow to import

    if isinstance(given, type):
        return given.__name__, Plugin.of_class(given)
    if not isinstance(given, str):
        raise InputError(
            f"Give the {kind} as a name, as FILE.py:NAME or as a class, not {given!r}."
        )
    if ":" in given or given.endswith(".py"):
        plugin = Plugin.named(given.strip(), folder)
        return plugin.name, plugin
    installed = {each.name.lower(): each for each in entry_points(group=f"distbn.{kind}s")}
    if (name := given.strip().lower()) not in installed:
        raise unknown(kind, given, [*built_in, *installed])
    return name, Plugin(installed[name].module, installed[name].attr)


def _own_classes(loaded: type) -> list[type]:
    """The class, and its bases from outside distbn."""
    return [
        each
        for each in loaded.__mro__
        if each not in (ABC, object) and not each.__module__.startswith("distbn.")
    ]


def _describe(own: type) -> tuple[str, dict[str, Any]]:
    """Of a script only the class counts, so that the call may be edited, as for `resume`."""
    text, in_script = "", own.__module__ == "__main__"
    with suppress(KeyError, OSError, TypeError):  # a class typed at a prompt has no text
        text = inspect.getsource(own if in_script else sys.modules[own.__module__])
    values = {name: value for name, value in vars(own).items() if not name.startswith("__")}
    return text, {name: value for name, value in values.items() if isinstance(value, Number | str)}


def _pickle(loaded: type) -> bytes:
    """By value: a worker that imported the class would miss what was changed since its import."""
    from cluster.pickling import pickle_by_value  # it imports Ray, which is slow

    try:
        return pickle_by_value(loaded, {each.__module__ for each in _own_classes(loaded)})
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"Cannot send {loaded.__name__} to the workers: {error}. Give it as FILE.py:NAME."
        ) from None


_unpickle = lru_cache(maxsize=2)(pickle.loads)


@cache
def _module(name: str, file: Path | None, source: bytes | None) -> ModuleType:
    if file is None or source is None:
        return import_module(name)
    module = ModuleType(f"distbn_plugin_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    exec(compile(source, file, "exec"), vars(module))
    return module
