"""One reading that would account for many faults at once."""

from typing import NamedTuple


class Explanation(NamedTuple):
    reading: str  # key=value; for the rules, perhaps several with spaces between
    kind: str  # "scoring" or "rules"
    accounts_for: int  # mismatching cells, or games that do not replay
    out_of: int
    could_be_chance: bool
    message: str
