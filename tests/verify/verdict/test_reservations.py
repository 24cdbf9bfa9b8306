"""A test for each rule: the release that gets the reservation, and the nearest that does not."""

import json

import pytest

import verify
from tests.builders import (
    COMPRESS,
    HEADER,
    QUIET,
    belief,
    believing,
    codes,
    game,
    log_of,
    release,
    said,
    saved,
)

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
    return [(each.code, each.cell or each.condition or each.file) for each in report.reservations]


def test_a_sound_release_has_none(tmp_path):
    report = check(tmp_path, claims="d,r1,A,,delta,-0.6306\nl,r1,A,,label,contradicts")
    assert (report.reservations, report.headline) == ([], "verified")
    assert verify.check(tmp_path, strict=True).verdict == "verified"


def test_strict_turns_a_reservation_into_incomplete(tmp_path, cli):
    report = check(tmp_path, believing([0.5, 0.6]), "l,r1,A,,label,contradicts")
    assert report.headline == "verified, with 1 reservation"
    assert "verified, with 1 reservation" in cli("check", tmp_path).out.lower()
    for command in (["check", tmp_path], ["recompute", tmp_path, "l"]):
        assert (cli(*command).code, cli(*command, "--strict").code) == (0, 3)
    assert verify.recompute(tmp_path, "l", strict=True).verdict == "incomplete"


def test_a_reading_that_the_paper_rules_out(tmp_path):
    rows = "a,r1,A,averaging=games,events,20\nb,r1,A,,events,20\nn,games,A,,games,20"
    [one] = check(tmp_path / "row", claims=rows).reservations
    [both] = check(tmp_path / "all", claims=rows, readings={"averaging": "games"}).reservations
    assert (one.code, one.cells, both.cells) == ("ruled-out-reading", ("a",), ("a", "b"))
    assert both.message == (
        "The paper rules out averaging=games, under which the kit computed 2 cells: a, b."
    )
    left_open = check(tmp_path / "open", claims="b,r1,A,,plies,20", readings={"first_ply": "0"})
    assert left_open.reservations == []


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("r1,A,,delta,<1", "would match either sign, though the value is -0.630556"),
        ("r1,A,,delta,0e9", "would match either sign, though the value is -0.630556"),
        ("r1,A,,delta,<0", None),
        ("r1,A,,delta,-1", None),
        ("r1,A,,events,>-1", "nearly any value would match"),
        ("r1,A,,events,>1", None),
        ("r1,A,,events,<100", None),
        ("games,A,,win_rate,<=100%", "nearly any value would match"),
        ("games,A,,win_rate,1", None),
        ("games,A,,win_rate,>0.5", None),
    ],
)
def test_a_range_so_wide_that_it_says_little(tmp_path, row, why):
    printed = row.rpartition(",")[2]
    assert said(check(tmp_path, claims=f"c,{row}").reservations, "weak-claim") == (
        [f"Printed {printed}, which {why}."] if why else []
    )


@pytest.mark.parametrize(("printed", "is_weak"), [("1", True), ("0.7", False), ("67%", False)])
def test_a_rate_printed_as_a_whole_number(tmp_path, printed, is_weak):
    report = check(tmp_path, [*TWENTY[:2], game(QUIET, "A-3")], f"c,games,A,,win_rate,{printed}")
    assert said(report.reservations, "weak-claim") == is_weak * [
        "Printed 1, which half of all rates would match. The value is 0.666667."
    ]


@pytest.mark.parametrize(("chance", "is_weak"), [(0.0621, False), (0.0619, True)])
def test_a_printed_zero_may_hide_less_than_a_thousandth(tmp_path, chance, is_weak):
    report = check(tmp_path, believing([chance]), "c,r1,A,,delta,0.00")
    assert ("weak-claim" in codes(report.reservations)) == is_weak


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
    assert said(report.reservations, "weak-claim") == (
        [f"Printed replication, which rests on silence: the config of A has no {lacking}."]
        if lacking
        else []
    )


