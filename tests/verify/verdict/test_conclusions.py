import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import verify
from recipes.intervals import Band
from tests.builders import HEADER, believing, codes, release, said, saved
from verify.verdict.conclusions import decide

COLUMNS = "conclusion,rank,where,statement,test,mapping\n"
GAMES = believing(n / 100 for n in range(41, 61))
# delta is −0.630556, and its interval lies far below zero.
CELLS = {
    "d": "r1,A,,delta,-0.6306",
    "n": "r1,A,,events,20",
    "wins": "games,A,,win_rate,100%",
    "label": "r1,A,,label,contradicts",
    "standing": "r1,A,,standing,instrument-limited",
    "model": "r1,A,,model,unprinted",
    "s": "stated,,,,7",
}


def check(folder, *tests, mapping="", bootstrap=None, **cells):
    claims = "".join(f"{name},{row}\n" for name, row in (CELLS | cells).items())
    rows = "".join(f'c{n},main,§6,It is so.,"{test}",{mapping}\n' for n, test in enumerate(tests))
    files = {
        "claims.csv": HEADER.strip() + ",mapping\n" + claims,
        "conclusions.csv": COLUMNS + rows,
    }
    keys = {"bootstrap": bootstrap} if bootstrap else {}
    return verify.check(release(folder, GAMES, files=files, **keys))


def judgements(report):
    return [(each.printed, each.recomputed) for each in report.conclusions]


@pytest.mark.parametrize(
    ("test", "cells", "printed", "recomputed", "verdict"),
    [
        ("d < 0 < n AND label = Contradicts", {}, "holds", "holds", "verified"),
        ("−70%≤d≤-.6 and n≥20 and 20>=n and n=20", {}, "holds", "holds", "verified"),
        ("d > -0.63056", {}, "cannot-tell", "holds", "verified"),
        ("d > -0.630555", {}, "cannot-tell", "fails", "failed"),
        ("wins >= 100%", {}, "cannot-tell", "holds", "verified"),
        ("n > 20", {}, "fails", "fails", "failed"),
        ("n < 20", {}, "fails", "fails", "failed"),
        ("d < 0 and label = replicates", {}, "fails", "fails", "failed"),
        ("model < 1", {}, "cannot-tell", "holds", "verified"),
        ("label = other", {"other": "r2,A,,label,contradicts"}, "holds", "holds", "verified"),
        ("x > 80%", {"x": "games,A,,win_rate,>80%"}, "holds", "holds", "verified"),
        ("x > 80%", {"x": "games,A,,win_rate,≥80%"}, "cannot-tell", "holds", "verified"),
        ("x < 21", {"x": "r1,A,,plies,<21"}, "holds", "holds", "verified"),
        ("x < 21", {"x": "r1,A,,plies,≤21"}, "cannot-tell", "holds", "verified"),
        ("x = 20", {"x": "r1,A,,plies,2e1"}, "cannot-tell", "holds", "verified"),
        ("x < 1", {"x": "r1,A,,uniform,"}, "cannot-tell", "holds", "incomplete"),
        (
            "x < 1",
            {"x": "r1,A,min_ply=99,delta,unprinted"},
            "cannot-tell",
            "unchecked",
            "incomplete",
        ),
        ("x < 1", {"x": "r1,Z,,delta,0"}, "cannot-tell", "unchecked", "failed"),
        ("x > 0", {"x": "r2,A,,delta,0.5,uncertain"}, "holds", "unchecked", "incomplete"),
    ],
)
def test_each_side_is_judged_on_its_own_values(tmp_path, test, cells, printed, recomputed, verdict):
    report = check(tmp_path, test, **cells)
    assert (judgements(report), report.verdict) == ([(printed, recomputed)], verdict)
    assert ("conclusion-fails" in codes(report.findings)) == (recomputed == "fails")
    gap = "1 conclusion could not be checked: c0."
    assert (gap in report.gaps) == (recomputed == "unchecked")


