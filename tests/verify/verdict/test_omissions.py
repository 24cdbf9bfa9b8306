"""What a release puts forward and the check did not read or compare leaves it incomplete."""

import json

import pytest

import verify
from tests.builders import (
    COMPRESS,
    EXAMPLE,
    HEADER,
    QUIET,
    belief,
    believing,
    codes,
    game,
    log_of,
    release,
)
from verify.explain.study import Study
from verify.explain.table_parts import write_claims
from verify.explain.tables import TABLES, build_tables
from verify.verdict.run import examine

ONE_GAME = believing([0.5])
ROWS = "conclusion,where,statement,test\n"


def gaps(folder, games=ONE_GAME, claims=None, **keys):
    """Each gap's code and place. Any gap must leave the release incomplete."""
    report = verify.check(release(folder, games, claims, **keys))
    assert report.findings == []
    assert report.verdict == ("incomplete" if report.gaps else "verified")
    assert [gap["message"] for gap in report.to_json()["gap_details"]] == report.gaps
    return [(gap.code, gap.cell or gap.file or gap.condition) for gap in report.gap_details]


def test_a_default_that_the_paper_rules_out(tmp_path):
    rows = "a,r1,A,averaging=games,events,1\nb,r1,A,,events,1\nn,games,A,,games,1"
    readings = {"averaging": "games"}
    assert gaps(tmp_path, claims=rows, readings=readings) == [("ruled-out-default", "release.json")]
    report = verify.check(tmp_path)
    assert (report.gap_details[0].cells, report.reservations[0].cells) == (("b",), ("a",))
    assert gaps(tmp_path, readings=readings) == []  # The one claim does not depend on it.


@pytest.mark.parametrize(
    "row",
    [
        "r1,A,,delta,0e9",
        "r1,A,,delta,<=1",
        "r1,A,,model,>=0",
        "r1,A,,events,>-1",
        "r1,A,,events,>=0",
        "games,A,,win_rate,<=100%",
        "games,A,,win_rate,<2",
    ],
)
def test_a_number_whose_agreement_shows_nothing_is_unchecked(tmp_path, row):
    assert gaps(tmp_path, claims=f"n,games,A,,games,1\nc,{row}") == [("cells-unchecked", None)]
    assert verify.check(tmp_path).gap_details[0].cells == ("c",)


@pytest.mark.parametrize(
    ("printed", "verdict"), [("1", "unchecked"), ("0.7", "match"), ("0", "mismatch")]
)
def test_a_rate_printed_as_a_whole_number(tmp_path, printed, verdict):
    games = [game(name="A-1"), game(name="A-2"), game(QUIET, "A-3")]
    [cell] = verify.check(release(tmp_path, games, f"c,games,A,,win_rate,{printed}")).cells
    assert cell.verdict == verdict


@pytest.mark.parametrize(("chance", "verdict"), [(0.0621, "match"), (0.0619, "unchecked")])
def test_a_printed_zero_may_hide_less_than_a_thousandth(tmp_path, chance, verdict):
    [cell] = verify.check(release(tmp_path, believing([chance]), "c,r1,A,,delta,0.00")).cells
    assert cell.verdict == verdict


@pytest.mark.parametrize(
    ("row", "is_misnamed"),
    [
        ("t/C/n,games,A,,games,1", True),
        ("t/A/C,games,A,,games,1", False),
        ("t/A-vs-x/C,games,A,,games,1", False),
        ("t/A-vs-C/n,games,A,,games,1", False),
        ("table1/A/r1,r1,A,,events,1", True),
        ("table1/A/r1,r1,max(A C),,delta,-0.6289", True),
        ("table1/A/r1,r1,min(A),,delta,-0.6289", True),
        ("table1/A/r1,r1,A,min_ply=9,delta,-0.6289", True),
        ("table1/A/r1,r1,min(A C),,delta,-0.7189", True),
        ("persistence/4k/r1,r1,C vs A,,delta,-0.09", True),
        ("persistence/4k/r1,r1,A vs C,,delta,0.09", False),
        ("table1/A/r1,stated,,,,7", True),
        ("table1/A/r1,r1,A,min_ply=8 first_ply=0,delta,-0.6289", False),
        ("table1/A/r1,r1,A+C,,events,2", False),
        ("capture/terra/ratio,stated,,,,7", False),  # The paper's row is only our guess.
    ],
)
def test_a_name_that_promises_another_quantity(tmp_path, row, is_misnamed):
    games = believing([0.5]) + believing([0.6], "C")
    found = gaps(tmp_path, games, f"n,games,A+C,,games,2\n{row}")
    assert found == is_misnamed * [("misnamed-cell", row.partition(",")[0])]


