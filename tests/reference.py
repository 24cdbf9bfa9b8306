"""Data with known answers from an independent implementation, kept beside the checkout."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
IN_CI = bool(os.environ.get("CI"))

needs_reference = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the reference data is not beside the checkout"
)


def known_answers(name):
    """For parametrize. Without the data there is one case, which `needs_reference` skips."""
    path = SHARED / name
    if not path.is_file():
        return [("no reference data", None)]
    answers = json.loads(path.read_bytes())
    return list(answers.items() if isinstance(answers, dict) else enumerate(answers))
