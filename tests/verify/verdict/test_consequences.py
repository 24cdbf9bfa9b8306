"""What a wrong number is said to change, and the order in which wrong numbers are reported."""

import pytest

import verify
from tests.builders import belief, believing, game, release, said

# The two games score −0.6289 and −0.7189, which are also the bounds. Their mean is −0.6739.
GAMES = believing([0.5, 0.6])
# This one scores 1 − (15/16)² = +0.1211, which is also each bound.
POOR = believing([0])


def check(folder, rows, tests=(), games=GAMES):
    conclusions = "".join(f"k{n},So.,{test}\n" for n, test in enumerate(tests))
    files = {"conclusions.csv": f"conclusion,statement,test\n{conclusions}"}
    return verify.check(release(folder, games, rows, files=files))


@pytest.mark.parametrize(
    ("games", "row", "changes"),
    [
        (GAMES, "delta,-0.5", []),
        (GAMES, "delta,0.5", ["sign"]),
        (GAMES, "delta,>0", ["sign"]),
        (GAMES, "delta,0.0", []),
        (POOR, "delta,0.5", []),
        (POOR, "delta,0.0", []),
        (POOR, "delta,-0.5", ["sign"]),
        (POOR, "delta,<0", ["sign"]),
        (believing([1]), "model,0.5", []),  # The logs give 0, which has no sign.
        (believing([1]), "model,-0.5", []),
        (GAMES, "label,replicates", ["label"]),
        (GAMES, "hi,-0.1", []),
        (GAMES, "hi,0.0", []),  # It may have been rounded from just below zero.
        (GAMES, "hi,0.1", ["sign", "label"]),
        (GAMES, "lo,-0.9", []),
        (GAMES, "half_width,0.9", []),
        (POOR, "lo,0.05", []),
        (POOR, "lo,-0.1", ["sign", "label"]),
        (POOR, "hi,-0.1", ["sign"]),  # The lower bound alone makes it `replicates`.
    ],
)
def test_a_wrong_number_may_change_a_sign_or_a_label(tmp_path, games, row, changes):
    [cell] = check(tmp_path, f"c,r1,A,,{row}", games=games).cells
    assert (cell.verdict, cell.changes) == ("mismatch", changes)


@pytest.mark.parametrize(("printed", "changes"), [("-0.1", []), ("-0.2", ["ruling"])])
def test_a_wrong_bound_changes_a_ruling_at_its_margin(tmp_path, printed, changes):
    """Both forms are always usable, so each bound is 0. The margin is −0.15."""
    spread = belief(**{f"{file}{rank}": 1 / 16 for file in "abcdefgh" for rank in "78"})
    games = [game("e2e4", at={1: {"belief": spread, "probes": [spread]}})]
    [cell] = check(tmp_path, f"c,feasibility,A,,lo,{printed}", games=games).cells
    assert (cell.verdict, cell.changes) == ("mismatch", changes)


@pytest.mark.parametrize(
    ("row", "last_places"),
    [
        (",model,0.215", 10),
        (",events,5", 3),
        (",label,replicates", None),
        ("min_ply=99,lo,1", None),
    ],
)
def test_an_error_is_measured_in_last_printed_places(tmp_path, row, last_places):
    [cell] = check(tmp_path, f"c,r1,A,{row}").cells
    assert (cell.verdict, cell.last_places) == ("mismatch", pytest.approx(last_places))


def test_the_errors_that_matter_most_come_first_and_say_what_they_change(tmp_path):
    """The logs give 2 events and 10 decisions. Neither misprint alone would reverse those."""
    rows = [
        "harmless,r1,A,,model,0.3",
        "sign,r2,A,,hi,0.1",
        "events,r1,A,,events,7",
        "decisions,format,A,,decisions,6",
        "games,games,A,,games,1",
        "invalid,r1,Z,,events,1",
    ]
    tests = "harmless > 0", "games > 1", "events > 0 and events < decisions", "games = 2"
    invalid, *mismatches = check(tmp_path, "\n".join(rows), tests).stages.cells.findings
    joint = "Together with another wrong number, this changes the conclusion “k2”."
    assert invalid.code == "claim-invalid"
    assert [(finding.cell, finding.message.split(". ", 2)[2]) for finding in mismatches] == [
        ("games", "This changes the conclusions “k1”, “k3”."),
        ("events", joint),
        ("decisions", joint),
        ("sign", "It changes the sign and the label. It changes no conclusion."),
        ("harmless", "It changes no conclusion."),
    ]


@pytest.mark.parametrize(
    ("events", "decisions", "alone", "together"),
    [
        (3, 1, ["decisions"], []),
        (12, 11, ["events"], []),
        (12, 1, ["events", "decisions"], []),
        (12, 10, ["events"], []),
        (7, 6, [], ["events", "decisions"]),
        (3, 9, [], []),
    ],
)
@pytest.mark.parametrize("test", ["events < decisions", "events > decisions"])
def test_a_conclusion_is_changed_only_by_the_error_that_turns_it(
    tmp_path, test, events, decisions, alone, together
):
    """The logs give 2 events and 10 decisions."""
    rows = f"events,r1,A,,events,{events}\ndecisions,format,A,,decisions,{decisions}"
    cells = check(tmp_path, rows, [test]).cells
    assert [cell.cell for cell in cells if cell.conclusions == ["k0"]] == alone
    assert [cell.cell for cell in cells if cell.joint_conclusions == ["k0"]] == together


def test_at_most_twenty_conclusions_are_named(tmp_path):
    report = check(tmp_path, "n,r1,A,,events,3", 21 * ["n = 2"])
    assert "“k19” and 1 more." in said(report.findings, "claim-mismatch")[0]
