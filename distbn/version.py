"""The release of all four packages, which are installed together."""

RELEASE = "0.3.0"


def release() -> str:
    """Pickled by name, so that in a worker it returns the release installed there."""
    return RELEASE
