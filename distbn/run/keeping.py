"""Keeping a run's work: its folder, its checkpoints, and its result when it is interrupted."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from cluster import interruption
from cluster.folder import Location
from distbn.data.read import Reading
from distbn.errors import InputError
from distbn.run.checkpoint import Checkpoint, Damaged, format_checkpoint, parse_checkpoint
from distbn.run.folder import CHECKPOINTS, RunFolder
from distbn.run.identity import Identity
from distbn.run.result import Result, publish

_log = logging.getLogger("distbn")


class Keeper:
    """With no `out` it keeps nothing, and the same code runs."""

    def __init__(self, out: Location | None = None, resume: bool = False) -> None:
        if resume and out is None:
            raise InputError("To resume a run, give its folder as `out`.")
        self.folder = None if out is None else RunFolder(out, resume)
        self._resume = resume
        self._number = 0
        self._latest: str | None = None  # the newest checkpoint that is known to be good
        self._delivered = False

    @contextmanager
    def running(
        self,
        command: str,
        reading: Reading,
        settings: Mapping[str, Any],
        may_change: Collection[str],
    ) -> Iterator[None]:
        """Hold the folder. If the run was interrupted, `KeyboardInterrupt` follows the block."""
        if self.folder is None:
            yield
            return
        self._identity, self._may_change = Identity.of(command, reading, settings), may_change
        with interruption.handling_signals(), self.folder.claimed():
            names = self.folder.checkpoints()
            self._number = max((int(PurePosixPath(name).stem) for name in names), default=0)
            if self._resume and not names:
                _log.info("%s holds no checkpoint, so the run starts afresh.", self.folder.title)
            yield
            if interruption.requested():
                saved = "The best result so far and a checkpoint are" if self._delivered else None
                where = f"{saved or 'What was finished is'} in {self.folder.title}"
                _log.warning("%s. --resume continues from there.", where)
                raise KeyboardInterrupt

    def checkpoints(self) -> Iterator[Checkpoint]:
        """Those that are whole, the newest first. One of other data or settings is refused."""
        if self.folder is None:
            return
        names = self.folder.checkpoints()
        for name in reversed(names):
            try:
                checkpoint = parse_checkpoint(self.folder.read(name))
            except Damaged:
                _log.warning("%s is damaged, so its work will be done again.", name)
                continue
            self._identity.require_same(checkpoint.identity, self._may_change, self.folder.title)
            self._latest = self._latest or name
            yield checkpoint
        if names and not self._latest:
            raise InputError(
                f"Every checkpoint in {self.folder.title} is damaged. Choose another folder."
            )

    def is_foreign(self, checkpoint: Checkpoint) -> bool:
        """Whether another release wrote it."""
        return checkpoint.identity.release != self._identity.release

    def add(self, progress: Mapping[str, Any], attachments: Mapping[str, bytes] = {}) -> None:
        """Write a checkpoint beside the earlier ones."""
        if self.folder is not None:
            name = f"{CHECKPOINTS}/{self._number + 1:08}.zip"
            checkpoint = Checkpoint(self._identity, progress, attachments)
            self.folder.write(name, format_checkpoint(checkpoint))
            self._number, self._latest = self._number + 1, name

    def supersede(self, progress: Mapping[str, Any], attachments: Mapping[str, bytes]) -> None:
        """Write a checkpoint, and keep only the last good one to fall back on."""
        previous = self._latest
        self.add(progress, attachments)
        if self.folder is not None:
            for name in set(self.folder.checkpoints()) - {previous, self._latest}:
                self.folder.delete(name)

    def deliver(self, result: Result) -> None:
        if self.folder is not None:
            interruption.defer_signals()
            publish(result, self.folder)
            self._delivered = True
