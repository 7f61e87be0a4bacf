from threading import Event

import pytest

from cluster import batches
from cluster.batches import MAX_ITEMS, RETRIES, Batches, BatchResult, run_batch
from cluster.pool import Failure
from cluster.workers import OutOfMemory

LOST, KILLED = Failure("lost"), OutOfMemory("killed")


def finish_next(queue, timed_out=False):
    batch = queue.take()
    return [item for item, _ in queue.finish(batch, BatchResult(batch.items, timed_out))]


def take_all(queue):
    return list(iter(queue.take, None))


def after_three_batches(items):
    """A queue that has finished the first seven items, so that its next batch has eight."""
    queue = Batches(items)
    for _ in range(3):
        finish_next(queue)
    return queue


def test_batches_double_up_to_a_limit():
    queue = Batches(range(1000))
    sizes = [len(finish_next(queue)) for _ in range(8)]
    assert sizes == [min(2**number, MAX_ITEMS) for number in range(8)]


def test_slow_items_run_alone():
    queue = Batches(range(3))
    assert [finish_next(queue, timed_out=True) for _ in range(3)] == [[0], [1], [2]]
    assert queue.take() is None


def test_items_not_begun_come_next_in_smaller_batches():
    queue = after_three_batches(range(17))
    batch = queue.take()
    assert batch.items == list(range(7, 15))
    finished = queue.finish(batch, BatchResult("abcd", timed_out=True, still_running=1))
    assert finished == [(7, "a"), (8, "b"), (9, "c"), (10, "d")]
    assert [each.items for each in take_all(queue)] == [[12, 13], [14, 15], [16]]
    assert queue.finish(batch, BatchResult("e", timed_out=True)) == [(11, "e")]


@pytest.mark.parametrize("failure", [LOST, KILLED])
def test_a_lost_batch_is_run_again_item_by_item_and_not_for_ever(failure):
    queue = after_three_batches(range(9))
    assert queue.lose(queue.take(), failure) == []
    assert finish_next(queue) == [7]
    given_up = [queue.lose(queue.take(), failure) for _ in range(RETRIES + 1)]
    assert given_up == [[]] * RETRIES + [[(8, failure)]]
    assert queue.take() is None


@pytest.mark.parametrize(("still_running", "again"), [(0, []), (1, [[8]])])
def test_a_lost_worker_repeats_no_item_that_it_had_finished(still_running, again):
    queue = after_three_batches(range(8 + still_running))
    queue.finish(batch := queue.take(), BatchResult("a", True, still_running))
    assert queue.lose(batch, LOST) == []
    assert [each.items for each in take_all(queue)] == again


def test_after_a_kill_for_memory_half_as_many_run_and_then_more_again():
    queue = Batches(range(100))
    running = [queue.take() for _ in range(8)]
    queue.lose(running.pop(), KILLED)
    counts = []
    for _ in range(5):
        queue.finish(running.pop(), BatchResult("a", timed_out=True))
        running += take_all(queue)
        counts.append(len(running))
    assert counts == [6, 6, 7, 8, 9]


def test_a_batch_that_ends_in_time_reports_once(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SECONDS", 60)
    assert list(run_batch(pow, 2, [1, 2, 3])) == [BatchResult([2, 4, 8])]


def test_a_batch_reports_while_its_slow_item_runs_and_begins_no_other():
    release, begun = Event(), []

    def work(slow, item):
        begun.append(item)
        return release.wait(60) if item == slow else item

    outcomes = run_batch(work, "c", "abcde")
    assert next(outcomes) == BatchResult(["a", "b"], timed_out=True, still_running=1)
    release.set()
    assert list(outcomes) == [BatchResult([True], timed_out=True)]
    assert begun == ["a", "b", "c"]
