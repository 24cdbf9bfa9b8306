"""The streams and signals of the process, set so that its exit status tells the truth."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import TextIO


class Stopped(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, so that workers end and temporary folders go."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def stoppable() -> Iterator[None]:
    parent = os.getpid()
    ending = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]

    def stop(number: int, _: object) -> None:
        if os.getpid() != parent:  # A worker that ended first would pass for a crash.
            return
        signal.signal(number, signal.SIG_IGN)  # `timeout` sends it twice.
        raise Stopped(number)

    def stop_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finalizer or a fork's hook."""
        if isinstance(lost.exc_value, Stopped):
            signal.signal(lost.exc_value.number, stop)
            Timer(0.05, os.kill, [parent, lost.exc_value.number]).start()
        else:
            sys.__unraisablehook__(lost)

    sys.unraisablehook = stop_again
    for each in ending:
        if signal.getsignal(each) == signal.SIG_DFL:  # `nohup` has its way.
            signal.signal(each, stop)
    yield
    for each in ending:  # Only the clearing away is left.
        signal.signal(each, signal.SIG_IGN)


@contextmanager
def whole_streams() -> Iterator[None]:
    """Buffered even under PYTHONUNBUFFERED, where Python drops the rest of a short write."""
    sys.stdout, sys.stderr = _reopened(sys.stdout), _reopened(sys.stderr)
    yield
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Reported already. Failing again as Python ends, it would give status 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _reopened(stream: TextIO | None) -> TextIO:
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY)
    return open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