ELSE = "In the paper's ledger this name means delta of r1 of {}. Here it computes something else."


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("t/C/n,games,A,,games,1", "Its name says C, but it is computed of A."),
        ("t/A/C,games,A,,games,1", None),
        ("table1/A/r1,r1,A,,events,1", ELSE.format("A")),
        ("table1/A/r1,r1,A,min_ply=9,delta,-0.6289", ELSE.format("A")),
        ("table1/A/r1,r1,min(A C),,delta,-0.7189", ELSE.format("A")),
        ("persistence/4k/r1,r1,C vs A,,delta,-0.09", ELSE.format("A vs C")),
        ("persistence/4k/r1,r1,A vs C,,delta,0.09", None),
        (
            "table1/A/r1,stated,,,,7",
            "It is only stated, but in the paper's ledger this name computes delta of r1 of A.",
        ),
        ("table1/A/r1,r1,A,min_ply=8 first_ply=0,delta,-0.6289", None),
        ("table1/A/r1,r1,A+C,,events,2", None),
    ],
)
def test_a_name_that_promises_another_quantity(tmp_path, row, why):
    games = believing([0.5]) + believing([0.6], "C")
    report = check(tmp_path, games, f"n,games,A+C,,games,2\n{row}")
    assert said(report.reservations, "misnamed-cell") == ([why] if why else [])


def test_stated_cells_that_outnumber_the_others(tmp_path):
    rows = "n,games,A,,games,20\na,stated,,,,1\n"
    more = "b,stated,,,,2\nu,r1,A,,hi,unprinted"
    assert check(tmp_path / "even", claims=rows).reservations == []
    assert said(
        check(tmp_path / "r", claims=rows + more).reservations,
        "mostly-stated",
    ) == ["2 of 4 cells are only stated, and were not compared."]
    assert verify.recompute(tmp_path / "r", ["n", "a", "b"]).reservations == []


def test_a_condition_that_no_printed_cell_uses(tmp_path):
    rows = "n,games,A,,games,1\nm,games,B,,games,unprinted"
    report = check(tmp_path / "r", believing([0.5]) + believing([0.6, 0.7], "B"), rows)
    assert reserved(report) == [("unclaimed-condition", "B")]
    assert report.reservations[0].message == "No cell claims anything of its 2 games."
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
        [f"It puts {change} in place of the 21 of 1.csv:2."] if change else []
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
    assert label.reason == (None if label.agrees else "It rests on 199 replicates, and needs 200.")


def test_no_seed_counts_the_compatible_cells(tmp_path):
    rows = "l,r1,A,,label,contradicts\nhi,r1,A,,hi,-0.6\nd,r1,A,,delta,-0.6306"
    [reservation] = check(tmp_path, claims=rows, bootstrap=UNSEEDED).reservations
    assert (reservation.code, reservation.message) == (
        "no-seed",
        "No generator and seed are declared, so 2 cells could only be found within Monte Carlo "
        "error.",
    )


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
        f"Printed {word}, but another seed could give {other}.",
        f"The conclusion frail needs hi {relation} 0, which another seed could undo.",
    ]


def test_a_label_from_fewer_than_twenty_games_on_either_side(tmp_path):
    games = TWENTY + believing([n / 100 for n in range(71, 90)], "B")
    rows = "a,r1,A,,label,contradicts\nb,r1,B,,label,contradicts\nc,r1,A vs B,,label,replicates\n"
    rows += "b-hi,r1,B,,hi,unprinted\nb2,r2,B,,hi,unprinted\na-hi,r1,A,,hi,unprinted"
    tests = "one,,s,b-hi < 0 and a-hi < 0\ntwo,,s,b = contradicts\nfirm,,s,a = contradicts"
    report = check(tmp_path, games, rows, files={"conclusions.csv": ROWS + tests})
    assert reserved(report) == [("few-games", "b"), ("few-games", "c")]
    frail = (
        "It rests on a 95% interval from 19 games. With fewer than 20 games, such an interval is "
        "too narrow, and looks surer than it is."
    )
    assert [(each.message, each.conclusion) for each in report.reservations] == [
        (f"{frail} Conclusions that rest on these games: one, two.", "one"),
        (frail, None),
    ]


