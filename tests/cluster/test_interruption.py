import signal
import threading

import pytest

from cluster import interruption
from cluster.interruption import defer_signals, handling_signals, interruptible, requested


@pytest.mark.parametrize("number", interruption.SIGNALS)
def test_a_signal_raises_until_signals_are_deferred(number):
    with handling_signals(), pytest.raises(KeyboardInterrupt):
        signal.raise_signal(number)


def test_a_duplicate_signal_is_ignored_but_a_second_request_raises(monkeypatch):
    with handling_signals():
        defer_signals()
        monkeypatch.setattr(interruption, "DUPLICATE_SECONDS", 600)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        assert requested()
        monkeypatch.setattr(interruption, "DUPLICATE_SECONDS", -1)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_interruptible_work_raises_although_signals_are_deferred():
    with handling_signals():
        defer_signals()
        with pytest.raises(KeyboardInterrupt), interruptible():
            signal.raise_signal(signal.SIGINT)


def test_the_callers_handlers_come_back_and_the_request_is_forgotten():
    before = [signal.getsignal(number) for number in interruption.SIGNALS]
    with handling_signals():
        defer_signals()
        signal.raise_signal(signal.SIGINT)
    assert [signal.getsignal(number) for number in interruption.SIGNALS] == before
    assert not requested()


def test_a_run_in_another_thread_leaves_signals_alone():
    seen = []

    def listen():
        with handling_signals():
            seen.append(signal.getsignal(signal.SIGTERM))

    thread = threading.Thread(target=listen)
    thread.start()
    thread.join()
    assert seen == [signal.getsignal(signal.SIGTERM)]
