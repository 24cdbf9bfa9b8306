"""Check a Regent Chess release. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verify.terms.errors import VerifyError

if TYPE_CHECKING:
    from verify.api import check, decisions, events, open_release, recompute, replay_game
    from verify.make.experiment.prompts import prompted_player
    from verify.make.writer.writer import ReleaseWriter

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

_ELSEWHERE = {"ReleaseWriter": "make.writer.writer", "prompted_player": "make.experiment.prompts"}


def __getattr__(name: str) -> Any:
    # On first use, so that `verify-release --help` starts without numpy.
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(import_module(f"verify.{_ELSEWHERE.get(name, 'api')}"), name)
