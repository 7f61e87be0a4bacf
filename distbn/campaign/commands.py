"""An external program as a learner. It gets a CSV file and gives arcs; no shell is involved."""

import csv
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from distbn.campaign.learner import OFFERED, Learner, Options, Outcome, as_frame, refuse_beyond
from distbn.campaign.sources import Split, file_hash
from distbn.campaign.trace import reported_trace
from distbn.errors import InputError, unknown
from distbn.graph.dag import Arc

FILES = {"data": "data.csv", "arcs": "arcs.csv", "seconds": "seconds.txt"}
FILES |= {"evaluations": "evaluations.txt", "trace": "trace.csv"}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SCRIPT = re.compile(r"[\w./-]+\.(py|[Rr]|jl|sh|jar)")


class Command(Learner):
    """It runs in the spec's folder. The files that its arguments name are part of its key."""

    def __init__(self, method: Any, folder: Path) -> None:
        if not (isinstance(method, list) and method and all(type(each) is str for each in method)):
            raise InputError(
                'A command is a list of arguments, such as ["Rscript", "learn.R", "{data}"].'
            )
        super().__init__(method, folder)
        self._placeholders = {name for each in method for name in _PLACEHOLDER.findall(each)}

    def takes(self) -> Collection[str]:
        return [*(name for name in OFFERED if name in self._placeholders), "set"]

    def content(self) -> object:
        named = [self._folder / each for each in self._words(self.options.get("set", {}))]
        # Unlike Path.is_file, this takes an argument that is too long for a name.
        return self.method, self.options, list(map(file_hash, filter(os.path.isfile, named)))

    def check(self, split: Split) -> None:
        refuse_beyond(["blanks"], split)
        program = self.method[0]
        if not shutil.which(self._folder / program if "/" in program else program):
            raise InputError(f"There is no program {program!r} that can be run.")
        for name in self.options.get("set", {}):
            if name not in self._placeholders:
                raise InputError(f"No argument holds {{{name}}}, so `set` would have no effect.")
        for name in self._placeholders & {*OFFERED, "target"} - set(self._values(split, 0)):
            raise InputError(f"An argument holds {{{name}}}, but the spec gives no {name}.")
        for word in self._words(dict.fromkeys(FILES, "") | self._values(split, 0)):
            if _PLACEHOLDER.fullmatch(word):
                raise unknown("placeholder", word[1:-1], [*FILES, *self._values(split, 0)])
            if _SCRIPT.fullmatch(word) and not (self._folder / word).exists() and word != program:
                raise InputError(f"{self._folder / word} does not exist.")

    def load(self) -> None:
        """Nothing to load. A program's start-up is timed, unless it reports its own {seconds}."""

    def learn(self, split: Split, seed: int) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            files = {name: Path(scratch, file) for name, file in FILES.items()}
            as_frame(split.train).to_csv(files["data"], index=False)
            arguments = self._filled(files | (values := self._values(split, seed)))
            printed = Path(scratch, "stdout")
            figures = self._run(arguments, files["data"], printed)
            named = self._placeholders - values.keys()  # a key of `set` may have a file's name
            figures |= _reported({name: files[name] for name in files.keys() & named})
            text = _written(files["arcs"] if "arcs" in self._placeholders else printed)
        return Outcome(_parse_arcs(text, split.train.names), figures)

    def _filled(self, values: Options) -> list[str]:
        return [
            _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), each)
            for each in self.method
        ]

    def _words(self, values: Options) -> list[str]:
        """The arguments, with `--option=value` as its value."""
        return [re.sub(r"^-[\w-]+=", "", each) for each in self._filled(values)]

    def _values(self, split: Split, seed: int) -> dict[str, Any]:
        given = {"seed": seed, "target": split.target} | self.options | self.options.get("set", {})
        return {name: value for name, value in given.items() if value is not None and name != "set"}

    def _run(self, arguments: list[str], data: Path, printed: Path) -> dict[str, Any]:
        """Output goes to files: a child process left running would hold a pipe open."""
        folder = self._folder if self._folder.is_dir() else data.parent  # as on another machine
        with data.open("rb") as stdin, printed.open("wb") as out, tempfile.TemporaryFile() as err:
            start, cpu_start = time.perf_counter(), _cpu_of_children()
            status = subprocess.call(arguments, stdin=stdin, stdout=out, stderr=err, cwd=folder)
            seconds = time.perf_counter() - start
            if status:
                err.seek(max(err.seek(0, os.SEEK_END) - 500, 0))
                stderr_tail = " ".join(err.read().decode(errors="replace").split())
                raise RuntimeError(
                    f"{arguments[0]} ended with status {status}. {stderr_tail}".strip()
                )
        return {"seconds": seconds, "cpu_seconds": _cpu_of_children() - cpu_start}


def _cpu_of_children() -> float:
    import resource  # Windows lacks it, and can still check a spec

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _reported(files: Mapping[str, Path]) -> dict[str, Any]:
    """The figures that a program wrote into the files that its arguments name."""
    figures: dict[str, Any] = {}
    if "seconds" in files:
        figures |= {"seconds": float(_written(files["seconds"])), "cpu_seconds": None}
    if "evaluations" in files:  # R writes 1e+05
        figures["evaluations"] = np.int64(float(_written(files["evaluations"]))).item()
    if "trace" in files:
        lines = _written(files["trace"]).splitlines()
        figures |= reported_trace(csv.DictReader(lines, skipinitialspace=True))
    return figures


def _written(path: Path) -> str:
    if not path.exists():
        raise InputError(f"It wrote nothing to {{{path.stem}}}.")
    return path.read_text(encoding="utf-8-sig")


def _parse_arcs(text: str, names: Collection[str]) -> list[Arc]:
    lines = csv.reader(text.splitlines(keepends=True), skipinitialspace=True)
    rows = [row for row in lines if "".join(row).strip()]
    if rows[:1] == [["from", "to"]] and not {"from", "to"} <= set(names):
        del rows[0]
    for row in rows:
        if len(row) != 2:
            raise InputError(
                f"Each line of its arcs must be PARENT,CHILD, not {','.join(row)!r:.80}."
            )
    return [(parent, child) for parent, child in rows]
