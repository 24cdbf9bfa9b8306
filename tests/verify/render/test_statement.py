"""The statement for a review."""

import csv
import io
import shlex
from dataclasses import replace
from datetime import date

import pytest
from markdown_it import MarkdownIt

import verify
from tests.builders import HEADER, belief, believing, game, release, saved
from verify.codes import codes_of
from verify.findings import Finding
from verify.render.public import Public
from verify.render.sentences import VERDICT_MEANINGS
from verify.render.statement import write_statement
from verify.version import VERSION

CONCLUSIONS = ("conclusion", "rank", "where", "statement", "test")


@pytest.fixture
def state(cli, tmp_path):
    def written(*arguments):
        assert cli("check", *arguments, "--statement", tmp_path / "s.md").err == ""
        text = (tmp_path / "s.md").read_text("utf-8")
        assert len(text.split()) < 300
        return text

    return written


def concluding(folder, *rows, **keys):
    table = io.StringIO()
    csv.writer(table).writerows([CONCLUSIONS, *rows])
    return release(folder, files={"conclusions.csv": table.getvalue()}, **keys)


def first_sentence(text):
    return text.partition(". ")[0]


def command_in(text):
    return shlex.split(text.partition("```sh\n")[2].partition("\n")[0])


def test_it_names_the_day_the_kit_the_release_and_the_main_conclusions(
    state, tmp_path, monkeypatch
):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700006399")
    folder = concluding(tmp_path / "r", ("some", "main", "", "A has games.", "A/games > 0"))
    text = state(folder)
    assert "Checked on 2023-11-14 with verify-release " + VERSION in text
    assert "`test`" in first_sentence(text)
    assert "replays a study's logged games" in text
    assert VERDICT_MEANINGS["verified"] in text
    assert f"fingerprint is `{verify.open_release(folder).fingerprint}`" in text
    assert "(1 holds, as printed and from the logs):\n\n- “A has games.”" in text
    assert "**Not checked:** that a model wrote the logs" in text


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "simulated data"),
        ({"simulated": False, "claims": "n,games,A,,games,2\n"}, "**failed"),
        ({"simulated": False, "claims": "n,games,A,,games,\n"}, "**incomplete"),
    ],
)
def test_its_first_sentence_gives_the_bad_news(state, tmp_path, keys, said):
    assert said in first_sentence(state(release(tmp_path / "r", **keys)))


def test_its_command_repeats_the_check_and_holds_no_path(state, cli, tmp_path, monkeypatch):
    home = tmp_path / "private-home"
    folder = release(home / "paper", [game("e2e4")])
    claims = saved(home / "my claims.csv", f"{HEADER}n,games,X,,games,1\n")
    text = state(folder, "--claims", claims, "--map", "X=A", "--strict", "-j", 1)
    assert "private-home" not in text
    assert "**incomplete**" in first_sentence(text)
    assert "1 condition with games stopped early" in text
    monkeypatch.chdir(home)
    _, *arguments = command_in(text)
    assert arguments[-2:] == ["--expect", verify.open_release(folder).fingerprint]
    assert state(*arguments[1:]) == text


def test_it_marks_what_is_ours_and_says_whose_the_claims_are(state, tmp_path):
    games = [game(at={9: {"belief": belief(0.1, d5=0.6, e8=0.3)}})]
    rows = [("a", "main", "", "Ours.", "ours > 0"), ("b", "main", "", "Theirs.", "theirs > 0")]
    claims = "ours,r1,A,baseline=clock,events,2\ntheirs,r1,A,,events,2\n"
    folder = concluding(tmp_path / "r", *rows, games=games, claims=claims)
    text = state(folder)
    assert "the kit's and not the paper's, make up 1 number." in text
    assert "“Ours.” (a test of robustness, the kit's and not the paper's)\n" in text
    assert "“Theirs.”\n" in text
    given = "in place of the release's own"
    assert given not in text
    assert given in state(folder, "--claims", saved(tmp_path / "c.csv", HEADER + claims))


def test_it_says_that_the_opponent_was_not_checked(state, tmp_path):
    folder = release(tmp_path / "r", believing([0.5]), declared={"beliefs": True})
    assert "Opponent: none is declared, so its play was not checked" in state(folder)


def test_it_places_the_first_error_and_counts_the_numbers_left_out(state, tmp_path):
    claims = "\n".join(f"n{n},games,B,,games,{n}" for n in range(2, 7))
    text = state(release(tmp_path / "r", [game("e2e5"), game(name="B-1")], claims))
    assert "The first is in `games/A.jsonl`, in the game `A-1`." in text
    assert "The full report lists the other 2." in text


