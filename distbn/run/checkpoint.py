"""A run's checkpoints: the file, which docs/cluster.md describes, and the store that keeps them."""

import io
import json
import logging
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from cluster import interruption
from cluster.folder import Location
from distbn.errors import InputError
from distbn.run.folder import CHECKPOINTS, RUN_FILES, RunFolder
from distbn.run.identity import Identity
from distbn.run.result import Result, publish

FORMAT, VERSION = "distbn checkpoint", 1
HEADER = "checkpoint.json"

# What zipfile, json and pydantic can raise when any byte may be wrong.
_DAMAGE_ERRORS = (
    BadZipFile,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zlib.error,
)

_log = logging.getLogger("distbn")


class Damaged(Exception):
    pass


@dataclass(frozen=True)
class Checkpoint:
    identity: Identity
    progress: Mapping[str, Any]  # JSON, which every later release can read
    attachments: Mapping[str, bytes] = field(default_factory=dict)


def format_checkpoint(checkpoint: Checkpoint) -> bytes:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "run": checkpoint.identity.model_dump(),
        "progress": checkpoint.progress,
        "attachments": list(checkpoint.attachments),
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(HEADER, json.dumps(header), ZIP_DEFLATED, compresslevel=1)
        for name, attachment in checkpoint.attachments.items():
            archive.writestr(name, attachment)
    return content.getvalue()


def parse_checkpoint(content: bytes) -> Checkpoint:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            files = {info.filename: archive.read(info) for info in archive.infolist()}
        header = json.loads(files.pop(HEADER))
        if header["format"] == FORMAT and header["version"] <= VERSION:
            if missing := set(header["attachments"]) - set(files):
                raise KeyError(missing)
            return Checkpoint(Identity.model_validate(header["run"]), header["progress"], files)
    except _DAMAGE_ERRORS as error:
        raise Damaged from error
    raise InputError(
        f"The checkpoint has format version {header['version']}, and this release reads up to "
        f"{VERSION}. Upgrade distbn."
    )


class CheckpointStore:
    """With no `out` it stores nothing, so that a run needs no second code path."""

    def __init__(
        self, out: Location | None = None, resume: bool = False, files: Sequence[str] = RUN_FILES
    ) -> None:
        if resume and out is None:
            raise InputError("To resume a run, give its folder as `out`.")
        self.folder = None if out is None else RunFolder(out, resume, files)
        self._resume, self._number = resume, 0
        self._latest: str | None = None  # the newest checkpoint that is known to be good
        self._damaged: set[str] = set()  # so that each is reported once

    def saved_identity(self) -> Identity | None:
        """That of the newest whole checkpoint. It takes no lock, so a file may vanish."""
        if self.folder is not None:
            for name in reversed(self.folder.checkpoints()):
                with suppress(Damaged, FileNotFoundError):
                    return parse_checkpoint(self.folder.read(name)).identity
        return None

    @contextmanager
    def running(self, identity: Identity, may_change: Collection[str] = ()) -> Iterator[None]:
        """Lock the folder. If the run was interrupted, `KeyboardInterrupt` follows the block."""
        self.identity, self._may_change = identity, may_change
        if self.folder is None:
            yield
            return
        with interruption.handling_signals(), self.folder.claimed():
            names, title = self.folder.checkpoints(), self.folder.title
            self._number = max((int(PurePosixPath(name).stem) for name in names), default=0)
            if self._resume and not names:
                _log.info("%s holds no checkpoint, so the run starts afresh.", title)
            yield
            if interruption.requested():
                saved = "The best result so far and a checkpoint are"
                _log.warning("%s in %s. --resume continues from there.", saved, title)
                raise KeyboardInterrupt

    def checkpoints(self) -> Iterator[Checkpoint]:
        """Those that are whole, the newest first. One of other data or settings is refused."""
        if self.folder is None:
            return
        names = self.folder.checkpoints()
        for name in (each for each in reversed(names) if each not in self._damaged):
            try:
                checkpoint = parse_checkpoint(self.folder.read(name))
            except Damaged:
                self._damaged.add(name)
                _log.warning("%s is damaged, so its work will be done again.", name)
                continue
            self.identity.require_same(checkpoint.identity, self._may_change, self.folder.title)
            self._latest = self._latest or name
            yield checkpoint
        if names and not self._latest:
            raise InputError(
                f"Every checkpoint in {self.folder.title} is damaged. Choose another folder."
            )

    def add(self, progress: Mapping[str, Any], attachments: Mapping[str, bytes] = {}) -> None:
        """Write a checkpoint beside the earlier ones."""
        if self.folder is not None:
            name = f"{CHECKPOINTS}/{self._number + 1:08}.zip"
            checkpoint = Checkpoint(self.identity, progress, attachments)
            self.folder.write(name, format_checkpoint(checkpoint))
            self._number, self._latest = self._number + 1, name

    def supersede(self, progress: Mapping[str, Any], attachments: Mapping[str, bytes]) -> None:
        """Write a checkpoint, and keep only the last good one to fall back on."""
        previous = self._latest
        self.add(progress, attachments)
        if self.folder is not None:
            for name in set(self.folder.checkpoints()) - {previous, self._latest}:
                self.folder.delete(name)

    def save_result(self, result: Result) -> None:
        if self.folder is not None:
            interruption.defer_signals()
            publish(result, self.folder)
