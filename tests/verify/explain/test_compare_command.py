import json

import pytest

import verify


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