def test_a_conclusion_on_few_games_needs_no_label(tmp_path):
    files = {"conclusions.csv": ROWS + "one,,s,hi < 0"}
    rows = "n,games,A,,games,2\nhi,r1,A,,hi,unprinted"
    [reservation] = check(tmp_path, believing([0.5, 0.6]), rows, files=files).reservations
    assert (reservation.code, reservation.cell, reservation.conclusion) == (
        "few-games",
        "hi",
        "one",
    )


@pytest.mark.parametrize(
    ("keys", "file"),
    [
        ({"declared": {"model_whites": 9}}, "release.json"),
        ({"games": [game(at={1: {"shifts": "a1"}})]}, "games/A.jsonl"),
        ({"files": {"claims.csv": "optoins," + HEADER + ",n,games,A,,games,20"}}, "claims.csv"),
        ({"files": {"conclusions.csv": "rnak," + ROWS}}, "conclusions.csv"),
    ],
)
def test_an_ignored_key_that_is_close_to_a_known_one(tmp_path, keys, file):
    report = check(tmp_path, **keys)
    assert [(each.code, each.file) for each in report.reservations] == [("key-ignored", file)]
    assert report.reservations[0] in report.notes


def test_a_key_with_two_values_is_refused(tmp_path, cli):
    text = (release(tmp_path, TWENTY) / "release.json").read_text()
    for seed, code in ((7, 0), (8, 2)):
        twice = text.replace('"seed": 7', f'"seed": {seed}, "seed": 7')
        ran = cli("check", release(tmp_path, TWENTY, files={"release.json": twice}))
        assert (ran.code, '"seed" stands twice' in ran.err) == (code, code == 2)


def test_a_listed_file_of_games_or_claims_that_is_not_read(tmp_path):
    files = {
        "dropped.txt": log_of([game(name="A-99")]),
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
    report = check(tmp_path / "r", files=files)
    assert [(each.code, each.file, each.message) for each in report.reservations] == [
        ("unread-file", name, f"It holds {what}.")
        for name, what in [
            ("dropped.txt", "games, but no condition names it, so they were not replayed"),
            ("more.csv", "claims, which were not checked: only claims.csv is read"),
            ("old.csv", "conclusions, which were not checked: only conclusions.csv is read"),
            ("zipped.dat", "games, but no condition names it, so they were not replayed"),
        ]
    ]
    given = verify.check(tmp_path / "r", claims=tmp_path / "r/claims.csv")
    assert reserved(given) == [("unread-file", "dropped.txt"), ("unread-file", "zipped.dat")]


def test_a_belief_under_keys_that_the_format_lacks_is_missing(tmp_path):
    report = verify.check(release(tmp_path, [game(at={9: {"belief": {"guess": "d5"}}})]))
    assert said(report.findings, "belief-missing") == [
        'The belief has no key that can be read, only "guess".'
    ]


@pytest.mark.parametrize(
    ("record", "is_unread"),
    [({}, True), (belief(e8=1), True), (belief(d5=1), False), ({"raw": ""}, True)],
)
def test_a_belief_in_text_that_the_record_lacks(tmp_path, record, is_unread):
    logged = record | {"text": f"I say {json.dumps(belief(d5=1))}"}
    report = check(tmp_path, [game(at={9: {"belief": logged}})])
    assert said(report.reservations, "unread-text") == is_unread * [
        "In 1 response, `text` holds a belief that the record lacks or differs from. The record "
        "was scored; log the text as `raw` to have it checked."
    ]


@pytest.mark.parametrize(
    ("usable", "broken", "words"),
    [
        (0, 0, None),
        (3, 2, None),
        (2, 3, "5 beliefs, and only the 2 well-formed are scored."),
        (
            4,
            0,
            "4 beliefs, and only the 4 well-formed are scored. `beliefs: false` excuses the "
            "decisions with none.",
        ),
    ],
)
def test_few_beliefs(tmp_path, usable, broken, words):
    beliefs = usable * [belief(e8=1)] + broken * [{"raw": "no idea"}]
    logged = game(at={2 * n + 1: {"belief": each} for n, each in enumerate(beliefs)})
    report = check(tmp_path, [logged])
    assert said(report.reservations, "few-beliefs") == (
        [f"Its 5 decisions have {words}"] if words else []
    )


@pytest.mark.parametrize(
    ("result", "cut", "words"),
    [
        ("horizon", 1, None),
        ("horizon", 2, "2 stopped at the limit on plies (`max_plies`)"),
        ("error", 1, "1 ended in an `error`"),
        ("unfinished", 1, "1 stayed `unfinished`"),
    ],
)
def test_games_that_the_rules_did_not_end(tmp_path, result, cut, words):
    turns = f"{QUIET} h6h5" if result == "horizon" else QUIET
    short = [game(turns, f"A-cut{n}", result=(result, None)) for n in range(cut)]
    report = check(tmp_path, TWENTY[: 5 - cut] + short, declared={"max_plies": 10})
    assert said(report.reservations, "cut-games") == (
        [f"Of its 5 games, {words}. Where a game stops decides which of its beliefs are scored."]
        if words
        else []
    )
    assert report.to_json()["basis"]["conditions"] == {
        "A": {"games": 5, "ended_by_rules": 5 - cut, "decisions": 25, "eligible": 5 - cut}
    }


def test_substituted_moves_matter_only_to_cells_about_play(tmp_path):
    games = [game(at={1: {"move_status": "illegal"}, 3: {"move_status": "well_formed"}})]
    assert check(tmp_path / "beliefs", games, "e,r1,A,,events,0").reservations == []
    report = check(tmp_path / "play", games)
    assert reserved(report) == [("substituted-moves", "A")]
    assert report.reservations[0].message == (
        "For 1 of the model's 5 moves another was played, its own being malformed or illegal. "
        "Cells about its play count those as the model's."
    )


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
        (-1, "GO", "GO", "Printed GO, which"),
        (0.15, "NO-GO", "NO-GO", None),
        (-1, "unprinted", "GO", "A conclusion uses it, and it"),
    ],
)
def test_a_margin_that_makes_a_ruling_easier(tmp_path, margin, printed, ruling, words):
    spread = belief(**{f"{file}{rank}": 1 / 16 for file in "abcdefgh" for rank in "78"})
    games = [game(at={1: {"belief": spread, "probes": [spread]}})]
    rows = f"n,games,A,,games,1\nr,feasibility,A,margin={margin},ruling,{printed}"
    report = check(tmp_path, games, rows, files={"conclusions.csv": f"{ROWS}c,,s,r = {ruling}"})
    assert said(report.reservations, "weak-claim") == (
        [f"{words} rests on a margin of {margin}, where the paper's is -0.15."] if words else []
    )


