"""The search for an adapter's mistakes."""

import pytest

import verify
from replay.san import write_san
from replay.uci import PASS, parse_uci
from tests import slips
from tests.builders import HEADER, codes, game, play, play_on, release, saved, seal
from tests.reference import SHARED, known_answers, needs_reference
from tests.slips import PLANTINGS, example_games, stripped
from verify.explain import conversion

DECLARED = {"beliefs": True, "max_plies": 150}
EACH_PLANTING = pytest.mark.parametrize(
    ("slip", "plant", "words"), PLANTINGS, ids=[f"{slip}, {words}" for slip, _, words in PLANTINGS]
)


def planted(folder, games, *plants):
    for plant in plants:
        for logged in games:
            plant(logged)
    return release(folder, games, claims="A/r1,r1,A,,delta,0.5\n", declared=DECLARED)


def diagnoses(report):
    assert "cause-failed" not in codes(report.notes)
    return [note for note in report.notes if note.code == "likely-conversion"]


def named(folder):
    return [note.slip for note in diagnoses(verify.check(folder))]


@pytest.mark.parametrize("lacking", [(), ("raw", "status", "fen")])
@EACH_PLANTING
def test_a_slip_planted_throughout_is_named(tmp_path, slip, plant, words, lacking):
    if words == "before it" and lacking:
        lacking = ("raw", "status")
    report = verify.check(planted(tmp_path, stripped(example_games("A", 6), lacking), plant))
    [note] = diagnoses(report)
    assert (note.slip, note.condition, report.notes[0]) == (slip, "A", note)
    assert words in note.message
    assert report.verdict == "failed"
    of_games = [finding for finding in report.findings if finding.game]
    assert set(of_games) <= set(report.causes.folded["A"])


@EACH_PLANTING
def test_a_fault_in_half_the_games_is_never_put_down_to_the_conversion(
    tmp_path, slip, plant, words
):
    games = example_games("A", 6)
    for logged in games[:3]:
        plant(logged)
    assert named(planted(tmp_path, games)) == []


def test_two_games_are_too_few(tmp_path):
    assert named(planted(tmp_path, example_games("A", 2), slips.from_0)) == []


def test_a_few_games_with_a_slips_mark_do_not_speak_for_the_others(tmp_path):
    games = [game(name=f"A-{n}", result=("regent_capture", "black")) for n in range(3)]
    games += [game(name=f"A-{n}", result=("checkmate", "white")) for n in range(3, 10)]
    assert named(release(tmp_path, games)) == [None]


@needs_reference
@pytest.mark.parametrize(("fault", "expected"), known_answers("faults/expected.json"))
def test_no_planted_fault_is_put_down_to_the_conversion(fault, expected):
    if expected["exit"] != 2:
        assert named(SHARED / "faults" / fault) == []


def test_two_slips_at_once_are_both_named(tmp_path):
    folder = planted(tmp_path, example_games("A", 5), slips.other_winner, slips.other_colour)
    assert named(folder) == ["winner-swapped", "colour-swapped"]


def test_percentages_that_the_model_wrote_are_no_slip(tmp_path):
    games = stripped(example_games("A", 4), ["raw"])
    for ply in (ply for logged in games for ply in logged["plies"] if ply.get("belief")):
        if ply["belief"].get("candidates"):
            ply["belief"]["status"] = "incoherent"
    assert named(planted(tmp_path, games, slips.percentages)) == []


def in_san(logged):
    board = play("")
    for ply in logged["plies"]:
        play_on(board, f"{ply['shift']}>" if ply.get("shift") else "")
        turn = ply["move"]
        if turn not in (None, PASS):
            ply["move"] = write_san(board.position, parse_uci(turn), board.mover.mode)
        play_on(board, turn or "")


def in_bold(logged):
    for ply in logged["plies"]:
        if ply["move"] not in (None, PASS):
            ply["move"] = f"**{ply['move']}**"


