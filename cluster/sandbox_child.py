"""The process at the far end of `sandbox.py`. It is run by its path, never imported."""

import os
import pickle
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any


def leave_a_watchdog(line: Connection, scratch: str) -> None:
    """Standard input closes when the parent ends, however it ends. Then this process must end
    too, with all that it started. A thread could not see to that while an extension holds the GIL.
    """
    group = os.getpid()
    if os.fork():
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        return
    line.close()
    os.setpgid(0, 0)
    os.read(0, 1)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def answer(line: Connection, step: Callable[[Any], Any], item: Any) -> bool:
    try:
        outcome = True, step(item)
    except (Exception, SystemExit) as error:
        outcome = False, f"{type(error).__name__}: {error}"
    line.send(outcome)
    return outcome[0]


def serve(line: Connection) -> None:
    sys.path[:] = line.recv()
    work = pickle.loads(line.recv_bytes())
    while True:
        item = line.recv()
        if answer(line, work.prepare, item):
            answer(line, work.run, item)


def main() -> None:
    line = Connection(int(sys.argv[1]))
    os.set_inheritable(line.fileno(), False)
    sys.stdout = sys.stderr  # unbuffered, since this process is always killed
    # A killed task cannot remove its temporary files, so they all go where the watchdog looks.
    tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="distbn-")
    leave_a_watchdog(line, tempfile.tempdir)
    with suppress(EOFError, ConnectionError):
        serve(line)


if __name__ == "__main__":
    main()
