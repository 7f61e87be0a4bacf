import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cluster.pool import Failure, InProcessPool
from cluster.ray_internals import private_home
from cluster.sandbox import Crashed, TimedOut, sandboxed_map
from tests.campaign.processes import eventually, has_ended


class Stunts:
    """An item is a method's name and its arguments."""

    def prepare(self, item):
        if item == ("slow_start",):
            time.sleep(0.5)

    def run(self, item):
        return getattr(self, item[0])(*item[1:])

    def pid(self):
        return os.getpid()

    slow_start = pid

    def home(self):
        return Path.home()

    def fail(self):
        sys.exit("no good")

    def die(self, number):
        os.kill(os.getpid(), number)

    def die_leaving_a_fork(self):
        if os.fork():
            os._exit(3)
        time.sleep(600)

    def hang(self, note):
        """With a program of its own running, and the GIL held."""
        program = subprocess.Popen(["sleep", "600"])
        Path(note).write_text(f"{os.getpid()} {program.pid} {tempfile.mkdtemp()} ")
        re.match("(a*)*b", "a" * 99)


def answers(*items):
    return [answer for _, answer in sandboxed_map(InProcessPool(), Stunts(), items)]


def assert_all_gone(note):
    child, program, scratch = note.read_text().split()
    eventually(lambda: has_ended(child) and has_ended(program) and not Path(scratch).exists())


def test_the_child_has_the_users_home_where_ray_has_a_private_one(tmp_path):
    home = Path.home()
    with private_home(tmp_path):
        assert answers((("home",), None)) == [home] != [Path.home()]


def test_the_child_outlives_errors_and_its_start_is_off_the_clock():
    first, error, second = answers((("pid",), None), (("fail",), None), (("slow_start",), 0.4))
    assert error == Failure("SystemExit: no good")
    assert first == second != os.getpid()
    assert has_ended(first)


def test_a_death_costs_one_item():
    items = ("die", signal.SIGKILL), ("die_leaving_a_fork",), ("pid",)
    killed, exited, pid = answers(*((item, None) for item in items))
    assert killed == Crashed("Its process was ended by signal 9 (Killed).")
    assert exited == Crashed("Its process exited with status 3.")
    assert isinstance(pid, int)


def test_a_timeout_ends_all_that_the_item_started(tmp_path):
    stopped, pid = answers((("hang", tmp_path / "note"), 1), (("pid",), None))
    assert stopped == TimedOut("Stopped after 1 s.")
    assert isinstance(pid, int)
    assert_all_gone(tmp_path / "note")


def test_nothing_outlives_a_killed_parent(tmp_path):
    note = tmp_path / "note"
    script = f"from {__name__} import answers; answers((('hang', {str(note)!r}), None))"
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) as parent:
        try:
            eventually(lambda: note.exists() and note.read_text().endswith(" "))
        finally:
            parent.kill()
    assert_all_gone(note)
