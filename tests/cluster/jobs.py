"""A small job of each kind, with a hook in its middle.

As a script, `jobs COMMAND OUT ADDRESS`, it runs one and kills itself after a checkpoint.
"""

import os
import signal
import sys
import time
from functools import cache
from pathlib import Path

import distbn
from distbn.model.native import format_network
from distbn.model.network import model_of
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=11, variables=24, rows=500))
COMMANDS = ("learn", "ensemble", "pareto")
STEPS, MIDDLE = 12, 4
"""Epochs or members, in all and before the hook."""


def run(command, midway=None, **options):
    steps = []

    def progress(update):
        steps.append(update)
        if len(steps) == MIDDLE and midway:
            midway()

    options["progress"] = progress
    if command == "ensemble":
        return distbn.learn_ensemble(FRAME, algorithm="order-ga", resamples=STEPS, **options)
    islands = {"islands": 3, "generations": 2 * STEPS, "migrate_every": 2, "topology": "ring"}
    if command == "pareto":
        return distbn.learn_pareto(FRAME, "v003", set={"population": 8}, **islands, **options)
    return distbn.learn(FRAME, algorithm="order-ga,esl-ga", lag=1, **islands, **options)


def comparable(result):
    """All that must not depend on where, and with what failures, a run took place."""
    history = result.history.drop(columns=["host", "pid", "seconds", "cpu_seconds"])
    return format_network(model_of(result.network)), result.score, history.to_csv()


@cache
def baseline(command):
    return comparable(run(command, workers=1))


def checkpoint_often(patch=setattr):
    from distbn.run import members
    from islands import schedule

    patch(schedule, "snapshot_interval", lambda *_: 0)
    patch(members, "SNAPSHOT_SECONDS", 0.01)


def _die_after_a_checkpoint(command, out, address):
    def die():
        while not any(Path(out).glob("checkpoints/*.zip")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGKILL)

    checkpoint_often()
    run(command, die, out=out, address=address)


if __name__ == "__main__":
    _die_after_a_checkpoint(*sys.argv[1:])