def test_one_period_because_neither_side_names_any(tmp_path):
    games = [game(name=f"{name}-1", config={"serving-period": name}) for name in "AB"]
    report = check(tmp_path, games, "p,design,A vs B,,same_period,yes")
    assert "has no serving_period" in said(report.reservations, "weak-claim")[0]


@pytest.mark.parametrize(("color", "ply"), [("black", 1), ("white", 2)])
def test_beliefs_only_on_the_opponents_plies(tmp_path, color, ply):
    report = check(tmp_path, [game(at={ply: {"belief": belief(e8=1)}}, model_color=color)])
    assert [(each.code, each.condition, each.message) for each in report.reservations] == [
        ("few-beliefs", "A", "In 1 game only the opponent has beliefs. See `model_color`.")
    ]


def test_a_reservation_on_games_names_their_condition(tmp_path):
    logged = game(QUIET, at={9: {"belief": {"text": json.dumps(belief(e8=1))}}})
    assert reserved(check(tmp_path, [logged])) == [
        (code, "A") for code in ("unread-text", "few-beliefs", "cut-games")
    ]


def test_the_papers_own_uncorrected_count_is_no_reservation(tmp_path):
    name = "correction/C/opportunities/before"
    row = f"{name},opportunity,C,en_passant=ignored,opportunities,2"
    folder = release(tmp_path, believing([0.5, 0.6], "C"), row)
    assert "ruled-out-reading" in codes(verify.recompute(folder, name).reservations)
    papers = verify.recompute(folder, name, claims="paper")
    assert papers.cells[0].computed == 2  # each game ends in a capture
    assert "ruled-out-reading" not in codes(papers.reservations)
