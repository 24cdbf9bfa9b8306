"""Releases that the kit knows by name."""

from importlib.resources import files
from pathlib import Path

from verify.design import DESIGN

MANIFESTS = Path(str(files("verify.manifests")))


def known_releases() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(MANIFESTS.glob(f"*/{DESIGN}"))}
