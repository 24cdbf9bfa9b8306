"""Run a function on each input in a fork of its own, so that no input can affect another."""

import os
import pickle
import resource
import shutil
import signal
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 4 << 30
MOST_SECONDS = 120  # by the clock, for a fork that waits for ever


def in_forks(function, inputs, jobs):
    """Yield each input with its result, as they finish. A fork that died gives None."""
    running = {}
    for item in inputs:
        folder = Path(tempfile.mkdtemp())
        process = os.fork()
        if not process:
            _work(function, item, folder)
        running[process] = item, folder
        if len(running) == jobs:
            yield _next_finished(running)
    while running:
        yield _next_finished(running)


def _work(function, item, folder):
    """In the fork: compute in silence and within limits, save the result, and exit."""
    try:
        os.setsid()
        silence = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(silence, stream)
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        signal.alarm(MOST_SECONDS)
        tempfile.tempdir = str(folder)
        (folder / "result").write_bytes(pickle.dumps(function(item)))
    except BaseException:
        (folder / "error").write_text(traceback.format_exc())
    finally:
        os._exit(0)


def _next_finished(running):
    process, _ = os.wait()
    item, folder = running.pop(process)
    with suppress(ProcessLookupError):
        os.killpg(process, signal.SIGKILL)  # the workers that it left behind
    if (folder / "error").exists():
        print((folder / "error").read_text())
    saved = folder / "result"
    result = pickle.loads(saved.read_bytes()) if saved.exists() else None
    shutil.rmtree(folder, ignore_errors=True)
    return item, result
