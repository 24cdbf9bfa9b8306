"""Simulated releases whose claims an independent implementation printed, to ten decimals."""

import pytest

import verify
from tests.reference import ROOT


@pytest.mark.parametrize("name", ["coverage", "edge", "readings", "robustness"])
def test_every_cell_matches(name):
    report = verify.check(ROOT / "tests/releases" / name)
    assert report.verdict == "verified"
    assert {cell.verdict for cell in report.cells} <= {"match", "stated"}
