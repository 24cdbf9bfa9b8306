"""Check a Regent Chess release. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verify.errors import VerifyError

if TYPE_CHECKING:
    from verify.api import check, decisions, events, open_release, recompute, replay_game
    from verify.authoring.writer import ReleaseWriter
    from verify.simulation.prompts import prompted_player

__all__ = [
    "ReleaseWriter",
    "VerifyError",
    "check",
    "decisions",
    "events",
    "open_release",
    "prompted_player",
    "recompute",
    "replay_game",
]

_ELSEWHERE = {"ReleaseWriter": "authoring.writer", "prompted_player": "simulation.prompts"}


def __getattr__(name: str) -> Any:
    # On first use, so that `verify-release --help` starts without numpy.
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(import_module(f"verify.{_ELSEWHERE.get(name, 'api')}"), name)
