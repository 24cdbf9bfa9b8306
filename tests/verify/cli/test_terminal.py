"""What a reader sees in the terminal. Here the wording and the order are the subject."""

import json
import re

import pytest

import verify
from tests.builders import HEADER, QUIET, believing, edit_design, game, release, saved
from verify.render import layout
from verify.render.overview import failed_stages, stage_lines, verdict_meaning
from verify.render.scores import score_table
from verify.render.sentences import VERDICT_MEANINGS
from verify.render.terminal import report_lines

CONCLUSIONS = "conclusion,rank,statement,test\n"
PRIVATE_WORDS = re.compile(
    r"(?<![-\w])(findings?|gaps?|reservations?|cells?|relations?)(?![-\w])", re.I
)
REGENT_WORDS = re.compile("regent|shift|belie|R1", re.I)


def one_line(text):
    return " ".join(text.split())


def rows_of(text, start):
    return [line.split() for line in text.splitlines() if line.lstrip().startswith(start)]


def statuses(report):
    return {line.name: line.status for line in stage_lines(report)}


def scored(folder, names="A", claims="", **keys):
    """Conditions of two games each, with R1 and its interval claimed as the logs give them."""
    games = [one for name in names for one in believing([0.5, 0.6], name)]
    fields = ("delta", "lo", "hi")
    rows = [f"{name}/{field},r1,{name},,{field},\n" for name in names for field in fields]
    release(folder, games, "".join(rows), {"beliefs": True})
    computed = [cell.computed for cell in verify.check(folder).cells]
    rows = [f"{row.strip()}{value:+.4f}\n" for row, value in zip(rows, computed, strict=True)]
    (folder / "SHA256SUMS").unlink()
    return release(folder, games, "".join(rows) + claims, {"beliefs": True}, **keys)


@pytest.mark.slow
def test_the_example_fits_a_screen_and_shows_its_scores(cli):
    ran = cli("check", "example")
    lines = ran.out.splitlines()
    assert (ran.code, ran.err, len(lines) <= 30, max(map(len, lines))) == (0, "", True, 80)
    assert lines[1].startswith("SIMULATED DATA")
    assert rows_of(ran.out, "A ") == [
        ["A", "sim-weak", "+0.0301", "+0.0301", "[+0.0226,", "+0.0375]", "worse"]
    ]
    assert lines[-1] == "verified (simulated data): 733 of 733 numbers match, 5 warnings"
    assert ran.out.count("verified") == 1
    assert not PRIVATE_WORDS.search(ran.out)


def test_with_no_logs_the_table_shows_printed_values_and_says_so(cli):
    ran = cli("check", "paper")
    assert "printed values, not checked against logs" in one_line(ran.out)
    assert rows_of(ran.out, "C ") == [
        ["C", "gemini-3.7-flash", "-0.0131", "[-0.0155,", "-0.0108]", "better"]
    ]
    assert "from logs" not in ran.out
    assert "verify-release check YOUR-RELEASE --claims paper" in ran.out
    assert (ran.code, ran.out.splitlines()[-1].split(":")[0]) == (3, "incomplete")


def test_the_table_has_eight_rows_and_the_main_conclusions_first(tmp_path):
    conclusions = {"conclusions.csv": CONCLUSIONS + "c,main,So.,J/delta < 0"}
    table = score_table(verify.check(scored(tmp_path, "ABCDEFGHIJ", files=conclusions)))
    assert ([row.condition for row in table.rows], table.left_out) == ([*"JABCDEFG"], 2)


def test_the_table_adds_no_interval_that_the_check_did_not_compute(tmp_path):
    claims = "r,r1,A,,delta,-0.1\nlate,r1,B,min_ply=9,delta,-0.1"
    report = verify.check(release(tmp_path, believing([0.5]) + believing([0.6], "B"), claims))
    table = score_table(report)
    assert table.headings == ["condition", "printed", "from logs"]
    assert [(row.condition, row.mark) for row in table.rows] == [("A", "✗")]
    assert "-0.1✗" in "".join(report_lines(report, verbose=False))


@pytest.mark.slow
def test_a_printed_score_that_was_not_checked_is_marked_on_the_page_too(tmp_path, cli):
    claims = f"{HEADER[:-1]},mapping\nr,r1,A,,delta,+0.5,uncertain"
    folder = release(tmp_path / "r", believing([0.5]), files={"claims.csv": claims})
    out = cli("check", folder, "--html", tmp_path / "r.html").out
    page = (tmp_path / "r.html").read_text("utf-8")
    assert ("+0.5?" in out, "? not checked" in out) == (True, True)
    assert ("+0.5 ?</a>" in page, "? not checked." in page) == (True, True)


