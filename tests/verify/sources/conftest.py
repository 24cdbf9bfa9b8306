import socket

import pytest

from tests.builders import release
from tests.server import Server, files_of
from verify.sources import transfer
from verify.sources.cache import cache_folder


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    look_up = socket.getaddrinfo

    def guarded(host, *more, **keywords):
        assert host == "127.0.0.1", f"a test would have reached {host}"
        return look_up(host, *more, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def store():
    """Another host: its port differs."""
    running = Server()
    yield running
    running.stop()


@pytest.fixture
def files(tmp_path):
    return files_of(release(tmp_path / "release"))


@pytest.fixture
def waits(monkeypatch):
    """Lists the seconds that the kit would wait before it tries again, and spares the wait."""
    asked = []
    monkeypatch.setattr(transfer.Client, "_wait", lambda _, seconds, why: asked.append(seconds))
    return asked


@pytest.fixture
def failure(cli):
    """The message of a check that cannot start, which must leave the cache empty."""

    def call(*arguments):
        ran = cli("check", *arguments)
        assert (ran.code, ran.out) == (2, "")
        assert {path.name for path in cache_folder().glob("v1/*/*")} <= {"lock"}
        return ran.err

    return call
