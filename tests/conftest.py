import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

# Ray gives its workers a low priority, and tests that run beside them would starve them.
os.environ.setdefault("RAY_worker_niceness", "0")
# A shell starts its background jobs deaf to Ctrl-C, and they pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)
# With the default, a tenth of the time goes to searching the libraries' objects for garbage.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Those that wait on Ray or a browser alternate with those that keep a core busy.
LONGEST_FILES = [
    "tests/search/test_contract.py",
    "tests/cluster/test_two_nodes.py",
    "tests/run/test_incomplete.py",
    "tests/run/test_workers.py",
    "tests/search/test_order_ga.py",
    "tests/browser/test_asking.py",
    "tests/cluster/test_pool.py",
    "tests/posterior/test_exact.py",
    "tests/campaign/test_running.py",
    "tests/test_jit.py",
    "tests/cluster/test_session.py",
    "tests/campaign/test_report.py",
    "tests/test_install.py",
    "tests/cluster/test_storage.py",
    "tests/test_plugins.py",
    "tests/campaign/test_shards.py",
    "tests/run/test_checkpoints.py",
    "tests/test_tutorial.py",
    "tests/test_shadowing.py",
]


def pytest_collection_modifyitems(items):
    """The longest files go first, so that none runs alone at the end."""
    ranks = {file: rank for rank, file in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.nodeid.partition("::")[0], len(ranks)))


@pytest.fixture
def no_figures(monkeypatch):
    """They take most of the time of a campaign's report."""
    monkeypatch.setattr("distbn.campaign.report.plots.Panels", lambda *_: None)
    monkeypatch.setattr("distbn.campaign.report.files.Files.figure", lambda *_: "figure")


@pytest.fixture(scope="module")
def ray_instance():
    """A local Ray instance with two CPUs, which every run in the module then uses."""
    from cluster.session import ray_session

    with ray_session(2, None):
        yield
