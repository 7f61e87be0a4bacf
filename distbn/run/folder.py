"""A run's folder: which ones a run may have, and what a user is told when writing fails."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cluster.errors import FolderBusy, cause_of
from cluster.folder import DiskFolder, Location, is_uri, title_of
from cluster.opening import job_address
from cluster.storage import open_folder
from distbn.errors import InputError
from distbn.record import FILE_NAME as RECORD

REPORT, CHECKPOINTS = "report.html", "checkpoints"
RUN_FILES = (
    *("network.json", "arcs.csv", "history.parquet", RECORD, REPORT),
    *("strengths.csv", "relations.csv", "graphs.json.gz", "posterior.json.gz"),
    *("front.csv", "front"),
)


class RunFolder:
    def __init__(
        self, location: Location, resume: bool = False, files: Sequence[str] = RUN_FILES
    ) -> None:
        """Refuse a folder that the run cannot have: one with any of `files`. Create nothing."""
        if not isinstance(location, str | os.PathLike) or location == "":
            raise InputError(f"--out must be a folder's path or URI, not {location!r}.")
        refuse_vanishing(location)
        self.title, self._resume, self._files = title_of(location), resume, files
        with self._refusing():
            self._store = open_folder(location)
            self._require_available()
            if isinstance(self._store, DiskFolder):
                path = self._store.path
                nearest = next(each for each in (path, *path.parents) if each.exists())
                tempfile.TemporaryFile(dir=nearest).close()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Create the folder and be its only writer."""
        with ExitStack() as stack:
            with self._refusing():
                stack.enter_context(self._store.locked())
                self._require_available()  # again: another run may have come and gone
            yield

    def checkpoints(self) -> list[str]:
        """The names of their files, the oldest first."""
        names = self._store.names(CHECKPOINTS)
        numbered = [name for name in names if name.removesuffix(".zip").isdecimal()]
        return [f"{CHECKPOINTS}/{name}" for name in numbered]

    def read(self, name: str) -> bytes:
        return self._store.read(name)

    def write(self, name: str, content: bytes) -> None:
        with self._explaining(name):
            self._store.write(name, content)

    def delete(self, name: str) -> None:
        with self._explaining(name):
            self._store.delete(name)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield a local folder whose files then move here. Its subfolders replace ours."""
        with tempfile.TemporaryDirectory(prefix="distbn-") as scratch:
            yield Path(scratch)
            paths = sorted(Path(scratch).rglob("*"))
            names = {path.relative_to(scratch).as_posix(): path for path in paths}
            for name, path in names.items():
                if path.is_file():
                    self.write(name, path.read_bytes())
            for name in (name for name, path in names.items() if path.is_dir()):
                for stale in {f"{name}/{each}" for each in self._store.names(name)} - set(names):
                    self.delete(stale)

    def _require_available(self) -> None:
        names, resumable = self._store.names(), bool(self.checkpoints())
        if "campaign.json" in names:
            raise InputError(f"{self.title} holds a campaign. Choose another folder.")
        if resumable and not self._resume:
            raise InputError(
                f"{self.title} already holds a run. Choose another folder, or continue that run "
                "with --resume."
            )
        if not resumable and (held := [name for name in self._files if name in names]):
            lack = ", with no checkpoint to continue from" if self._resume else ""
            raise InputError(
                f"{self.title} already holds a run ({held[0]}){lack}. Choose another folder."
            )

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except FolderBusy as error:
            raise InputError(f"{error} Wait for it to end, or choose another folder.") from None
        except OSError as error:
            raise InputError(f"Cannot save a run in {self.title}: {cause_of(error)}.") from None

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        try:
            yield
        except FolderBusy:
            raise
        except OSError as error:
            raise OSError(
                f"Cannot write {name} in {self.title}: {cause_of(error)}. What was saved before is "
                "intact. Fix the cause, then run the same command with --resume."
            ) from error


def refuse_vanishing(location: Location) -> None:
    if job_address() and not is_uri(location) and not Path(location).expanduser().is_absolute():
        raise InputError(
            f"In a Ray job, the relative folder {location} would vanish with the job's working "
            "folder. Give --out an absolute path on the head node, or a URI such as s3://bucket/run."
        )
