import pytest

from tests.models import KEY, Models
from verify.experiment import calls
from verify.render import layout


@pytest.fixture
def models(monkeypatch):
    running = Models()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MOCK_KEY", KEY)
    yield running
    running.stop()


@pytest.fixture(params=["openai", "gemini"])
def transport(request):
    return request.param


@pytest.fixture
def backoffs(monkeypatch):
    """Lists the attempts after which the kit would back off, and spares the wait."""
    attempts = []
    monkeypatch.setattr(calls, "backoff", lambda attempt: attempts.append(attempt) or 0)
    return attempts


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(cli, models, tmp_path, out, monkeypatch):
    """Writes a plan for the mock, with this one condition unless others are given, and runs it."""
    monkeypatch.setattr(layout, "line_width", lambda: 1000)  # so that no line is wrapped

    def call(*flags, condition=None, out=out, **plan):
        plan.setdefault("conditions", {"A": condition or {}})
        return cli("run", models.plan(tmp_path / "plan.toml", **plan), out, *flags)

    return call
