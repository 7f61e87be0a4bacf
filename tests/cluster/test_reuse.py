import pytest

from cluster import reuse
from cluster.pool import Failure
from cluster.reuse import reusing_actors
from islands.archipelago import evolve
from islands.topology import Archipelago
from tests.islands.support import CounterFactory, FlakyPool, reference_statuses, statuses_of

RING = Archipelago(islands=3, topology="ring", migrate_every=1, migrants=1, seed=0, lag=1)


def divide(shared, item):
    return shared // item


@pytest.mark.parametrize("fatal_calls", [(), (2,), (5, 30), (24, 26, 41)])
def test_searches_and_tasks_take_turns_on_the_same_actors_whichever_are_lost(fatal_calls):
    started = []
    with reusing_actors(FlakyPool(4, fatal_calls), lambda: started.append(1), 4) as pool:
        for generations in (7, 3):
            epochs = evolve(RING, CounterFactory(generations), pool)
            assert statuses_of(epochs) == reference_statuses(RING, CounterFactory(generations))
            assert dict(pool.map(divide, generations, range(1, 21))) == {
                item: generations // item for item in range(1, 21)
            }
    assert len(started) == 4 + len(fatal_calls)


def test_a_task_that_raises_or_keeps_losing_its_worker_is_a_failure():
    with reusing_actors(FlakyPool(1, range(1, 2 + reuse.RETRIES)), list, 1) as pool:
        assert dict(pool.map(divide, 1, [0]))[0].reason.startswith("ZeroDivisionError")
        assert isinstance(dict(pool.map(divide, 1, [1]))[1], Failure)
        assert dict(pool.map(divide, 1, [1])) == {1: 1}


def test_after_an_interruption_tasks_run_in_this_process(monkeypatch):
    with reusing_actors(FlakyPool(2, range(100)), list, 2) as pool:
        monkeypatch.setattr("cluster.interruption.requested", lambda: True)
        assert dict(pool.map(divide, 6, [2, 3])) == {2: 3, 3: 2}
