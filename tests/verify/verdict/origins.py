"""Checks a small release as if its claims were the paper's, or someone else's."""

from dataclasses import replace

import verify
from verify.release.ledger import read_ledger
from verify.verdict.request import Request
from verify.verdict.run import check


def check_as(origin, folder):
    """Check a release as if its claims had come from elsewhere."""
    opened = verify.open_release(folder)
    ledger = read_ledger(opened)
    claims = tuple(replace(claim, origin=origin) for claim in ledger.claims)
    return check(opened, replace(ledger, claims=claims), [], Request())
