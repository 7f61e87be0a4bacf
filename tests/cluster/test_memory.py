"""Ray's memory monitor, on an instance that it always finds full."""

import time

from cluster import batches
from cluster.opening import open_pool
from cluster.workers import OutOfMemory


def test_a_task_that_is_always_killed_is_given_up(monkeypatch, tmp_path):
    def wait_for_the_kill(attempts, _):
        with attempts.open("a") as file:
            file.write("x")
        if len(attempts.read_text()) <= 2:  # so that endless retries fail the test, not hang it
            time.sleep(60)

    monkeypatch.setenv("RAY_memory_usage_threshold", "0.001")
    monkeypatch.setenv("RAY_memory_monitor_refresh_ms", "1000")
    monkeypatch.setattr(batches, "RETRIES", 1)
    with open_pool(2) as pool:
        ((_, failure),) = pool.map(wait_for_the_kill, tmp_path / "attempts", [0])
    assert isinstance(failure, OutOfMemory)
    assert "low on memory" in failure.reason
