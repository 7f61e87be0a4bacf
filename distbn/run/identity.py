"""What a resumed run must share with the saved one, and the options that it takes from that."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, Field

from distbn.data.read import Reading
from distbn.declaration import Option, flag
from distbn.errors import InputError, listing
from distbn.registry import ALGORITHMS, CLASSIFIERS, REFINE, SCORES
from distbn.version import release

ALWAYS_FREE = ("workers", "address", "reading")
"""Reading options matter only through the table, so a CSV file may come back as Parquet."""
TUNING = ("set", "islands", "topology", "migrate_every", "migrants", "lag")
"""Their defaults may change with a release, which takes only networks from the checkpoint."""


class Identity(BaseModel):
    release: str
    command: str
    rows: int
    columns: dict[str, str]  # a hash of each column's states and values
    settings: dict[str, Any]
    file: str | None = None  # the data file's name
    design: str = ""  # a hash of the counts, weights and interventions
    reinterpreted: list[str] = Field([], exclude=True)  # as in `Reading`

    @classmethod
    def of(cls, command: str, reading: Reading, settings: Mapping[str, Any], file: str) -> Self:
        table, columns = reading.table.in_natural_order(), {}
        for variable, codes in zip(table.variables, table.codes, strict=True):
            digest = hashlib.sha256(json.dumps(variable.states).encode())
            digest.update(codes.data)
            if variable.gaussian:
                digest.update(table.numbers[variable.name].tobytes())
            columns[variable.name] = digest.hexdigest()[:16]
        kept = {**settings, "reading": reading.options, "address": None}
        return cls(
            release=release(),
            command=command,
            rows=table.rows,
            columns=columns,
            settings=json.loads(json.dumps(kept)),
            file=file,
            design=table.design_digest.hex(),
            reinterpreted=list(reading.reinterpreted),
        )

    @property
    def from_other_release(self) -> bool:
        return self.release != release()

    def options(
        self, declared: Mapping[str, Option], file: str, without: Collection[str]
    ) -> dict[str, Any]:
        """Those of `declared` that a resumed run keeps, unless it is given others."""
        same_file = self.file in (None, file)  # another may be written in another way
        values = self.settings | (self.settings["reading"] if same_file else {})
        skipped = {"set", *without, *ALWAYS_FREE, *(TUNING if self.from_other_release else ())}
        return {
            name: value
            for name, value in values.items()
            if name in declared and name not in skipped and _reusable(name, value, declared[name])
        }

    def algorithm_settings(self, without: Collection[str]) -> dict[str, dict[str, Any]]:
        saved = {} if self.from_other_release else self.settings["set"]
        return {
            algorithm: {name: value for name, value in values.items() if name not in without}
            for algorithm, values in saved.items()
        }

    def require_same(self, saved: "Identity", may_change: Collection[str], folder: str) -> None:
        if saved.command != self.command:
            differences = [f"it was made by `distbn {saved.command}`"]
        else:
            free = {*ALWAYS_FREE, *may_change, *(TUNING if saved.from_other_release else ())}
            differences = [*self._other_data(saved), *self._other_settings(saved, free)]
        if differences:
            raise InputError(
                f"Cannot resume the run in {folder}: {'; '.join(differences[:8])}. "
                "Give the same data and settings as before, or choose another folder."
            )

    def _other_data(self, saved: "Identity") -> Iterator[str]:
        if saved.release.startswith("0.1.") and saved.rows == self.rows:  # only its graphs are used
            same = {
                name: self.columns[name] for name in self.reinterpreted if name in saved.columns
            }
            saved = saved.model_copy(update={"columns": saved.columns | same})
        if (saved.columns, saved.design) == (self.columns, self.design):
            return
        if lost := [repr(name) for name in saved.columns if name not in self.columns]:
            yield f"the data lacks {listing(lost)}"
        if new := [repr(name) for name in self.columns if name not in saved.columns]:
            yield f"the data did not have {listing(new)}"
        changed = [
            name for name, was in saved.columns.items() if self.columns.get(name, was) != was
        ]
        if saved.rows != self.rows:
            yield f"the data had {saved.rows:,} rows, and now has {self.rows:,}"
        elif changed:
            yield f"the data has other values in {listing(map(repr, changed))}"
        elif saved.design != self.design:
            yield "the rows have other counts, weights or interventions"
        for name, was, now in _changes(saved.settings["reading"], self.settings["reading"]):
            yield (
                _codebook_change(was, now) if name == "codebook" else _worded(flag(name), was, now)
            )

    def _other_settings(self, saved: "Identity", free: Collection[str]) -> Iterator[str]:
        if saved.settings.get("score") != self.settings.get("score"):
            free = {*free, "penalty"}  # its default goes with the score
        for name, was, now in _changes(saved.settings, self.settings, free):
            if name == "set":
                for algorithm, before, after in _changes(was, now):
                    for setting, *values in _changes(before, after, free):
                        yield _worded(f"--set {algorithm}.{setting}", *values)
            elif name == "knowledge":
                parts = [part for part in was | now if was.get(part) != now.get(part)]
                yield f"--knowledge differs in {listing(parts)}"
            elif name == "plugins":
                yield from (f"the code of {each} has changed" for each, *_ in _changes(was, now))
            else:
                yield _worded(flag(name), was, now)


def _reusable(name: str, value: Any, declared: Option) -> bool:
    """A plug-in is not: opening a stored file must never run code that the file names."""
    if name == "algorithm":
        built_in = {*ALGORITHMS, *CLASSIFIERS}
        return all(each.removesuffix(REFINE) in built_in for each in value.split(","))
    choices = SCORES if name == "score" else declared.choices
    return not choices or value in choices


def _changes(
    saved: Mapping[str, Any], current: Mapping[str, Any], free: Collection[str] = ()
) -> Iterator[tuple[str, Any, Any]]:
    """Ignores a name that only one side has: a release or an algorithm added or removed it."""
    for name, was in saved.items():
        if name not in free and current.get(name, was) != was:
            yield name, was, current[name]


def _codebook_change(was: Mapping[str, Any] | None, now: Mapping[str, Any] | None) -> str:
    before, after = ((book or {}).get("columns", {}) for book in (was, now))
    columns = [repr(name) for name in before | after if before.get(name) != after.get(name)]
    return f"--codebook differs in {listing(columns) or 'its computed edges'}"


def _worded(option: str, was: object, now: object) -> str:
    was, now = ("unset" if value in (None, []) else value for value in (was, now))
    return f"{option} was {was}, and is now {now}"
