"""What the table `design` says that a contrast holds fixed and varies."""

import pytest

import verify
from tests.builders import game, release
from verify.explain.contrasts import design_rows
from verify.explain.study import Study


@pytest.mark.parametrize(
    ("first", "second", "fixed", "varies"),
    [
        ({"a": 1, "b": None}, {"a": 1}, "identifier (m); instrument", "only the games"),
        ({"a": 1, "b": 1}, {"a": 1, "b": True}, "identifier (m)", "instrument (b)"),
        ("v1", "v2", "identifier (m)", "instrument (v1 vs v2)"),
        ("v1", {}, "identifier (m)", "instrument"),
    ],
)
def test_a_declared_setting_is_either_fixed_or_varied(tmp_path, first, second, fixed, varies):
    games = [
        game(name=name, config={"identifier": "m", "instrument": instrument})
        for name, instrument in (("A-1", first), ("B-1", second))
    ]
    report = verify.check(release(tmp_path, games, "x,games,A vs B,,wins,0\n"))
    [row] = design_rows(Study(report, report.stages.ledger.claims))
    assert (row.fixed, row.varies) == (fixed, varies)
