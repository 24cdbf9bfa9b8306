"""A test for each rule: the release that gets the reservation, and the nearest that does not."""

import pytest

import verify
from tests.builders import (
    HEADER,
    QUIET,
    belief,
    believing,
    codes,
    game,
    release,
    said,
    saved,
)
from tests.verify.verdict.origins import check_as
from verify.codes import CODES

# Naming the truth with p scores (1 − p)² − (15/16)²: −0.6289 at 0.5, and above zero below 1/16.
TWENTY = believing(n / 100 for n in range(41, 61))
NEAR_ZERO = believing([0.0625 + (n - 9.5) / 400 + 0.0062 for n in range(20)])
UNSEEDED = {"replicates": 200}
ROWS = "conclusion,where,statement,test\n"


def check(folder, games=TWENTY, claims=None, **keys):
    report = verify.check(release(folder, games, claims, **keys))
    assert (report.verdict, report.exit_code) == ("verified", 0), report.findings or report.gaps
    return report


def reserved(report):
    return [(found.code, found.cell or found.condition) for found in report.reservations]


def test_a_sound_release_has_none(tmp_path):
    report = check(tmp_path, claims="d,r1,A,,delta,-0.6306\nl,r1,A,,label,contradicts")
    assert (report.reservations, report.headline) == ([], "verified")
    assert verify.check(tmp_path, strict=True).verdict == "verified"


def test_strict_turns_a_reservation_into_incomplete(tmp_path, cli):
    report = check(tmp_path, believing([0.5, 0.6]), "l,r1,A,,label,contradicts")
    assert report.headline == "verified, with 1 reservation"
    for command in (["check", tmp_path], ["recompute", tmp_path, "l"]):
        assert (cli(*command).code, cli(*command, "--strict").code) == (0, 3)
    assert verify.recompute(tmp_path, "l", strict=True).verdict == "incomplete"


@pytest.mark.parametrize(
    ("config", "lacking"),
    [
        ({}, "instrument or inference"),
        ({"instrument": {}}, "inference"),
        ({"instrument": {}, "inference": {}}, None),
    ],
)
def test_a_question_that_rests_on_an_empty_config(tmp_path, config, lacking):
    games = [game(name=f"{name}-1", config={"identifier": "m"} | config) for name in "AB"]
    report = check(tmp_path, games, "q,design,A vs B,,question,replication")
    assert reserved(report) == ([("weak-claim", "q")] if lacking else [])
    assert all(f"no {lacking}" in each.message for each in report.reservations)


def test_stated_cells_that_outnumber_the_others(tmp_path):
    rows = "n,games,A,,games,20\na,stated,,,,1\n"
    more = "b,stated,,,,2\nu,r1,A,,hi,unprinted"
    assert check(tmp_path / "even", claims=rows).reservations == []
    [message] = said(check(tmp_path / "r", claims=rows + more).reservations, "mostly-stated")
    assert "2 of the 4 numbers" in message
    assert verify.recompute(tmp_path / "r", ["n", "a", "b"]).reservations == []


def test_a_condition_that_no_printed_cell_uses(tmp_path):
    rows = "n,games,A,,games,1\nm,games,B,,games,unprinted"
    report = check(tmp_path / "r", believing([0.5]) + believing([0.6, 0.7], "B"), rows)
    assert reserved(report) == [("unclaimed-condition", "B")]
    assert report.reservations[0].message.count("2 games") == 1
    given = saved(tmp_path / "given.csv", HEADER + rows)
    assert verify.check(tmp_path / "r", claims=given).reservations == []


@pytest.mark.parametrize(
    ("later", "change"),
    [
        ("games,A,,games,20", "20"),
        ("r1,A,,events,20", "another quantity"),
        ("games,A,,games,21", None),
        ("games,A,,games,", None),
    ],
)
def test_a_later_file_that_replaces_a_printed_value(tmp_path, monkeypatch, later, change):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "1.csv", HEADER + "n,games,A,,games,21")
    saved(tmp_path / "2.csv", HEADER + f"n,{later}")
    report = verify.check(release(tmp_path / "r", TWENTY), claims=["1.csv", "2.csv"])
    assert report.verdict == ("verified" if change else "failed")
    assert said(report.reservations, "replaced-claim") == (
        [f"This row puts {change} in place of the 21 of 1.csv:2."] if change else []
    )


