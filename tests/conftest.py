import os
import signal

import pytest
from hypothesis import HealthCheck, settings

# Ray gives its workers a low priority, and tests that run beside them would starve them.
os.environ.setdefault("RAY_worker_niceness", "0")
# A shell starts its background jobs deaf to Ctrl-C, and they pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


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
