import os
import signal
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import InProcessPool
from cluster.threads import ThreadPool
from islands import schedule, timer
from islands.archipelago import evolve
from islands.topology import TOPOLOGIES, Archipelago
from tests.islands.support import (
    Counter,
    CounterFactory,
    FlakyPool,
    Tally,
    reference_statuses,
    statuses_of,
)

RING = Archipelago(islands=3, topology="ring", migrate_every=2, migrants=2, seed=0)
ARCHIPELAGOS = st.builds(
    Archipelago,
    islands=st.integers(1, 6),
    topology=st.sampled_from(list(TOPOLOGIES)),
    migrate_every=st.integers(1, 4),
    migrants=st.integers(0, 2),
    seed=st.integers(0, 9),
    lag=st.integers(0, 1),
)


@pytest.fixture(autouse=True)
def early_lag(monkeypatch):
    """So that short runs have a lag in most of their epochs."""
    monkeypatch.setattr("islands.migration.EPOCHS_WITHOUT_LAG", 1)


def run(archipelago, factory, pool=None, time_limit=None, interval=600, **options):
    """Returns the epochs, and the snapshots passed to `on_snapshot`."""
    kept = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "snapshot_interval", lambda *_: interval)
        options["on_snapshot"] = lambda snapshot, _reports: kept.append(snapshot)
        epochs = list(evolve(archipelago, factory, pool or InProcessPool(), time_limit, **options))
    return epochs, kept


def test_epochs_are_as_long_as_asked_and_migrants_follow_the_routes():
    epochs, _ = run(RING, CounterFactory(5))
    assert [(epoch.number, epoch.finished) for epoch in epochs] == [(0, 0), (1, 0), (2, 1)]
    assert [epoch.reports[1].generations for epoch in epochs] == [2, 2, 1]
    assert [epoch.reports[1].immigrants for epoch in epochs] == [0, 2, 2]
    assert [epoch.sources for epoch in epochs] == [[[], [], []], *[[[2], [0], [1]]] * 2]


@given(ARCHIPELAGOS, st.integers(1, 4), st.sampled_from([0, 1e-4, 600]))
def test_neither_hosts_nor_snapshots_change_what_islands_do(archipelago, hosts, interval):
    epochs, _ = run(archipelago, CounterFactory(9), FlakyPool(hosts), interval=interval)
    assert statuses_of(epochs) == reference_statuses(archipelago, CounterFactory(9))


@given(ARCHIPELAGOS, st.integers(2, 4))
def test_nor_do_threads(archipelago, threads):
    epochs, _ = run(archipelago, CounterFactory(9), ThreadPool(threads))
    assert statuses_of(epochs) == reference_statuses(archipelago, CounterFactory(9))


def test_an_island_is_charged_for_its_cpu_time_and_its_part_of_the_shared_work(monkeypatch):
    ticks = [0.0]

    def costing(seconds):
        return lambda *_: ticks.append(ticks[-1] + seconds)

    monkeypatch.setattr(time, "thread_time", lambda: ticks[-1])
    monkeypatch.setattr(Counter, "admit", costing(1))
    monkeypatch.setattr(Tally, "absorb", costing(30))
    epochs, _ = run(RING, CounterFactory(4))
    assert [[each.cpu_seconds for each in epoch.reports] for epoch in epochs] == [[1] * 3, [11] * 3]


@given(
    ARCHIPELAGOS,
    st.integers(1, 4),
    st.sets(st.integers(0, 30), max_size=4),
    st.sampled_from([0, 1e-3, 600]),
    st.integers(0, 99),
)
def test_lost_hosts_change_nothing(archipelago, hosts, fatal_calls, interval, seed):
    pool = FlakyPool(hosts, {1, *fatal_calls}, seed)
    epochs, _ = run(archipelago, CounterFactory(9), pool, interval=interval)
    assert pool.losses > 0
    assert statuses_of(epochs) == reference_statuses(archipelago, CounterFactory(9))


@given(ARCHIPELAGOS, st.integers(1, 3), st.sets(st.integers(0, 30), max_size=2))
def test_every_snapshot_leads_to_the_same_end(archipelago, hosts, fatal_calls):
    expected = reference_statuses(archipelago, CounterFactory(4))
    _, kept = run(archipelago, CounterFactory(4), FlakyPool(hosts, fatal_calls), interval=0)
    snapshots = list(filter(None, kept))
    assert len(snapshots) > 1
    for snapshot in snapshots:
        epochs, _ = run(archipelago, CounterFactory(4), start=snapshot)
        assert statuses_of(epochs) == expected[snapshot.epoch :]


@pytest.mark.parametrize("first", [3, 4])
def test_a_finished_run_goes_on_as_a_longer_one_would_have(first):
    _, (snapshot,) = run(RING, CounterFactory(first))
    epochs, _ = run(RING, CounterFactory(9), start=snapshot)
    assert statuses_of(epochs)[-1] == reference_statuses(RING, CounterFactory(9))[-1]


