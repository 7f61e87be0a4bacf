"""Store the files and the interface of this release: `python -m tests.released.make`.

The inputs are those of the last stored release. A stored folder is never changed.
"""

import json
import shutil
import signal
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import distbn
from tests.released.interface import describe
from tests.released.support import HERE, RELEASES, run
from tests.support import run_distbn

INPUTS = ["data.csv", "knowledge.toml", "runs.json", "spec.toml", "chain.py", "first_two.sh"]


def interrupt_in_the_second_epoch(rows):
    if rows[0].epoch == 1:
        signal.raise_signal(signal.SIGINT)


def make(folder):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with chdir(folder), patch("socket.gethostname", return_value="localhost"):
        for name in json.loads(Path("runs.json").read_text()):
            progress = interrupt_in_the_second_epoch if name.startswith("interrupted") else None
            with suppress(KeyboardInterrupt):
                run(name, out=name, progress=progress)
            Path(name, "report.html").unlink()
        command = "campaign run spec.toml --out campaign --workers 1 --no-report"
        run_distbn(*command.split()).check_returncode()
        Path("interface.txt").write_text("".join(f"{line}\n" for line in describe()))


if __name__ == "__main__":
    (folder := HERE / distbn.__version__).mkdir()
    for name in INPUTS:
        shutil.copy(HERE / RELEASES[-1] / name, folder)
    make(folder)
