"""Code from outside distbn, in a form that any process can load."""

import hashlib
import inspect
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from distbn.errors import InputError


@dataclass(frozen=True)
class Plugin:
    """A class or function in a module. A file's text travels with it, so workers need no copy."""

    module: str
    attribute: str
    folders: tuple[Path, ...] = ()
    """Where its own imports may be."""
    file: Path | None = None
    source: bytes | None = None
    loaded: type | None = None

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
        path = Path(getattr(sys.modules.get(module), "__file__", None) or "").absolute()
        if module == "__main__" or "<locals>" in attribute or not path.is_file():
            return cls("__main__", attribute, loaded=loaded)
        if depth := module.count(".") + (path.name == "__init__.py"):  # in a package
            return cls(module, attribute, tuple(path.parents[depth : depth + 1]), loaded=loaded)
        return cls(module, attribute, (path.parent,), path, path.read_bytes(), loaded)

    @property
    def name(self) -> str:
        """For results and messages, without the file's folder."""
        if self.loaded:
            return self.loaded.__name__
        return f"{self.file.name if self.file else self.module}:{self.attribute}"

    @property
    def digest(self) -> str:
        """Changes with the file's text or, failing that, with the class's."""
        text = self.source or self.module.encode()
        if self.loaded and not self.source:
            with suppress(OSError, TypeError):  # a class typed at a prompt has no text
                text = inspect.getsource(self.loaded).encode()
        return hashlib.sha256(text + self.attribute.encode()).hexdigest()[:16]

    def load(self) -> Any:
        if self.loaded:
            return self.loaded
        # Last on the path, where a user's `cluster.py` cannot hide ours.
        sys.path += [each for each in dict.fromkeys(map(str, self.folders)) if each not in sys.path]
        try:
            with redirect_stdout(sys.stderr):
                return attrgetter(self.attribute)(_module(self.module, self.file, self.source))
        except (Exception, SystemExit) as error:
            raise InputError(f"Cannot load {self.name}: {type(error).__name__}: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        """Ray sends a class of a script or notebook whole, but any other only by its name."""
        return vars(self if self.module == "__main__" else replace(self, loaded=None))


@cache
def _module(name: str, file: Path | None, source: bytes | None) -> ModuleType:
    if file is None or source is None:
        return import_module(name)
    module = ModuleType(f"distbn_plugin_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    exec(compile(source, file, "exec"), vars(module))
    return module