def test_a_long_epoch_does_not_delay_snapshots():
    apart = Archipelago(2, "none", migrate_every=1000, migrants=0, seed=0)
    epochs, kept = run(apart, CounterFactory(20, seconds=0.005), interval=0.02)
    assert len(epochs) == 1
    assert any(0 < snapshot.islands[0].generations < 20 for snapshot in kept)


def test_a_host_that_always_dies_ends_the_run():
    pool = FlakyPool(1, fatal_calls=range(2, 1000))
    with pytest.raises(ClusterError, match=r"6 times in one epoch.*crash"):
        run(RING, CounterFactory(9), pool)
    assert pool.losses == 6


def test_a_generation_that_the_time_limit_cuts_is_reported_but_never_saved():
    (epoch,), kept = run(RING, CounterFactory(9, seconds=600), time_limit=0.3)
    assert not epoch.finished
    assert [report.cut_short for report in epoch.reports] == [True]
    assert [island.state for island in kept[-1].islands] == [None] * 3


def test_a_halt_in_a_later_epoch_keeps_the_earlier_snapshot(monkeypatch):
    monkeypatch.setattr(timer, "GRACE_SECONDS", 0)
    step = Counter.step

    def stuck_in_generation_3(self, halt):
        if self.generation == 2:
            interruption.request()
            self.factory = CounterFactory(9, seconds=600)
        step(self, halt)

    monkeypatch.setattr(Counter, "step", stuck_in_generation_3)
    with interruption.handling_signals():
        epochs, kept = run(RING, CounterFactory(9))
    assert (len(epochs), kept) == (2, [None])


def test_the_shortest_time_limit_still_gives_a_report():
    (epoch,), _ = run(RING, CounterFactory(9), time_limit=1e-9)
    assert [report.status for report in epoch.reports] == [(0, 0)]


def test_a_resumed_run_has_its_whole_time_limit_and_counts_earlier_seconds():
    _, (snapshot,) = run(RING, CounterFactory(3))
    epochs, _ = run(RING, CounterFactory(9), time_limit=500, start=snapshot._replace(seconds=1000))
    assert epochs[-1].finished
    assert epochs[0].seconds > 1000


def test_initial_migrants_reach_every_island():
    (epoch,), _ = run(RING, CounterFactory(1), initial_migrants=[(None, 5), (None, 6)])
    assert [report.immigrants for report in epoch.reports] == [2, 2, 2]


@pytest.fixture
def sigterm_in_generation_3(monkeypatch):
    step = Counter.step

    def signalling(self, halt):
        if (self.island, self.generation) == (1, 2) and not interruption.requested():
            monkeypatch.setattr(Counter, "step", step)
            os.kill(os.getpid(), signal.SIGTERM)
        step(self, halt)

    monkeypatch.setattr(Counter, "step", signalling)


def test_an_interrupted_run_saves_all_it_did(sigterm_in_generation_3):
    with interruption.handling_signals():
        epochs, (snapshot,) = run(RING, CounterFactory(9))
    assert not epochs[-1].finished
    assert (snapshot.epoch, [island.generations for island in snapshot.islands]) == (1, [2, 1, 0])
    epochs, _ = run(RING, CounterFactory(9), start=snapshot)
    assert statuses_of(epochs) == reference_statuses(RING, CounterFactory(9))[1:]


@pytest.mark.parametrize("lag", [0, 1])
def test_only_with_a_lag_do_hosts_begin_an_epoch_before_the_last_one_has_ended(lag, monkeypatch):
    begun, step = [], Counter.step
    monkeypatch.setattr(Counter, "step", lambda *a: (begun.append(a[0].generation), step(*a)))
    epochs = evolve(replace(RING, migrate_every=1, lag=lag), CounterFactory(9), FlakyPool(3))
    assert [max(begun) - epoch.number for epoch in epochs] == [0, *[lag] * 7, 0]


@given(st.integers(2, 3), st.integers(0, 8), st.integers(0, 99))
def test_a_run_that_is_interrupted_while_hosts_are_ahead_saves_all_it_did(hosts, last, seed):
    lagging, factory, kept = replace(RING, migrate_every=1, lag=1), CounterFactory(12), []
    options = {"on_snapshot": lambda snapshot, _reports: kept.append(snapshot)}
    with interruption.handling_signals():
        for epoch in evolve(lagging, factory, FlakyPool(hosts, seed=seed), **options):
            if epoch.number == last:
                interruption.request()
    assert last <= kept[-1].epoch <= last + 1
    epochs, _ = run(lagging, factory, start=kept[-1])
    assert statuses_of(epochs) == reference_statuses(lagging, factory)[kept[-1].epoch :]
