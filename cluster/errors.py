"""What callers catch, in place of Ray's own exceptions."""


class ClusterError(RuntimeError):
    """Ray could not be reached, had no room for the work, or kept losing workers."""


class FolderBusy(OSError):
    """Another process is writing the folder."""


def cause_of(error: OSError) -> str:
    """For the middle of a message. A store's errors have no `strerror`."""
    return (error.strerror or str(error)).strip().rstrip(".")