def test_with_no_beliefs_the_table_shows_results(tmp_path, cli):
    folder = release(tmp_path, [game(), game(QUIET, "A-2")])
    assert rows_of(cli("check", folder).out, "A ") == [["A", "2", "1", "1", "0", "75.0%", "0"]]
    assert cli("tables", folder).out == cli("tables", folder, "results").out
    assert "75.0%" in cli("tables", folder).out


def test_a_passing_check_fits_however_much_it_has_to_warn_of(tmp_path, cli):
    labels = "".join(f"{name}/label,r1,{name},,label,contradicts\n" for name in "ABCDEFGHIJ")
    folder = scored(tmp_path, "ABCDEFGHIJ", labels, caveat="Beware. " * 400, title="Long " * 99)
    saved(folder / "README.md", "Unlisted.")
    ran = cli("check", folder)
    assert (ran.code, len(ran.out.splitlines()) <= 30) == (0, True)
    assert ran.out.count("warning: few-games") == 1
    assert "note: file-ignored" in ran.out
    verbose = cli("check", folder, "-v").out
    assert verbose.count("warning: few-games") == 10
    assert "more condition" not in verbose


def test_a_failing_check_ends_with_errors_then_failed_stages_then_the_verdict(tmp_path, cli):
    games = [game(QUIET), game(name="B-1", at={3: {"move": "a2a5"}})]
    out = cli("check", release(tmp_path, games, "n,games,A,,wins,1")).out
    starts = [line.split("  ")[0] for line in out.splitlines()]
    order = ["ok", "warning: cut-games", "not checked: logs-incomplete", "error: illegal-move"]
    assert sorted(order, key=starts.index) == order
    assert out.splitlines()[-3:] == [
        "FAIL  games    1 move that the rules forbid",
        "FAIL  numbers  1 printed number that the logs do not give",
        "failed (simulated data): 2 errors, 0 of 1 number matches, 2 warnings",
    ]
    assert not PRIVATE_WORDS.search(out)


@pytest.mark.parametrize(
    ("keys", "stage", "status"),
    [
        ({}, "numbers", "ok"),
        ({"claims": "n,games,A,,games,1\nw,games,A,,wins,"}, "numbers", "skip"),
        ({"claims": "n,games,A,,games,2"}, "numbers", "FAIL"),
        ({"declared": {"games": 2}}, "design", "FAIL"),
        ({"declared": {"logs": ["gone.jsonl"]}}, "games", "skip"),
        ({"declared": {"logs": ["gone.jsonl"]}}, "files", "FAIL"),
    ],
)
def test_a_stage_is_ok_only_if_all_of_it_was_checked_and_passed(tmp_path, keys, stage, status):
    assert statuses(verify.check(release(tmp_path, **keys)))[stage] == status


def test_a_cross_check_that_a_wrong_number_breaks_is_folded_under_it(tmp_path, cli):
    printed = {"games": 1, "wins": 2, "losses": 0, "draws": 0}
    rows = [f"{field},games,A,,{field},{n}" for field, n in printed.items()]
    folder = release(tmp_path, claims="\n".join(rows))
    brief = cli("check", folder).out
    assert (brief.count("error: "), "It also breaks" in brief) == (1, True)
    assert "error: claim-inconsistent" in cli("check", folder, "-v").out
    codes = {error["code"] for error in json.loads(cli("check", folder, "--json").out)["findings"]}
    assert codes == {"claim-mismatch", "claim-inconsistent"}


def test_the_failed_stage_says_that_a_wrong_number_changes_a_conclusion(tmp_path, cli):
    files = {"conclusions.csv": CONCLUSIONS + "c,main,It wins.,wins > 0"}
    out = cli("check", release(tmp_path, claims="wins,games,A,,wins,0", files=files)).out
    assert "the logs do not give; 1 changes a conclusion FAIL" in one_line(out)


def test_conclusions_are_not_ok_if_one_fails_only_as_printed(tmp_path):
    files = {"conclusions.csv": CONCLUSIONS + "c,main,It wins.,wins > 0"}
    report = verify.check(release(tmp_path, claims="wins,games,A,,wins,0", files=files))
    assert statuses(report)["conclusions"] == "FAIL"
    assert [line.name for line in failed_stages(report)] == ["numbers", "conclusions"]


