"""Open a path or a URI. pyarrow's file systems are imported only for a URI."""

from pathlib import Path

from cluster.folder import DiskFolder, Folder, Location, is_uri


def open_folder(location: Location) -> Folder:
    """Creates nothing."""
    if not is_uri(location):
        return DiskFolder(Path(location).expanduser())
    from cluster.remote import open_remote_folder

    return open_remote_folder(str(location))


def fetch(uri: str) -> bytes:
    """The content of the file at a URI."""
    from cluster.remote import read_remote_file

    return read_remote_file(uri)