def test_without_a_seed_a_bound_is_its_whole_band(tmp_path):
    unseeded = {"bootstrap": {"replicates": 200}, "hi": "r1,A,,hi,-0.6"}
    low, high = check(tmp_path, **unseeded).cells[-1].band
    tests = f"hi < {(low + high) / 2}", f"hi <= {high}", "label = contradicts", f"hi < {low}"
    report = check(tmp_path, *tests, **unseeded)
    assert [each.recomputed for each in report.conclusions] == [
        "unchecked",
        "holds",
        "holds",
        "fails",
    ]
    assert f"logs {low:.6g} to {high:.6g})" in report.findings[0].message


def test_every_conclusion_that_fails_or_stays_open_is_reported(tmp_path):
    tests = "n > 20", "n < 20", *4 * ["x < 1"]
    report = check(tmp_path, *tests, x="r1,A,min_ply=99,delta,unprinted")
    assert [finding.conclusion for finding in report.findings] == ["c0", "c1"]
    assert said(report.gap_details, "conclusions-unchecked") == [
        "4 conclusions could not be checked: c2, c3, c4 and 1 more."
    ]


@pytest.mark.parametrize(
    ("left", "right", "is_equal"), [("a", "a", True), ("a", "bc", False), ("ab", "a", None)]
)
def test_words_are_equal_only_if_each_side_can_be_only_that_word(left, right, is_equal):
    assert decide(frozenset(left), "=", frozenset(right)) is is_equal


def test_a_failure_gives_the_pair_its_values_and_the_side(tmp_path):
    report = check(tmp_path, "d < 0 and model > n and wins < 99%")
    assert [finding.to_json() for finding in report.findings] == [
        {
            "code": "conclusion-fails",
            "message": "The comparison model > n fails from the logs (model: logs 0.24835; n: "
            "printed 20, logs 20), wins < 99% fails as printed and from the logs (wins: printed "
            "100%, logs 100%).",
            "file": "conclusions.csv",
            "line": 2,
            **dict.fromkeys(("game", "ply", "condition", "cell")),
            "conclusion": "c0",
            "cells": ["model", "n", "wins"],
        }
    ]


def test_the_json_holds_the_row_and_each_pair(tmp_path):
    assert check(tmp_path, "d<model≤1").to_json()["conclusions"] == [
        {
            "conclusion": "c0",
            "rank": "main",
            "where": "§6",
            "statement": "It is so.",
            "test": "d<model≤1",
            "uncertain": False,
            "printed": "cannot-tell",
            "recomputed": "holds",
            "pairs": [
                {"pair": pair, "cells": cells, "printed": "cannot-tell", "recomputed": "holds"}
                for pair, cells in [("d < model", ["d", "model"]), ("model <= 1", ["model"])]
            ],
        }
    ]


def test_where_the_logs_decide_a_mismatch_names_what_it_changes(tmp_path):
    report = check(tmp_path, "d < 0", "n > 5", n="r1,A,,events,21", d="r1,A,,delta,0.6306")
    assert judgements(report) == [("fails", "holds"), ("holds", "holds")]
    assert [(f.code, f.cell) for f in report.findings] == [("claim-mismatch", c) for c in "dn"]
    assert [cell.conclusions for cell in report.cells[:2]] == [["c0"], []]
    assert "c0" in report.findings[0].message


def test_without_logs_a_page_can_contradict_itself(tmp_path):
    files = {"games/A.jsonl": None, "conclusions.csv": COLUMNS + "c,,,So.,d > 0,"}
    report = verify.check(release(tmp_path, GAMES, "d,r1,A,,delta,-0.1", {"logs": []}, files))
    assert said(report.findings, "conclusion-fails") == [
        "The comparison d > 0 fails as printed (d: printed -0.1)."
    ]
    assert not any("conclusion" in gap for gap in report.gaps)