def test_a_folder_cannot_pose_as_the_paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = release(tmp_path / "paper", TWENTY)
    assert verify.check(folder, claims="./paper").verdict == "verified"
    assert len(verify.check(folder, claims="paper").cells) > 900


@pytest.mark.parametrize(("replicates", "verdict"), [(199, "unchecked"), (200, "match")])
def test_few_replicates_pass_no_interval_and_excuse_no_mismatch(tmp_path, replicates, verdict):
    bootstrap = {"generator": "numpy-pcg64", "seed": 7, "replicates": replicates}
    rows = "l,r1,A,,label,contradicts\nd,r1,A,,delta,-0.6306\nhi,r1,A,,hi,0.5"
    label, *others = verify.check(release(tmp_path, TWENTY, rows, bootstrap=bootstrap)).cells
    assert [cell.verdict for cell in (label, *others)] == [verdict, "match", "mismatch"]
    assert label.reason == (
        None if label.agrees else "It is based on 199 replicates, and needs 200."
    )


def test_no_seed_counts_the_compatible_cells(tmp_path):
    rows = "l,r1,A,,label,contradicts\nhi,r1,A,,hi,-0.6\nd,r1,A,,delta,-0.6306"
    [reservation] = check(tmp_path, claims=rows, bootstrap=UNSEEDED).reservations
    assert (reservation.code, "2 numbers" in reservation.message) == ("no-seed", True)


def test_a_label_or_conclusion_that_another_seed_could_change(tmp_path):
    blank = verify.check(release(tmp_path, NEAR_ZERO, "l,r1,A,,label,\nhi,r1,A,,hi,"))
    word, bound = (cell.computed for cell in blank.cells)
    other, relation = ("unresolved", "<") if bound < 0 else ("contradicts", ">")
    rows = f"l,r1,A,,label,{word}\nhi,r1,A,,hi,unprinted\nd,r1,A,,delta,unprinted"
    tests = f"frail,,s,hi {relation} 0\nagain,,s,l = {word} and hi {relation} 0\nfirm,,s,d < hi < 1"
    report = check(tmp_path, NEAR_ZERO, rows, files={"conclusions.csv": ROWS + tests})
    assert [(each.code, each.cell, each.conclusion) for each in report.reservations] == [
        ("label-rests-on-seed", "l", None),
        ("label-rests-on-seed", "hi", "frail"),
    ]
    assert [each.message for each in report.reservations] == [
        f"It is printed as {word}, but another seed could give {other}.",
        f"The conclusion frail needs hi {relation} 0, which another seed could undo.",
    ]


def test_a_label_from_fewer_than_twenty_games_on_either_side(tmp_path):
    games = TWENTY + believing([n / 100 for n in range(71, 90)], "B")
    rows = "a,r1,A,,label,contradicts\nb,r1,B,,label,contradicts\nc,r1,A vs B,,label,replicates\n"
    rows += "b-hi,r1,B,,hi,unprinted\nb2,r2,B,,hi,unprinted\na-hi,r1,A,,hi,unprinted"
    tests = "one,,s,b-hi < 0 and a-hi < 0\ntwo,,s,b = contradicts\nfirm,,s,a = contradicts"
    report = check(tmp_path, games, rows, files={"conclusions.csv": ROWS + tests})
    assert reserved(report) == [("few-games", "b"), ("few-games", "c")]
    first, second = report.reservations
    assert (first.conclusion, second.conclusion) == ("one", None)
    assert "19 games" in first.message and first.message.endswith("one, two.")