def test_a_condition_may_share_a_part_of_one_of_the_papers_names(tmp_path):
    rows = "persistence/4k/r1,r1,A vs C,,delta,0.09"
    games = believing([0.5]) + believing([0.6], "C") + believing([0.7], "4k")
    assert gaps(tmp_path, games, rows) == []


@pytest.mark.slow
def test_our_own_tables_misname_nothing_under_the_papers_condition_names(tmp_path):
    study = Study(examine(verify.open_release(EXAMPLE)))
    claims = tmp_path / "claims.csv"
    claims.write_text(write_claims(study, build_tables(study, list(TABLES)), blank=True), "utf-8")
    report = verify.check(EXAMPLE, claims=claims)
    assert any("/terra/" in cell.cell for cell in report.cells)
    assert "misnamed-cell" not in codes(report.gap_details)


@pytest.mark.parametrize(
    ("keys", "file"),
    [
        ({"declared": {"model_whites": 9}}, "release.json"),
        ({"games": [game(at={1: {"move_statsu": "illegal"}})]}, "games/A.jsonl"),
        ({"games": [game(sead=3)]}, "games/A.jsonl"),
    ],
)
def test_an_ignored_key_in_place_of_a_known_one(tmp_path, keys, file):
    assert gaps(tmp_path, **keys) == [("key-ignored", file)]
    assert "key-ignored" not in codes(verify.check(tmp_path).notes)


@pytest.mark.parametrize(
    "keys",
    [
        {"declared": {"game": 9}},
        {"games": [game(at={1: {"shifts": 0}})]},
        {"games": [game(sead=3), game(name="A-2", seed=4)]},
    ],
)
def test_an_ignored_key_beside_the_known_one_is_a_note(tmp_path, keys):
    assert gaps(tmp_path, **keys) == []
    assert codes(verify.check(tmp_path).notes) == ["key-ignored"]


def test_a_listed_file_of_games_or_claims_that_is_not_read(tmp_path):
    files = {
        "dropped.txt": b"A title\n" + log_of([game(name="A-99")]),
        "indented.json": json.dumps(game(name="A-97"), indent=1),
        "list.json": json.dumps([game(name="A-96")]),
        "empty.json": "[]",
        "torn.json": "[",
        "other.json": "[[], 3]",
        "more.csv": HEADER + "x,games,A,,games,7",
        "old.csv": ROWS + "c,,s,n > 99",
        "README.MD": HEADER,
        "notes.txt": '{"plies": 3}',
        "picture.png": b"\x89PNG\xff\0\1",
        "picture.raw": b'"plies"\xff',
        "prose.txt": '"plies" are half-moves',
        "torn.gz": COMPRESS[".gz"](log_of([game()]))[:30],
        "zipped.dat": COMPRESS[".gz"](log_of([game(name="A-98")])),
    }
    unread = ["dropped.txt", "indented.json", "list.json", "more.csv", "old.csv", "zipped.dat"]
    assert gaps(tmp_path, files=files) == [("unread-file", name) for name in unread]
    given = verify.check(tmp_path, claims=tmp_path / "claims.csv")
    assert [gap.file for gap in given.gap_details] == [
        name for name in unread if ".csv" not in name
    ]


SAID = json.dumps(belief(d5=1))


@pytest.mark.parametrize(
    ("record", "is_unread"),
    [
        ({"text": SAID}, True),
        ({"text": SAID, **belief(e8=1)}, True),
        ({"text": SAID, **belief(d5=1)}, False),
        ({"text": SAID, "raw": ""}, True),
        ({"text": f"<think>{SAID}</think> I cannot say.", "raw": " I cannot say."}, False),
        ({"text": f"<thought>{SAID}", "raw": ""}, False),
        ({"text": f"<think>hm</think>{SAID}", "raw": ""}, True),
    ],
)
def test_a_belief_in_text_that_the_record_lacks(tmp_path, record, is_unread):
    [logged] = believing([0.5])
    logged["plies"][8]["belief"] = record
    assert gaps(tmp_path, [logged]) == is_unread * [("unread-text", "A")]