@pytest.mark.parametrize("keys", [{"mapping": "Uncertain"}, {"n": "r1,A,,events,20,uncertain"}])
def test_a_guess_may_hold_and_never_fails(tmp_path, keys):
    report = check(tmp_path, "n > 30", "n > 10", **keys)
    assert judgements(report) == [("cannot-tell", "unchecked"), ("holds", "holds")]
    assert repr(report.conclusions[1]) == "<Conclusion 'c1': holds as printed, holds as recomputed>"
    assert (report.verdict, report.conclusions[1].is_uncertain) == ("incomplete", True)
    assert said(report.notes, "mapping-uncertain") == [
        "The comparison n > 30 would fail (n: printed 20, logs 20). A row is marked uncertain, so "
        "the mistake may be there."
    ]


@pytest.mark.parametrize(
    ("test", "problem"),
    [
        ("lable = yes", '"lable" is no number, word or cell. Did you mean label?'),
        ("n > 1,000", '"1,000" is no number, word or cell.'),
        ("n > 0,5", '"0,5" is no number, word or cell.'),
        ("__import__('os') > 0", "\"__import__('os')\" is no number, word or cell."),
        ("s > 1", 'No recipe computes "s", so a test cannot use it. Write its number.'),
        ("0 < 1 < n", '"0 < 1" names no cell.'),
        ("n = n", '"n = n" compares a cell with itself.'),
        ("label = 1", '"label = 1" compares a word with a number.'),
        ("yes = n", '"yes = n" compares a word with a number.'),
        ("label < replicates", '"label < replicates" orders words, which only = can compare.'),
        ("label = GO", '"label = GO" compares words of different fields.'),
        ("label = standing", '"label = standing" compares words of different fields.'),
        ("n > 1 or d > 1", 'The test has "or" where it needs one of < <= = >= >.'),
        ("n == 20", 'The test has "=" where it needs a number, a word or a cell.'),
        ("n", 'The comparison that ends at "n" is not whole.'),
        ("n > 1 >", 'The comparison that ends at ">" is not whole.'),
        ("n > 1 and", 'Each "and" must stand between two comparisons.'),
        ("n > 1 and and n > 2", 'Each "and" must stand between two comparisons.'),
        ("n > " + "0" * 9_997, "The test is over the limit of 10,000 characters."),
        ("", "The row has no `test`."),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_test_is_named_by_its_term(tmp_path, test, problem):
    report = check(tmp_path, test)
    [finding] = report.findings
    assert (finding.code, finding.line, finding.conclusion) == ("conclusion-invalid", 2, "c0")
    assert finding.message == problem or finding.message.startswith(f"{problem} ")
    assert (judgements(report), report.conclusions[0].pairs) == ([("invalid", "invalid")], ())


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("c,,,So.,A/games = 1,", 'The conclusion "c" is already named on line 2.'),
        ("d,first,,So.,A/games = 1,", '`rank` is main or supporting, not "first".'),
        ("d,,,So.,A/games = 1,maybe", '`mapping` is empty or uncertain, not "maybe".'),
        ("d,,,,A/games = 1,", "The row has no `statement`."),
    ],
)
def test_a_bad_row_is_a_finding(tmp_path, row, problem):
    files = {"conclusions.csv": f"{COLUMNS}c,,,So.,A/games = 1,\n{row}"}
    report = verify.check(release(tmp_path, files=files))
    assert [(f.code, f.line, f.message) for f in report.findings] == [
        ("conclusion-invalid", 3, problem)
    ]


def test_a_row_above_the_header_is_judged(tmp_path):
    files = {"conclusions.csv": f"What we found\na,,,So.,A/games = 2,\n{COLUMNS}"}
    report = verify.check(release(tmp_path, files=files))
    assert [(f.code, f.line) for f in report.findings] == [("conclusion-fails", 2)]


def test_a_file_of_that_name_with_another_header_is_a_gap(tmp_path):
    report = verify.check(release(tmp_path, files={"conclusions.csv": "idea,owner\n1,2"}))
    assert (report.verdict, codes(report.gap_details)) == ("incomplete", ["conclusions-unread"])
    broken = release(tmp_path, files={"conclusions.csv": COLUMNS + 'c,,,"So.,A/games = 1,'})
    assert codes(verify.check(broken).findings) == ["file-unreadable"]


