from cluster import batches
from cluster.batches import MAX_ITEMS, Batches, BatchResult, run_batch
from cluster.pool import Failure


def run_next(queue, outcome_of):
    batch = queue.take()
    return batch, list(queue.finish(batch, outcome_of(batch)))


def in_time(batch):
    return BatchResult([-item for item in batch], timed_out=False)


def after_three_batches(items):
    """A queue that has finished the first seven items, so that its next batch has eight."""
    queue = Batches(items)
    for _ in range(3):
        run_next(queue, in_time)
    return queue


def test_batches_double_up_to_a_limit():
    queue = Batches(range(1000))
    sizes = [len(run_next(queue, in_time)[0]) for _ in range(8)]
    assert sizes == [min(2**number, MAX_ITEMS) for number in range(8)]


def test_slow_items_run_alone():
    queue = Batches(range(3))
    taken = [run_next(queue, lambda batch: BatchResult(batch, timed_out=True))[0] for _ in range(4)]
    assert taken == [[0], [1], [2], []]


def test_items_not_begun_come_next_in_smaller_batches():
    queue = after_three_batches(range(100))
    batch, finished = run_next(queue, lambda _: BatchResult("abcd", timed_out=True))
    assert batch == list(range(7, 15))
    assert finished == [(7, "a"), (8, "b"), (9, "c"), (10, "d")]
    assert [queue.take() for _ in range(3)] == [[11, 12], [13, 14], [15, 16]]


def test_a_lost_batch_is_run_again_item_by_item():
    queue, lost = after_three_batches(range(9)), Failure("lost")
    assert run_next(queue, lambda _: lost) == ([7, 8], [])
    assert run_next(queue, in_time) == ([7], [(7, -7)])
    assert run_next(queue, lambda _: lost) == ([8], [(8, lost)])
    assert queue.take() == []


def test_a_timed_out_task_begins_no_further_item(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SECONDS", 60)
    assert run_batch(pow, 2, [1, 2, 3]) == BatchResult([2, 4, 8], timed_out=False)
    monkeypatch.setattr(batches, "BATCH_SECONDS", -1)
    assert run_batch(pow, 2, [1, 2, 3]) == BatchResult([2], timed_out=True)