def test_a_conclusion_on_few_games_needs_no_label(tmp_path):
    files = {"conclusions.csv": ROWS + "one,,s,hi < 0"}
    rows = "n,games,A,,games,2\nhi,r1,A,,hi,unprinted"
    [reservation] = check(tmp_path, believing([0.5, 0.6]), rows, files=files).reservations
    assert (reservation.code, reservation.cell, reservation.conclusion) == (
        "few-games",
        "hi",
        "one",
    )


def test_a_key_with_two_values_is_refused(tmp_path, cli):
    text = (release(tmp_path, TWENTY) / "release.json").read_text()
    for seed, code in ((7, 0), (8, 2)):
        twice = text.replace('"seed": 7', f'"seed": {seed}, "seed": 7')
        ran = cli("check", release(tmp_path, TWENTY, files={"release.json": twice}))
        assert (ran.code, '"seed" stands twice' in ran.err) == (code, code == 2)


def test_a_belief_under_keys_that_the_format_lacks_is_missing(tmp_path):
    report = verify.check(release(tmp_path, [game(at={9: {"belief": {"guess": "d5"}}})]))
    assert said(report.findings, "belief-missing") == [
        'The belief has no key that can be read, only "guess".'
    ]


@pytest.mark.parametrize(
    ("result", "cut", "words"),
    [
        ("horizon", 1, None),
        ("horizon", 2, "2 stopped at the move limit"),
        ("error", 1, "1 ended in an error"),
        ("unfinished", 1, "1 stayed unfinished"),
    ],
)
def test_games_that_the_rules_did_not_end(tmp_path, result, cut, words):
    turns = f"{QUIET} h6h5" if result == "horizon" else QUIET
    short = [game(turns, f"A-cut{n}", result=(result, None)) for n in range(cut)]
    whole = [game(name=f"A-{n}") for n in range(5 - cut)]
    report = check(tmp_path, whole + short, declared={"max_plies": 10})
    assert said(report.reservations, "cut-games") == (
        [f"Of the 5 games of A, {words}. Where a game stops decides what is scored."]
        if words
        else []
    )
    assert report.to_json()["basis"]["conditions"] == {
        "A": {"games": 5, "ended_by_rules": 5 - cut, "decisions": 25, "eligible": 0}
    }


@pytest.mark.parametrize("mark", [{"move_status": "illegal"}, {"substituted": True}])
def test_substituted_moves_matter_only_to_cells_about_play(tmp_path, mark):
    games = [game(at={1: mark, 3: {"move_status": "well_formed"}})]
    assert check(tmp_path / "beliefs", games, "e,r1,A,,events,0").reservations == []
    report = check(tmp_path / "play", games)
    assert reserved(report) == [("substituted-moves", "A")]
    assert "1 of the model's 5 moves" in report.reservations[0].message


def test_a_contrast_may_not_hold_a_condition_on_both_sides(tmp_path):
    games = believing([0.5]) + believing([0.6], "B")
    report = verify.check(release(tmp_path, games, "c,r1,A+B vs A,,delta,0.0"))
    assert said(report.findings, "claim-invalid") == [
        "Both sides of the contrast hold the games of A."
    ]


@pytest.mark.parametrize(
    ("margin", "printed", "ruling", "words"),
    [
        (-0.15, "GO", "GO", None),
        (-0.1, "GO", "GO", None),
        (-1, "GO", "GO", "It is printed as GO, which"),
        (0.15, "NO-GO", "NO-GO", None),
        (-1, "unprinted", "GO", "A conclusion uses this number, which"),
    ],
)
def test_a_margin_that_makes_a_ruling_easier(tmp_path, margin, printed, ruling, words):
    spread = belief(**{f"{file}{rank}": 1 / 16 for file in "abcdefgh" for rank in "78"})
    games = [game("e2e4", at={1: {"belief": spread, "probes": [spread]}})]
    rows = f"n,games,A,,games,1\nr,feasibility,A,margin={margin},ruling,{printed}"
    report = check(tmp_path, games, rows, files={"conclusions.csv": f"{ROWS}c,,s,r = {ruling}"})
    assert said(report.reservations, "weak-claim") == (
        [f"{words} is based on a margin of {margin}, where the paper's is -0.15."] if words else []
    )


