"""The command line. Commands import their work when they run, so that `--help` is quick."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from cluster.errors import ClusterError
from distbn.cli import campaign, inspect, learning, networks, query, rows, validate
from distbn.cli.output import show_notices
from distbn.errors import InputError

app = typer.Typer(
    help="Learn Bayesian networks from tables, and answer questions with them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (learning, validate, inspect, query, rows, networks):
    app.add_typer(module.commands)
app.add_typer(campaign.app, name="campaign")


def main() -> None:
    _spare_short_runs()
    show_notices()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as after Ctrl-C: status 130
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # labels, on an ASCII terminal
    try:
        app(prog_name="distbn")
    except (InputError, OSError, ClusterError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, InputError) else 1) from None


def _spare_short_runs() -> None:
    """Python's and NumPy's defaults would add a third to the time around a small search."""
    gc.set_threshold(500_000)  # imports make many objects, and little garbage
    atexit.register(gc.freeze)  # or Python searches them all for garbage, several times, as it ends
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # idle threads spin for 2 ** 20 cycles
