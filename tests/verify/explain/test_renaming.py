"""The `--map` that is proposed where claims and logs name their conditions differently."""

import json
import re

import pytest

from tests.builders import HEADER, edit_design, game, release, saved


def study(folder, **conditions):
    """Each condition is its identifier, ceiling and number of games."""
    games = []
    for name, (identifier, ceiling, size) in conditions.items():
        config = {"identifier": identifier, "inference": {"max_output_tokens": ceiling}}
        games += [game(name=f"{name}-{n}", config=config, seed=n) for n in range(size)]

    def declare(design):
        for logged in games:
            design["conditions"][logged["condition"]]["config"] = logged["config"]

    claims = "".join(
        f"{name}/games,games,{name},,games,{size}\n" for name, (*_, size) in conditions.items()
    )
    return edit_design(release(folder, games, claims), declare)


@pytest.fixture
def theirs(tmp_path):
    return study(tmp_path / "t", A=("lite", 4096, 2), B=("lite", 16384, 2), old=("lite", 4096, 1))


def proposal(cli, *arguments):
    report = json.loads(cli("check", *arguments, "--json").out)
    messages = [note["message"] for note in report["notes"] if note["code"] == "map-proposed"]
    return report, " ".join(messages)


def test_the_proposal_is_not_applied_and_works_as_printed(tmp_path, cli, theirs):
    ours = study(tmp_path / "o", x=("lite", 16384, 2), y=("lite", 4096, 1), z=("lite", 4096, 2))
    report, message = proposal(cli, ours, "--claims", theirs)
    flags = re.findall(r"--map \w+=\w+", message)
    assert flags == ["--map A=z", "--map B=x", "--map old=y"]
    assert {cell["verdict"] for cell in report["cells"]} == {"unchecked"}
    assert " ".join(flags) in cli("check", ours, "--claims", theirs).out
    report, message = proposal(cli, ours, "--claims", theirs, *" ".join(flags).split())
    assert (report["verdict"], message) == ("verified", "")
    assert "A=" not in proposal(cli, ours, "--claims", theirs, "--map", "A=z")[1]


@pytest.mark.parametrize(
    ("ours", "words"),
    [
        ({"x": ("models/Lite", 16384, 3)}, "--map B=x "),
        ({"x": ("pro", 4096, 2)}, "No printed number uses x"),
        ({"x": ("lite", 4096, 3)}, "LOGGED. x could be A, old."),
        ({"A": ("lite", 4096, 1), "old": ("lite", 4096, 2)}, "--map A=old --map old=A "),
    ],
)
def test_only_what_the_designs_bear_out_is_proposed(tmp_path, cli, theirs, ours, words):
    assert words in proposal(cli, study(tmp_path / "o", **ours), "--claims", theirs)[1]


def test_a_plain_file_suggests_by_its_printed_sizes(tmp_path, cli):
    claims = saved(tmp_path / "c.csv", HEADER + "a,games,A,,games,2\nb,games,B,,games,1\n")
    ours = study(tmp_path / "o", x=("m", 1, 1), y=("m", 1, 2))
    assert "--map A=y --map B=x" in proposal(cli, ours, "--claims", claims)[1]