def test_numbers_that_are_not_put_up_for_comparing_have_their_own_line(tmp_path):
    claims = "n,games,A,,games,1\nelo,stated,,,,1500\nw,games,A,,wins,unprinted"
    assert stage_lines(verify.check(release(tmp_path, claims=claims)))[2:4] == [
        ("ok", "numbers", "1 of 1 matches the logs"),
        ("skip", "other numbers", "1 that no recipe computes; 1 that the paper does not print"),
    ]


@pytest.mark.parametrize(
    ("of_a", "of_b", "said"),
    [
        (None, None, "none is declared, so"),
        ("stockfish", "stockfish", "its policy is unknown, so"),
        ("tier1", None, "checked against its policy; none is declared in B, so"),
    ],
)
def test_an_unchecked_opponent_has_one_line_that_says_why(tmp_path, of_a, of_b, said):
    def declare(design):
        design["conditions"]["A"] |= {"opponent": of_a} if of_a else {}
        design["conditions"]["B"] |= {"opponent": of_b} if of_b else {}

    games = believing([0.5]) + believing([0.6], "B")
    folder = edit_design(release(tmp_path, games, declared={"beliefs": True}), declare)
    report = verify.check(folder)
    [line] = [line for line in stage_lines(report) if line.name == "opponent"]
    assert (line.status, said in line.text) == ("skip", True)
    [named] = [row for row in report_lines(report, verbose=True) if "opponent not checked" in row]
    assert named.endswith("in B" if of_a == "tier1" else "in A, B")


def test_a_verdict_is_explained_by_its_real_cause(tmp_path):
    folder = release(tmp_path, [game(QUIET)])
    assert verdict_meaning(verify.check(folder)) == VERDICT_MEANINGS["verified"]
    assert "allows no warning" in verdict_meaning(verify.check(folder, strict=True))
    assert "of another study" in verdict_meaning(verify.check(folder, claims="paper"))


def test_a_failing_conclusion_is_quoted(tmp_path, cli):
    files = {"conclusions.csv": CONCLUSIONS + "c,main,A has many games.,A/games > 5"}
    assert "A has many games." in one_line(cli("check", release(tmp_path, files=files)).out)


def test_text_wraps_but_no_command_path_or_fingerprint_is_broken(tmp_path, monkeypatch):
    folder = release(tmp_path / "a folder with spaces", [game(at={3: {"move": "a2a5"}})])
    report = verify.check(folder)
    monkeypatch.setattr(layout, "line_width", lambda: 44)
    lines = [re.sub("\033.*?m", "", line) for line in report_lines(report, verbose=False)]
    assert [line for line in lines if len(line) > 44][-3:-1] == [
        f"  See it: verify-release replay '{folder}' A-1 --ply 3",
        f"Fingerprint {report.fingerprint}",
    ]
    assert sum(len(line) > 44 for line in lines) == 3  # The third is the verdict.
    assert layout.wrap(f"It is in {folder} now.", paths=[str(folder)])[1] == str(folder)


def test_counts_of_zero_are_left_out(tmp_path, cli):
    assert not re.search(r"\b0 [a-z]", cli("check", scored(tmp_path)).out)


def test_quiet_prints_the_last_line_and_verbose_every_count(tmp_path, cli):
    folder = scored(tmp_path)
    for command in (["check", folder], ["recompute", folder, "A/delta"]):
        assert cli(*command, "-q").out == cli(*command).out.splitlines(keepends=True)[-1]
        assert "200 resamples from numpy-pcg64, seed 7" in cli(*command, "-v").out


def test_a_manuscripts_notes_are_shown_without_verbose(tmp_path, cli):
    text = saved(tmp_path / "paper.md", "We played 1 game, and scored 0.123.")
    out = cli("check", release(tmp_path / "r"), "--manuscript", text).out
    assert re.search("^note: number-not-claimed", out, re.M)


def test_what_was_allowed_is_named_beside_the_verdict_and_in_the_statement(tmp_path, cli):
    folder, statement = release(tmp_path / "r", [game(QUIET)]), tmp_path / "s.md"
    allow = ["--strict", "--allow", "cut-games", "--allow", "few-games"]
    for command in (["check", folder], ["recompute", folder, "A/games"]):
        assert cli(*command, "--strict").code == 3
        ran = cli(*command, *allow)
        assert (ran.code, ran.out.endswith("allowed: cut-games, few-games\n")) == (0, True)
        assert cli(*command, "--allow", "illegal-move").code == 2
    cli("check", folder, *allow, "--statement", statement)
    assert "allowed `cut-games`, `few-games`" in statement.read_text()
    assert " ".join(allow) in statement.read_text()