@pytest.mark.parametrize(("color", "ply"), [("white", 9), ("black", 1), ("white", 2)])
def test_beliefs_on_only_some_moves_or_only_the_opponents(tmp_path, color, ply):
    games = [game(at={ply: {"belief": belief(e8=1)}}, model_color=color)]
    assert gaps(tmp_path, games) == [("beliefs-skipped", "A")]
    allowed = verify.check(tmp_path, allow="beliefs-skipped", strict=True)
    assert (allowed.verdict, codes(allowed.reservations)) == ("verified", ["beliefs-skipped"])


def test_allowing_one_gap_leaves_the_others_of_its_stage(tmp_path):
    folder = release(tmp_path, [game(at={9: {"belief": belief(e8=1)}})], declared={"Seeds": [1]})
    report = verify.check(folder, allow="beliefs-skipped")
    assert (report.verdict, codes(report.gap_details)) == ("incomplete", ["key-ignored"])


FOUR_CELLS = "".join(f"{name},r1,A,,events,1\n" for name in "abcd")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"claims": FOUR_CELLS, "readings": {"averaging": "games"}},
            "release.json declares that each game is averaged first, so that all games weigh the "
            "same (averaging=games). The paper rules that out. It applies to 4 numbers: a, b, c "
            "and 1 more.",
        ),
        (
            {"games": ONE_GAME + believing([0.6], "C"), "claims": "t/C/n,games,A,,games,1"},
            "The name t/C/n says C, but its row computes A.",
        ),
        (
            {"claims": "table1/A/r1,r1,A,,events,1"},
            "In the paper, table1/A/r1 is delta of r1 of A. Here its row computes something else.",
        ),
        (
            {"claims": FOUR_CELLS + "correction/C/opportunities/before,stated,,,,1"},
            "In the paper, correction/C/opportunities/before is opportunities of opportunity of C "
            "with en_passant=ignored. Here no recipe computes it.",
        ),
        (
            {"files": {"old.txt": log_of(ONE_GAME)}},
            "old.txt holds games, but no condition names it. They were not replayed.",
        ),
        (
            {"files": {"old.csv": HEADER}},
            "old.csv holds claims, which were not checked. Only claims.csv is read.",
        ),
        (
            {"games": [game(at={n: {"belief": {"text": SAID}} for n in (1, 3, 5, 7, 9)})]},
            "In 5 replies of A, `text` holds a belief that the record lacks or differs from. Only "
            "the record was scored. Log the text as `raw` to have it checked.",
        ),
        (
            {"games": [game(at={1: {"belief": belief(e8=1)}})]},
            "Only 1 of the model's 5 moves in A have a belief. `beliefs: false` excuses the "
            "others, so the scores may be based on a selection.",
        ),
        (
            {"games": [game(at={2: {"belief": belief(e1=1)}})]},
            "In 1 game of A, only the opponent has beliefs, and they are not scored. Check "
            "`model_color`.",
        ),
    ],
)
def test_what_users_are_told(tmp_path, keys, message):
    assert verify.check(release(tmp_path, **{"games": ONE_GAME} | keys)).gaps == [message]


@pytest.mark.parametrize(
    ("name", "lines_above", "is_unread"),
    [("x.txt", 19, True), ("x.txt", 20, False), ("x.MD", 0, True), ("x.MD", 1, False)],
)
def test_a_game_is_sought_below_a_title_but_not_within_prose(
    tmp_path, name, lines_above, is_unread
):
    files = {name: lines_above * b'The "plies" follow.\n' + log_of(ONE_GAME)}
    assert gaps(tmp_path, files=files) == is_unread * [("unread-file", name)]


def test_values_from_copied_games_do_not_exit_with_0(tmp_path, cli):
    for chances, status in (([0.5, 0.6], 0), ([0.5, 0.5], 3)):
        folder = release(tmp_path, believing(chances))
        assert cli("recompute", folder, "--recipe", "r1", "--of", "A").code == status