def test_conclusions_come_with_their_claims(tmp_path):
    def names(**keys):
        report = verify.check(folder, **keys)
        return [(each.conclusion.name, each.recomputed) for each in report.conclusions]

    folder = release(tmp_path / "r", files={"conclusions.csv": COLUMNS + "own,,,So.,A/games = 1,"})
    readers = saved(tmp_path / "mine.csv", COLUMNS + "a,,,So.,A/games = 2,\nb,,,So.,A/games > 0,")
    assert names() == names(claims=folder) == [("own", "holds")]
    assert names(claims=folder / "claims.csv") == []
    assert names(conclusions=readers) == [("own", "holds"), ("a", "fails"), ("b", "holds")]
    assert verify.recompute(folder, "A").conclusions == []


def test_too_many_conclusions_are_refused(tmp_path, cli):
    rows = "".join(f"c{n},,,So.,A/games = 1,\n" for n in range(10_001))
    ran = cli("check", release(tmp_path, files={"conclusions.csv": COLUMNS + rows}))
    assert (ran.code, "10,000 conclusions" in ran.err) == (2, True)


def test_a_statement_stays_text(tmp_path, cli):
    statement = "\x1b[2J{0} %s <b>"
    folder = release(
        tmp_path, files={"conclusions.csv": COLUMNS + f"c,main,,{statement},A/games=1,"}
    )
    assert (
        json.loads(cli("check", folder, "--json").out)["conclusions"][0]["statement"] == statement
    )
    assert "\\x1b[2J{0} %s <b>" in cli("check", folder, "-v").out


def test_an_unprinted_cell_is_shown_and_is_no_gap(tmp_path):
    report = check(tmp_path)
    assert (report.cells[5].verdict, report.cell_counts["unprinted"]) == ("unprinted", 1)
    assert (report.cells[5].computed, report.verdict) == (pytest.approx(0.24835), "verified")


RANGES = st.lists(st.integers(0, 4), min_size=2, max_size=2).map(sorted)
RELATIONS = {"<": int.__lt__, "<=": int.__le__, "=": int.__eq__, ">=": int.__ge__, ">": int.__gt__}


@given(RANGES, st.sampled_from(sorted(RELATIONS)), RANGES, st.sampled_from([0, 9e-13, -9e-13]))
def test_a_pair_is_decided_only_if_all_its_values_agree(left, relation, right, noise):
    lefts, rights = (range(2 * low, 2 * high + 1) for low, high in (left, right))
    answers = {RELATIONS[relation](x, y) for x in lefts for y in rights}
    decided = decide(Band(*(end + noise for end in left)), relation, Band(*right))
    assert decided is (answers.pop() if len(answers) == 1 else None)


def test_the_papers_conclusions_follow_from_its_own_numbers():
    conclusions = verify.check("paper").conclusions
    assert [each.printed for each in conclusions if each.conclusion.rank == "main"] == 6 * ["holds"]
    printed = [each.printed for each in conclusions]
    assert (len(printed), printed.count("holds"), printed.count("cannot-tell")) == (67, 60, 7)


def test_the_examples_conclusions_hold_with_five_reservations():
    report = verify.check("example")
    assert judgements(report) == 19 * [("holds", "holds")]
    assert report.headline == "verified, with 5 reservations"


@pytest.mark.parametrize(
    ("row", "verdict"),
    [
        ("c,,So.,A/games > 0,5,", "failed"),
        ("c,,So.,A/games>0,5 and A/games < 2", "failed"),
        ('c,,So.,"A/games > 0",5', "verified"),
        ("c,,So.,A/games > 0,see Table 5", "verified"),
        ('c,,"It is so:\nin A, B, C, D, E, and F",A/games > 0,', "verified"),
    ],
)
def test_a_comma_never_cuts_a_test_short_unseen(tmp_path, row, verdict):
    files = {"conclusions.csv": f"conclusion,where,statement,test,note\n{row}"}
    assert verify.check(release(tmp_path, files=files)).verdict == verdict
