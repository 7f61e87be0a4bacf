"""The file of a checkpoint, which docs/cluster.md describes: a zip archive, checksums and all."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from distbn.errors import InputError
from distbn.run.identity import Identity

FORMAT, VERSION = "distbn checkpoint", 1
HEADER = "checkpoint.json"

# What zipfile, json and pydantic raise between them, when any byte may be wrong.
_SYMPTOMS = (
    BadZipFile,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zlib.error,
)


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
    except _SYMPTOMS as error:
        raise Damaged from error
    raise InputError(
        f"The checkpoint has format version {header['version']}, and this release reads up to "
        f"{VERSION}. Upgrade distbn."
    )