def test_one_period_because_neither_side_names_any(tmp_path):
    games = [game(name=f"{name}-1", config={"serving-period": name}) for name in "AB"]
    report = check(tmp_path, games, "p,design,A vs B,,same_period,yes")
    assert "has no serving_period" in said(report.reservations, "weak-claim")[0]


def test_the_papers_own_uncorrected_count_is_no_reservation(tmp_path):
    name = "correction/C/opportunities/before"
    row = f"{name},opportunity,C,en_passant=ignored,opportunities,2"
    folder = release(tmp_path, believing([0.5, 0.6], "C"), row)
    assert "ruled-out-reading" in codes(verify.recompute(folder, name).reservations)
    papers = verify.recompute(folder, name, claims="paper")
    assert papers.cells[0].computed == 2  # each game ends in a capture
    assert "ruled-out-reading" not in codes(papers.reservations)


def test_a_row_that_asks_for_a_reading_that_the_paper_rules_out(tmp_path):
    rows = "a,r1,A,averaging=games,events,20\nb,r1,A,,events,20\nn,games,A,,games,20"
    [reservation] = check(tmp_path / "row", claims=rows).reservations
    assert (reservation.code, reservation.cells) == ("ruled-out-reading", ("a",))
    left_open = check(tmp_path / "open", claims="b,r1,A,,plies,20", readings={"first_ply": "0"})
    assert left_open.reservations == []


@pytest.mark.parametrize(
    ("row", "is_weak"),
    [
        ("r1,A,,delta,<0.5", True),
        ("r1,A,,events,<2000000", True),
        ("r1,A,,delta,<0", False),
        ("r1,A,,delta,-1", False),
        ("r1,A,,events,>1", False),
        ("r1,A,,events,<100", False),
        ("games,A,,win_rate,1", False),
        ("games,A,,win_rate,>0.5", False),
    ],
)
def test_an_inequality_so_loose_that_it_says_little(tmp_path, row, is_weak):
    assert reserved(check(tmp_path, claims=f"c,{row}")) == is_weak * [("weak-claim", "c")]


def test_a_loose_inequality_of_the_papers_own_is_no_reservation(tmp_path):
    folder = release(tmp_path, believing([0.5]), "c,r1,A,,events,<2000000")
    assert check_as("paper", folder).reservations == []


@pytest.mark.parametrize(("usable", "is_few"), [(3, False), (2, True)])
def test_few_beliefs(tmp_path, usable, is_few):
    beliefs = usable * [belief(e8=1)] + (5 - usable) * [{"raw": "no idea"}]
    logged = game(at={2 * n + 1: {"belief": each} for n, each in enumerate(beliefs)})
    assert reserved(check(tmp_path, [logged])) == is_few * [("few-beliefs", "A")]


def test_a_bound_from_which_nothing_is_concluded_gets_no_warning_of_few_games(tmp_path):
    assert check(tmp_path, believing([0.5, 0.6]), "hi,r1,A,,hi,-0.6289").reservations == []


UNUSABLE = {ply: {"belief": {"raw": "no idea"}} for ply in (3, 5, 7, 9)}


