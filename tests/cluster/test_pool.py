"""Both pools keep one contract, and Ray's survives what only it can suffer."""

import os
from itertools import count, islice

import pytest

import distbn
from cluster import batches, ray_crew, ray_pool
from cluster.errors import ClusterError
from cluster.opening import open_pool
from cluster.pool import Failure
from islands import fleet
from islands.archipelago import Archipelago, evolve
from tests.islands.support import Counters, by_hand, statuses_of


@pytest.fixture(params=[1, 2], ids=["in process", "ray"])
def pool(request, ray_instance):
    with open_pool(request.param) as pool:
        yield pool


@pytest.fixture
def on_ray(ray_instance):
    with open_pool(2) as pool:
        yield pool


def test_map_pairs_items_with_answers_or_failures(pool):
    answers = dict(pool.map(lambda shared, item: shared // item, 6, [3, 0, 2]))
    assert answers.pop(0).reason.startswith("ZeroDivisionError: ")
    assert answers == {3: 2, 2: 3}
    assert list(pool.map(max, 0, [])) == []


@pytest.mark.parametrize(("batch", "ahead"), [(1, 2), (batches.MOST_ITEMS, 3 * batches.MOST_ITEMS)])
def test_map_reads_items_only_as_workers_come_free(pool, monkeypatch, batch, ahead):
    monkeypatch.setattr(batches, "MOST_ITEMS", batch)
    endless = count()
    assert len(list(islice(pool.map(max, 0, endless), 5))) == 5
    assert next(endless) <= 5 + ahead


def test_a_task_that_loses_its_worker_is_run_again_but_not_for_ever(on_ray, tmp_path, monkeypatch):
    monkeypatch.setattr(ray_pool, "RETRIES", 1)

    def fragile(folder, deaths):
        with (folder / str(deaths)).open("a") as attempts:
            attempts.write("x")
        if len((folder / str(deaths)).read_text()) <= deaths:
            os.kill(os.getpid(), 9)
        return "done"

    answers = dict(on_ray.map(fragile, tmp_path, [0, 1, 9]))
    assert answers[0] == answers[1] == "done"
    assert isinstance(answers[9], Failure)
    assert [(tmp_path / name).read_text() for name in "019"] == ["x", "xx", "xx"]


def test_an_item_that_kills_its_worker_fails_alone_among_quick_ones(on_ray, monkeypatch):
    monkeypatch.setattr(ray_pool, "RETRIES", 0)
    answers = list(on_ray.map(lambda bad, n: os._exit(1) if n == bad else n, 150, range(200)))
    assert sorted(item for item, _ in answers) == list(range(200))
    assert [item for item, answer in answers if answer != item] == [150]


def dying(folder, deaths):
    """Counters whose island 1 kills its host in the third generation, `deaths` times."""

    class Dying(Counters):
        def found(self, island):
            counter = super().found(island)
            step = counter.step

            def step_or_die(halt):
                if (island, counter.generation) == (1, 2) and len(list(folder.iterdir())) < deaths:
                    (folder / str(os.getpid())).touch()
                    os.kill(os.getpid(), 9)
                step(halt)

            counter.step = step_or_die
            return counter

    return Dying(generations=6)


def test_an_actor_that_dies_in_mid_generation_is_replaced(on_ray, tmp_path):
    ring = Archipelago(2, "ring", migrate_every=2, migrants=1, seed=0)
    epochs = list(evolve(ring, dying(tmp_path, deaths=2), on_ray))
    assert len(list(tmp_path.iterdir())) == 2
    assert statuses_of(epochs) == by_hand(ring, Counters(6))


def test_a_generation_that_kills_every_actor_ends_the_run(on_ray, tmp_path, monkeypatch):
    monkeypatch.setattr(fleet, "RETRIES", 1)
    ring = Archipelago(2, "ring", migrate_every=2, migrants=1, seed=0)
    with pytest.raises(ClusterError, match="lost workers 2 times in one epoch"):
        list(evolve(ring, dying(tmp_path, deaths=99), on_ray))


def test_actors_that_die_as_they_start_end_the_run(on_ray, monkeypatch):
    monkeypatch.setattr(ray_crew, "FALSE_STARTS", 1)
    with (
        pytest.raises(ClusterError, match="keep dying as they start"),
        on_ray.crew(lambda _: os.kill(os.getpid(), 9), None, most=1),
    ):
        pass


def test_a_node_with_another_release_is_refused(on_ray, monkeypatch):
    monkeypatch.setattr(distbn, "__version__", "0.0.0")
    with pytest.raises(ClusterError, match=r"and this machine 0\.0\.0"):
        list(on_ray.map(max, 0, [1]))
    with pytest.raises(ClusterError, match="same release"), on_ray.crew(str, None, most=1):
        pass


def test_a_node_without_the_code_is_told_to_install_it(on_ray, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def work(shared, item): pass")
    monkeypatch.syspath_prepend(tmp_path)
    import only_here

    with pytest.raises(ClusterError, match=r"Install distbn on every node.*only_here"):
        list(on_ray.map(only_here.work, None, [1]))
