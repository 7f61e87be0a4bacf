"""The child process of `sandbox.py`. It is run by its path, never imported."""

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


def fork_watchdog(pipe: Connection, scratch: str) -> None:
    """Standard input closes when the parent ends, however it ends. Then this process must end
    too, with all that it started. A thread could not do that while an extension holds the GIL.
    """
    group = os.getpid()
    if os.fork():
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        return
    pipe.close()
    os.setpgid(0, 0)
    os.read(0, 1)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def run_and_reply(pipe: Connection, step: Callable[[Any], Any], item: Any) -> bool:
    try:
        outcome = True, step(item)
    except (Exception, SystemExit) as error:
        outcome = False, f"{type(error).__name__}: {error}"
    pipe.send(outcome)
    return outcome[0]


def serve(pipe: Connection) -> None:
    sys.path[:] = pipe.recv()
    work = pickle.loads(pipe.recv_bytes())
    while True:
        item = pipe.recv()
        if run_and_reply(pipe, work.prepare, item):
            run_and_reply(pipe, work.run, item)


def main() -> None:
    pipe = Connection(int(sys.argv[1]))
    os.set_inheritable(pipe.fileno(), False)
    sys.stdout = sys.stderr  # unbuffered, since this process is always killed
    # A killed task cannot remove its temporary files, so the watchdog deletes their folder.
    tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="distbn-")
    fork_watchdog(pipe, tempfile.tempdir)
    with suppress(EOFError, ConnectionError):
        serve(pipe)


if __name__ == "__main__":
    main()
