"""The contract of both pools, and how the Ray pool handles lost or mismatched workers."""

import os
import time
from itertools import count, islice

import pytest
from filelock import FileLock

from cluster import batches, ray_actors, ray_pool
from cluster.errors import ClusterError
from cluster.opening import open_pool
from cluster.pool import Failure
from distbn import version
from islands import coordinator
from islands.archipelago import evolve
from islands.topology import Archipelago
from tests.islands.support import CounterFactory, reference_statuses, statuses_of


@pytest.fixture(params=[1, 2], ids=["in process", "ray"])
def pool(request, ray_instance):
    with open_pool(request.param) as pool:
        yield pool


@pytest.fixture
def on_ray(ray_instance):
    with open_pool(2) as pool:
        yield pool


def test_map_pairs_items_with_results_or_failures(pool):
    results = dict(pool.map(lambda shared, item: shared // item, 6, [3, 0, 2]))
    assert results.pop(0).reason.startswith("ZeroDivisionError: ")
    assert results == {3: 2, 2: 3}
    assert list(pool.map(max, 0, [])) == []


@pytest.mark.parametrize(("batch", "ahead"), [(1, 2), (batches.MAX_ITEMS, 3 * batches.MAX_ITEMS)])
def test_map_reads_items_only_as_workers_come_free(pool, monkeypatch, batch, ahead):
    monkeypatch.setattr(batches, "MAX_ITEMS", batch)
    endless = count()
    assert len(list(islice(pool.map(max, 0, endless), 5))) == 5
    assert next(endless) <= 5 + ahead


def test_a_dropped_map_lets_a_quick_item_end(on_ray, tmp_path, monkeypatch):
    def work(folder, seconds):
        time.sleep(seconds)
        (folder / str(seconds)).touch()

    monkeypatch.setattr(ray_pool, "GRACE_SECONDS", 60)
    next(on_ray.map(work, tmp_path, [0, 0.5]))
    assert (tmp_path / "0.5").exists()


def test_a_dropped_map_kills_a_slow_item(on_ray, tmp_path):
    def work(lock, slow):
        if slow:
            with FileLock(lock):
                lock.with_suffix(".taken").touch()
                time.sleep(600)
        while not lock.with_suffix(".taken").exists():
            time.sleep(0.01)

    assert next(on_ray.map(work, tmp_path / "lock", [True, False])) == (False, None)
    with FileLock(tmp_path / "lock", timeout=60) as lock:
        assert lock.is_locked


def test_a_slow_item_ends_after_all_the_quick_ones_of_its_batch(on_ray, tmp_path):
    def work(release, item):
        deadline = time.monotonic() + 60
        while item == 150 and not release.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return release.exists()

    ended = on_ray.map(work, tmp_path / "release", range(200))
    assert sorted(islice(ended, 199)) == [(item, False) for item in range(200) if item != 150]
    (tmp_path / "release").touch()
    assert list(ended) == [(150, True)]


def test_a_task_that_loses_its_worker_is_run_again_but_not_for_ever(on_ray, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "RETRIES", 1)

    def crash_then_succeed(folder, crashes):
        with (folder / str(crashes)).open("a") as attempts:
            attempts.write("x")
        if len((folder / str(crashes)).read_text()) <= crashes:
            os.kill(os.getpid(), 9)
        return "done"

    results = dict(on_ray.map(crash_then_succeed, tmp_path, [0, 1, 9]))
    assert results[0] == results[1] == "done"
    assert isinstance(results[9], Failure)
    assert [(tmp_path / name).read_text() for name in "019"] == ["x", "xx", "xx"]


def test_an_item_that_kills_its_worker_fails_alone_among_quick_ones(on_ray, monkeypatch):
    monkeypatch.setattr(batches, "RETRIES", 0)
    results = list(on_ray.map(lambda bad, n: os._exit(1) if n == bad else n, 150, range(200)))
    assert sorted(item for item, _ in results) == list(range(200))
    assert [item for item, result in results if result != item] == [150]


def crashing_factory(folder, crashes):
    """Makes counters whose island 1 kills its host in the third generation, `crashes` times."""

    class CrashingFactory(CounterFactory):
        def create(self, island, shared):
            counter = super().create(island, shared)
            step = counter.step

            def step_or_die(halt):
                if (island, counter.generation) == (1, 2) and len(list(folder.iterdir())) < crashes:
                    (folder / str(os.getpid())).touch()
                    os.kill(os.getpid(), 9)
                step(halt)

            counter.step = step_or_die
            return counter

    return CrashingFactory(generations=6)


def test_an_actor_that_dies_in_mid_generation_is_replaced(on_ray, tmp_path):
    ring = Archipelago(2, "ring", migrate_every=2, migrants=1, seed=0)
    epochs = list(evolve(ring, crashing_factory(tmp_path, crashes=2), on_ray))
    assert len(list(tmp_path.iterdir())) == 2
    assert statuses_of(epochs) == reference_statuses(ring, CounterFactory(6))


@pytest.mark.slow
def test_a_generation_that_kills_every_actor_ends_the_run(on_ray, tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "RETRIES", 1)
    ring = Archipelago(2, "ring", migrate_every=2, migrants=1, seed=0)
    with pytest.raises(ClusterError, match="lost workers 2 times in one epoch"):
        list(evolve(ring, crashing_factory(tmp_path, crashes=99), on_ray))


@pytest.mark.slow
def test_actors_that_die_as_they_start_end_the_run(on_ray, monkeypatch):
    monkeypatch.setattr(ray_actors, "START_RETRIES", 1)
    with (
        pytest.raises(ClusterError, match="keep dying as they start"),
        on_ray.actors(lambda _: os.kill(os.getpid(), 9), None, max_actors=1),
    ):
        pass


def test_a_node_with_another_release_is_refused(ray_instance, monkeypatch):
    monkeypatch.setattr(version, "RELEASE", "0.0.0")
    with open_pool(2, release=version.release) as pool:
        with pytest.raises(ClusterError, match=r"and this machine 0\.0\.0"):
            list(pool.map(max, 0, [1]))
        with pytest.raises(ClusterError, match="same release"), pool.actors(str, None, 1):
            pass


def test_a_node_without_the_code_is_told_to_install_it(on_ray, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def work(shared, item): pass")
    monkeypatch.syspath_prepend(tmp_path)
    import only_here

    with pytest.raises(ClusterError, match=r"Install distbn on every node.*only_here"):
        list(on_ray.map(only_here.work, None, [1]))
