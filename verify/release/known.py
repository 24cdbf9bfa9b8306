"""Releases that the kit knows by name."""

import json
from pathlib import Path
from typing import NamedTuple

from verify.release.design import DESIGN
from verify.terms.data import MANIFESTS

PAPER = "paper"  # the built-in ledger
PINS = MANIFESTS / "pins.json"


class Pin(NamedTuple):
    source: str
    fingerprint: str


def known_releases() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(MANIFESTS.glob(f"*/{DESIGN}"))}


def pins() -> dict[str, Pin]:
    """Names whose logs are archived elsewhere."""
    return {name: Pin(**pin) for name, pin in json.loads(PINS.read_bytes()).items()}