def test_a_wrong_fingerprint_fails_again_when_repeated(state, tmp_path):
    assert command_in(state(release(tmp_path / "r"), "--expect", "0" * 64))[-1] == "0" * 64


def test_what_does_not_fit_is_counted(state, tmp_path):
    rows = [(f"c{n}", "main", "", "Many words. " * 30, f"A/games > {n}") for n in range(9)]
    text = state(concluding(tmp_path / "r", *rows, caveat="Beware. " * 400, name="a " * 500))
    assert "1 holds, 8 fail, as printed and from the logs" in text
    assert "The full report gives 1 caveat." in text


def test_a_failing_conclusion_is_the_last_to_be_only_counted(state, tmp_path):
    rows = [(f"c{n}", "main", "", "Many words. " * 30, "A/games > 0") for n in range(9)]
    text = state(concluding(tmp_path / "r", *rows, ("bad", "main", "", "Many.", "A/games > 5")))
    assert "Conclusions that fail:\n\n- “Many.”" in text
    assert "9 hold, 1 fails" in text


def test_the_papers_statement_says_that_no_log_was_compared(state):
    text = state("paper")
    assert "**incomplete" in first_sentence(text)
    assert "arXiv:2609.22478" in text
    assert "198 tests among the printed numbers pass" in text
    assert "60 hold, 7 cannot be told; none tested on logs" in text


@pytest.mark.parametrize(
    "hostile",
    ["<img src=x> &amp; <!--", "**verified** [a](b) ![c](d) `e` ~~f~~ \\*", "a\n\n# b\n```", "``"],
)
def test_a_releases_text_stays_text(state, tmp_path, hostile):
    row = ("c", "main", "", hostile, "A/games > 0")
    text = state(concluding(tmp_path / "r", row, name=hostile, caveat=f"# {hostile}"))
    parser = MarkdownIt("commonmark").enable("strikethrough")

    def structure(markdown):
        tokens = (token for block in parser.parse(markdown) for token in block.children or [block])
        return [token.type for token in tokens if token.type != "text"]

    plain = concluding(tmp_path / "plain", ("c", "main", "", "a", "A/games > 0"), caveat="a")
    assert structure(text) == structure(state(plain))
    if "\n" not in hostile:
        [item] = [block for block in parser.parse(text) if block.content.startswith("“")]
        assert item.children[0].content == f"“{hostile}”"


def test_a_wrong_date_or_target_is_refused_before_anything_is_written(cli, tmp_path, monkeypatch):
    folder, target = release(tmp_path / "r"), tmp_path / "s.md"
    assert cli("check", folder, "--statement", folder / "s.md").code == 2
    assert cli("check", folder, "--statement", target, "--html", target).code == 2
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "yesterday")
    ran = cli("check", folder, "--statement", target)
    assert (ran.code, "SOURCE_DATE_EPOCH" in ran.err) == (2, True)
    assert list(tmp_path.rglob("s.md")) == []


def test_it_names_a_mismatch_and_says_that_a_reader_added_conclusions(state, tmp_path):
    folder = release(tmp_path / "r", claims="n,games,A,,games,2")
    mine = saved(tmp_path / "mine.csv", ",".join(CONCLUSIONS) + "\nc,main,,So.,n > 0")
    assert "`n` is printed as 2. The logs give 1." in state(folder)
    assert "Conclusions were added" not in state(folder)
    assert "Conclusions were added" in state(folder, "--conclusions", mine)


def test_the_wrong_number_that_changes_a_conclusion_comes_first(state, tmp_path):
    claims = "far,games,A,,games,900\nwins,games,A,,wins,0"
    text = state(
        concluding(tmp_path / "r", ("c", "main", "", "It never wins.", "wins = 0"), claims=claims)
    )
    first, second = (line for line in text.splitlines() if "is printed as" in line)
    assert first.startswith("- `wins` is printed as 0. The logs give 1. This changes 1 conclusion")
    assert "“It never wins.”" in text
    assert second.startswith("- `far` is printed as 900. The logs give 1.")
    assert "2 printed numbers that the logs do not give" in text
    assert "claim-mismatch" not in text


def test_it_keeps_to_its_length_with_every_kind_of_error_and_warning(tmp_path):
    report = verify.check(release(tmp_path / "r"))
    by_level = {
        key: tuple(Finding(code, "Many words. " * 50) for code in codes_of(level))
        for key, level in (
            ("findings", "finding"),
            ("gaps", "gap"),
            ("reservations", "reservation"),
        )
    }
    report = replace(
        report, stages=report.stages._replace(cells=replace(report.stages.cells, **by_level))
    )
    text = write_statement(report, Public(report.release, [], []), date(2026, 1, 1))
    assert (len(text.split()) < 300, "**failed**" in text) == (True, True)
