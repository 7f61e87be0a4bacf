import signal
import threading

import pytest

from cluster import interruption
from cluster.interruption import abruptly, be_patient, listening, requested


@pytest.mark.parametrize("number", interruption.SIGNALS)
def test_a_signal_raises_until_there_is_work_to_save(number):
    with listening(), pytest.raises(KeyboardInterrupt):
        signal.raise_signal(number)


def test_an_echo_is_ignored_but_a_second_request_raises(monkeypatch):
    with listening():
        be_patient()
        monkeypatch.setattr(interruption, "ECHO_SECONDS", 600)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        assert requested()
        monkeypatch.setattr(interruption, "ECHO_SECONDS", -1)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_work_that_may_be_dropped_is():
    with listening():
        be_patient()
        with pytest.raises(KeyboardInterrupt), abruptly():
            signal.raise_signal(signal.SIGINT)


def test_the_callers_handlers_come_back_and_the_request_is_forgotten():
    before = [signal.getsignal(number) for number in interruption.SIGNALS]
    with listening():
        be_patient()
        signal.raise_signal(signal.SIGINT)
    assert [signal.getsignal(number) for number in interruption.SIGNALS] == before
    assert not requested()


def test_a_run_in_another_thread_leaves_signals_alone():
    seen = []

    def listen():
        with listening():
            seen.append(signal.getsignal(signal.SIGTERM))

    thread = threading.Thread(target=listen)
    thread.start()
    thread.join()
    assert seen == [signal.getsignal(signal.SIGTERM)]
