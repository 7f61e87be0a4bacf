from cluster import batches
from cluster.batches import MOST_ITEMS, Batches, Progress, work_through
from cluster.pool import Failure


def turn(dealer, outcome_of):
    batch = dealer.take()
    return batch, list(dealer.settle(batch, outcome_of(batch)))


def in_time(batch):
    return Progress([-item for item in batch], late=False)


def grown(items):
    """A dealer that has finished the first seven items, and so deals eight next."""
    dealer = Batches(items)
    for _ in range(3):
        turn(dealer, in_time)
    return dealer


def test_batches_double_up_to_a_limit():
    dealer = Batches(range(1000))
    sizes = [len(turn(dealer, in_time)[0]) for _ in range(8)]
    assert sizes == [min(2**number, MOST_ITEMS) for number in range(8)]


def test_slow_items_run_alone():
    dealer = Batches(range(3))
    dealt = [turn(dealer, lambda batch: Progress(batch, late=True))[0] for _ in range(4)]
    assert dealt == [[0], [1], [2], []]


def test_items_not_begun_come_next_in_smaller_batches():
    dealer = grown(range(100))
    batch, finished = turn(dealer, lambda _: Progress("abcd", late=True))
    assert batch == list(range(7, 15))
    assert finished == [(7, "a"), (8, "b"), (9, "c"), (10, "d")]
    assert [dealer.take() for _ in range(3)] == [[11, 12], [13, 14], [15, 16]]


def test_a_lost_batch_is_run_again_item_by_item():
    dealer, lost = grown(range(9)), Failure("lost")
    assert turn(dealer, lambda _: lost) == ([7, 8], [])
    assert turn(dealer, in_time) == ([7], [(7, -7)])
    assert turn(dealer, lambda _: lost) == ([8], [(8, lost)])
    assert dealer.take() == []


def test_a_late_task_begins_no_further_item(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SECONDS", 60)
    assert work_through(pow, 2, [1, 2, 3]) == Progress([2, 4, 8], late=False)
    monkeypatch.setattr(batches, "BATCH_SECONDS", -1)
    assert work_through(pow, 2, [1, 2, 3]) == Progress([2], late=True)
