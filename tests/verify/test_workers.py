"""Workers give their results in order, and no signal leaves one behind."""

import multiprocessing
import os
import signal

import pytest

from verify import workers


class Stopped(BaseException):
    pass


def stop(*_):
    raise Stopped


def test_a_signal_just_after_a_worker_starts_leaves_no_worker(monkeypatch):
    start, started = multiprocessing.process.BaseProcess.start, []

    def start_and_signal(process):
        start(process)
        started.append(process)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", start_and_signal)
    earlier = signal.signal(signal.SIGTERM, stop)
    try:
        with pytest.raises(Stopped):
            list(workers.map_in_order(abs, range(10), jobs=2))
        assert signal.getsignal(signal.SIGTERM) is stop
    finally:
        signal.signal(signal.SIGTERM, earlier)
    assert [process.is_alive() for process in started] == [False]


def square_and_process(number):
    return number * number, os.getpid()


def test_results_come_in_order_from_no_more_workers_than_were_asked_for():
    squares, processes = zip(*workers.map_in_order(square_and_process, range(200), 2), strict=True)
    assert list(squares) == [number * number for number in range(200)]
    assert len(set(processes) - {os.getpid()}) == 2


def handler_is_default(number):
    return signal.getsignal(number) is signal.SIG_DFL


def test_a_worker_does_not_run_its_parents_signal_handlers():
    earlier = signal.signal(signal.SIGTERM, stop)
    try:
        assert list(workers.map_in_order(handler_is_default, [signal.SIGTERM], 2)) == [True]
    finally:
        signal.signal(signal.SIGTERM, earlier)