@pytest.mark.parametrize("respell", [in_san, in_bold])
@pytest.mark.parametrize(
    ("slip", "plant"),
    [
        ("shifts-left-out", slips.no_shifts),
        ("shifts-misplaced", slips.moved("shift", 1)),
        ("plies-sorted-as-text", slips.as_text),
        ("plies-sorted-as-text", slips.as_text_and_counted),
    ],
)
def test_a_slip_is_named_though_it_kept_the_writer_from_reading_moves(
    tmp_path, slip, plant, respell
):
    with verify.ReleaseWriter(tmp_path / "r", name="test") as writer:
        writer.add_condition("A", max_plies=150)
        for logged in example_games("A", 5):
            respell(logged)
            plant(logged)
            keys = {key: logged[key] for key in ("condition", "model_color", "plies")}
            writer.add_game(logged["game"], **keys, **logged["result"])
    assert named(tmp_path / "r") == [slip]


def with_claims_of_the_proper_order(folder, games, reordered):
    rows = [
        f"{of[0]}{len(of)}/{recipe}/{field},{recipe},{of},,{field},"
        for of in ("A", "C", "A vs C")
        for recipe in ("r1", "r2")
        for field in ("delta", "lo", "hi")
    ]
    release(folder / "proper", games, claims="\n".join(rows), declared=DECLARED)
    cells = verify.check(folder / "proper").cells
    claims = "".join(f"{row}{cell.computed:.5f}\n" for row, cell in zip(rows, cells, strict=True))
    return release(folder / "r", reordered, claims=claims, declared=DECLARED)


@pytest.mark.parametrize("first", [0, 1])
def test_games_sorted_as_text_are_named_in_their_own_condition(tmp_path, first):
    own, others = example_games("A", 13), example_games("C", 12)
    as_text = [own[n - first] for n in sorted(range(first, 13 + first), key=str)]
    report = verify.check(with_claims_of_the_proper_order(tmp_path, own + others, as_text + others))
    assert [(note.slip, note.condition) for note in diagnoses(report)] == [
        ("games-sorted-as-text", "A")
    ]
    assert set(report.causes.folded["A"]) == set(report.findings)


def test_another_order_of_games_is_no_known_slip(tmp_path):
    games = example_games("A", 13) + example_games("C", 3)
    assert named(with_claims_of_the_proper_order(tmp_path, games, games[::-1])) == []


def test_where_no_slip_fits_one_record_stands_beside_the_format(tmp_path):
    games = [game(name=f"A-{n}", at={3: {"opponent_regent": "king"}}) for n in range(4)]
    report = verify.check(release(tmp_path, games))
    [note] = diagnoses(report)
    assert "slip" not in note.to_json()
    assert (
        '{"ply": 3, "opponent_regent": "king"}. The format wants "opponent_regent"' in note.message
    )
    assert not report.causes.folded


def test_lines_that_are_no_games_and_beliefs_in_another_shape_are_shown_too(tmp_path):
    games = [game(name=f"A-{n}", model_color="w") for n in range(3)]
    [note] = diagnoses(verify.check(release(tmp_path / "schema", games)))
    assert 'model_color is "w"' in note.message
    at = {ply: {"belief": {"candidates": "e8: 1"}} for ply in (1, 3, 5, 7, 9)}
    [note] = diagnoses(
        verify.check(planted(tmp_path / "shape", [game(name=f"A-{n}", at=at) for n in range(3)]))
    )
    assert '"candidates": "e8: 1"' in note.message


def test_the_terminal_folds_what_follows_and_the_json_keeps_it(tmp_path, cli):
    folder = planted(tmp_path, example_games("A", 4), slips.restate(slips.own, after=False))
    saved(folder / "claims.csv", HEADER + "A/games,games,A,,games,5\n")
    out = cli("check", seal(folder)).out
    assert out.index("likely-conversion") < out.index("claim-mismatch")
    assert "4 errors may follow" in out
    assert "game A-0001" not in out
    assert "game A-0001" in cli("check", folder, "-v").out
    assert cli("check", folder, "--json").out.count('"code": "regent-mismatch"') == 4


def test_a_clean_check_tries_no_slip(tmp_path, monkeypatch):
    tried = []
    monkeypatch.setattr(conversion, "read_samples", lambda *asked: tried.append(asked) or [])
    assert not verify.check(
        release(tmp_path, example_games("A", 4), "", {"max_plies": 150})
    ).findings
    assert not tried
