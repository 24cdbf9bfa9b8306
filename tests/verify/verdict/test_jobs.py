"""The check in several processes."""

import os
import signal
import sys

import pytest

from tests.builders import game, release
from verify.verdict import logs as stage
from verify.verdict import reader


@pytest.fixture
def long_log(tmp_path, monkeypatch):
    """Many batches of one log, with a fault in every seventh game."""
    monkeypatch.setattr(reader, "_BATCH_BYTES", 5000)
    games = [game("e2e5" if n % 7 == 0 else "e2e4", name=f"A-{n % 90}") for n in range(100)]
    return release(tmp_path / "r", games)


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_report(long_log, cli):
    for source in (long_log, "example"):
        reports = {cli("check", source, "--json", "-j", jobs) for jobs in (1, 2, 5)}
        assert len(reports) == 1
    assert cli("check", long_log, "-v", "-j1") == cli("check", long_log, "-v", "-j3")


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker inherits the patch")
def test_a_killed_worker_gives_an_error_and_no_verdict(long_log, cli, monkeypatch):
    examine, parent = stage._replay_batch, os.getpid()

    def dying(batch):
        if batch.lines and batch.lines[0][0] > 50 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return examine(batch)

    monkeypatch.setattr(stage, "_replay_batch", dying)
    ran = cli("check", long_log, "-j2")
    assert (ran.code, ran.out) == (4, "")
    assert "worker process died" in ran.err
