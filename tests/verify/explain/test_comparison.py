"""`compare`: two conditions side by side."""

import json

import pytest

import verify
from tests.builders import (
    believing,
    release,
)


def test_sides_that_share_games_are_no_replication(tmp_path, cli):
    def side(name, games):
        config = {"identifier": "m", "serving_period": name}
        renamed = [logged | {"game": name + logged["game"], "config": config} for logged in games]
        return f"{release(tmp_path / name, renamed)}:A"

    first, second = believing([0.5, 0.6], seed=1), believing([0.7, 0.8], seed=1)
    x, shared, apart = side("x", first), side("y", [second[0], first[1]]), side("z", second)
    answers = [json.loads(cli("compare", x, y, "--json").out) for y in (shared, apart)]
    assert [(answer["shared_games"], answer["question"]) for answer in answers] == [
        (1, "same-games"),
        (0, "replication"),
    ]
    assert "no replication" in (out := cli("compare", x, shared).out)
    assert "share 1 game," in out


@pytest.mark.slow
def test_compare_gives_the_contrast_that_the_release_claims(cli):
    told = json.loads(cli("compare", "example:A", "example:C", "--json").out)
    cells = verify.recompute("example", "contrast/4k/").cells
    assert list(told["contrast"]["r1"].values()) == [cell.computed for cell in cells]
    assert (told["differing"], told["question"]) == (["identifier"], "persistence")
    assert "verdict" not in told


def test_compare_with_the_paper_uses_its_printed_values_and_says_so(cli):
    ran = cli("compare", "example:A", "paper:A")
    assert ran.code == 0
    for part in (
        "+0.0242 [+0.0108, +0.0363]",
        "as printed",
        "reconstructions",
        "SIMULATED",
    ):
        assert part in ran.out
    assert "no condition" in cli("compare", "example:a", "paper:A").err
    assert "RELEASE:CONDITION" in cli("compare", "example", "paper:A").err