@pytest.mark.parametrize(
    ("games", "claims", "keys", "message"),
    [
        (
            believing([0.5]),
            "".join(f"{name},r1,A,averaging=games,events,1\n" for name in "abcd"),
            {},
            "For 4 numbers, each game is averaged first, so that all games weigh the same "
            "(averaging=games). The paper rules that out: a, b, c and 1 more.",
        ),
        (
            believing([0.5]),
            "c,r1,A,,events,<2000000",
            {},
            "It is printed as <2000000, which nearly any value would match.",
        ),
        (
            [game()],
            "n,games,A,,games,1\na,stated,,,,1\nb,stated,,,,2",
            {},
            "No recipe computes 2 of the 3 numbers, so those were not compared.",
        ),
        ([game(), game(name="B-1")], None, {}, "No printed number is based on the 1 game of B."),
        (
            believing([0.5]),
            "hi,r1,A,,hi,-0.6289",
            {"bootstrap": UNSEEDED},
            "The release declares no resampling seed, so 1 number could only be checked to within "
            "resampling noise.",
        ),
        (
            believing([0.5, 0.6]),
            "l,r1,A,,label,contradicts",
            {"files": {"conclusions.csv": ROWS + "k,,s,l = contradicts and contradicts = l"}},
            "The 95% interval of A is based on 2 games. With fewer than 20, an interval looks "
            "surer than it is. These conclusions use it: k.",
        ),
        (
            [game(at={1: {"belief": belief(e8=1)}} | UNUSABLE)],
            None,
            {},
            "Only 1 of the 5 beliefs of A are well-formed. The others are not scored.",
        ),
        (
            [game(QUIET), game("e2e4", "A-2", result=("error", None))],
            None,
            {},
            "Of the 2 games of A, 1 ended in an error, 1 stayed unfinished. Where a game stops "
            "decides what is scored.",
        ),
        (
            [game(at={1: {"substituted": True}})],
            None,
            {},
            "In A, 1 of the model's 5 moves could not be played, and others were played for it. "
            "Numbers about its play count those too.",
        ),
    ],
)
def test_what_users_are_told(tmp_path, games, claims, keys, message):
    [reservation] = check(tmp_path, games, claims, **keys).reservations
    assert reservation.message == message


@pytest.mark.parametrize(("reading", "is_few"), [("incoherent", True), ("r1_only", False)])
def test_the_declared_reading_decides_which_beliefs_are_well_formed(tmp_path, reading, is_few):
    games = [game("e2e4", at={1: {"belief": belief(h4=1)}})]
    report = check(tmp_path, games, readings={"dead_squares": reading})
    assert ("few-beliefs" in codes(report.reservations)) == is_few


def test_exactly_half_of_the_beliefs_are_not_few(tmp_path):
    games = [game("e2e4 e7e5 d2d4", at={1: {"belief": belief(e8=1)}} | UNUSABLE)]
    assert "few-beliefs" not in codes(check(tmp_path, games).reservations)


def test_allow_lets_one_kind_pass_under_strict(tmp_path):
    games = [*believing([0.5, 0.6]), game(QUIET, "B-1")]
    every_code = codes(check(tmp_path, games, "l,r1,A,,label,contradicts").reservations)
    assert every_code == ["unclaimed-condition", "few-games", "cut-games"]
    assert verify.check(tmp_path, strict=True, allow="few-games").verdict == "incomplete"
    report = verify.check(tmp_path, strict=True, allow=every_code)
    assert (report.verdict, codes(report.reservations)) == ("verified", every_code)
    assert report.to_json()["basis"]["allowed"] == sorted(set(every_code))


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("claim-mismatch", CODES["claim-mismatch"].cure),
        ("copied-games", CODES["copied-games"].cure),
        ("file-ignored", CODES["file-ignored"].cure),
        ("few-game", "Did you mean few-games"),
    ],
)
def test_allow_takes_no_error_and_no_other_gap(tmp_path, code, hint):
    with pytest.raises(verify.VerifyError) as refusal:
        verify.check(release(tmp_path), allow=code)
    assert f'"{code}"' in str(refusal.value)
    assert f"manuscript-unread or beliefs-skipped. {hint}" in str(refusal.value)


def test_a_win_after_an_automatic_draw_names_its_condition(tmp_path):
    logged = game(4 * "g1f3 g8f6 f3g1 f6g8 " + "e2e4", result=("unfinished", "white"))
    report = check(tmp_path, [logged], declared={"variant": "chess"})
    assert reserved(report) == [("played-past-draw", "A")]
    assert report.reservations[0].message.startswith("In 1 game of A, a side won")