def test_what_was_not_checked_has_its_code_and_place(tmp_path, cli):
    folder = release(tmp_path, files={"more.csv": HEADER + "n,games,A,,games,9"})
    assert "not checked: unread-file  more.csv" in cli("check", folder).out


def test_a_declared_reading_and_the_model_that_answered_are_shown(tmp_path, cli):
    folder = release(tmp_path, declared={"served_as": "other-2"}, readings={"first_ply": "0"})
    out = one_line(cli("check", folder).out)
    assert "Plies are counted from 0 (first_ply=0)." in out
    assert "A by other-2" in out


@pytest.mark.slow
def test_games_that_the_kit_played_are_counted_as_derived_again(tmp_path, cli):
    cli("simulate", tmp_path / "r", "--games", 2, "--seed", 1, "--max-plies", 12, "-j", 1)
    [line] = [line for line in stage_lines(verify.check(tmp_path / "r")) if line.name == "rerun"]
    assert (line.status, line.text) == ("ok", "2 games derived again from the seed")


def test_one_recomputed_number_fits_with_its_interval_and_direction(tmp_path, cli):
    folder = scored(tmp_path, claims="label,r1,A,,label,contradicts", title="Long " * 99)
    for name in ("A/delta", "A/lo", "label"):
        out = cli("recompute", folder, name).out
        assert len(out.splitlines()) <= 16
        assert re.search(r"95% interval +\[-0\.\d{4}, -0\.\d{4}\], better than guessing", out)


def test_replay_lists_the_games_and_sorts_them_by_r1(tmp_path, cli):
    games = [*believing([0.1, 0.9, 0.5]), game(name="B-1", at={3: {"move": "a2a5"}})]
    folder = release(tmp_path, games)
    every, best_first = cli("replay", folder), cli("replay", folder, "A", "--sort", "r1")
    assert [row[0] for row in rows_of(every.out, ("A-", "B-"))] == ["A-1", "A-2", "A-3", "B-1"]
    assert (every.code, rows_of(every.out, "B-1")) == (1, [["B-1", "does", "not", "replay"]])
    rows = rows_of(best_first.out, ("A-", "B-"))
    assert (best_first.code, [row[0] for row in rows]) == (0, ["A-2", "A-3", "A-1"])
    r1 = 0.1**2 - (15 / 16) ** 2
    assert rows[0] == ["A-2", "White", "won", "(regent", "capture)", "9", f"{r1:+.4f}"]
    assert cli("replay", folder, "A", "--pgn").code == 2


def test_both_sides_of_a_game_of_chess_count_as_one_game(tmp_path, cli):
    pgn = '[White "a"]\n[Black "b"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
    cli("convert", saved(tmp_path / "g.pgn", pgn), tmp_path / "r")
    out = cli("check", tmp_path / "r", "--html", tmp_path / "r.html").out
    assert "2 sides of 1 game replayed" in out
    assert "1 game of chess, in 2 conditions" in (tmp_path / "r.html").read_text("utf-8")


def test_diff_says_why_it_lists_what_has_the_same_values(tmp_path, cli):
    def version(name, field, test):
        files = {"conclusions.csv": f"{CONCLUSIONS}c,main,So.,{test}"}
        return release(tmp_path / name, claims=f"n,games,A,,{field},1", files=files)

    old, new = version("old", "games", "n > 0"), version("new", "wins", "n < 2")
    assert re.findall(r"changed for (\w+)", cli("diff", old, new).out) == ["n", "c"]


def test_a_game_named_like_its_condition_is_still_shown(tmp_path, cli):
    folder = release(tmp_path, [game() | {"game": "A"}])
    assert json.loads(cli("replay", folder, "A", "--json").out)["game"] == "A"


@pytest.mark.parametrize(
    "command",
    [
        "check {}",
        "check {} -v",
        "recompute {} A/games -v",
        "replay {}",
        "tables {}",
        "compare {0}:A {0}:A",
        "diff {0} {0}",
        "selftest {} --faults 4 -j 1",
    ],
)
def test_nothing_is_said_of_regents_or_beliefs_for_ordinary_chess(
    tmp_path, cli, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    mate = game("e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7", result=("checkmate", "white"))
    release(tmp_path / "r", [mate], declared={"variant": "chess"})
    ran = cli(*command.format("r").split())
    assert (ran.code, REGENT_WORDS.findall(ran.out)) == (0, [])
    assert cli("check", "r", "--statement", "s.md").code == 0
    assert not REGENT_WORDS.search((tmp_path / "s.md").read_text())
