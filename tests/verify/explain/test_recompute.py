"""`recompute` with `--trace`, `--events` and `--sensitivity`, and the rows that the API lists."""

import json

import pandas
import pytest

import verify
from tests.builders import (
    belief,
    codes,
    game,
    release,
)


def scored(name, **named):
    """One scored decision, on ply 9, with the truth on d5 and 16 pieces."""
    return game(name=name, at={9: {"belief": belief(**named)}})


def test_a_trace_puts_the_most_influential_game_first(tmp_path, cli):
    games = [scored("A-1", d5=1), scored("A-2", e8=1), scored("A-3", d5=1), game(name="A-4")]
    folder = release(tmp_path, games, "x,r1,A,,model,0.333\n")
    trace = json.loads(cli("recompute", folder, "x", "--trace", "--json").out)["trace"]["x"]
    assert [step["game"] for step in trace] == ["A-2", "A-1", "A-3"]
    assert [step["contribution"] for step in trace] == pytest.approx([1 / 3, -1 / 6, -1 / 6])
    assert (
        f"verify-release replay {folder} A-2 --ply 9"
        in cli("recompute", folder, "x", "--trace").out
    )


@pytest.mark.parametrize("of", ["A+C", "A vs C", "max(A C)"])
def test_a_traces_value_without_a_game_is_that_of_a_release_without_it(tmp_path, cli, of):
    games = [scored("A-1", d5=0.7, e8=0.3), scored("A-2", e8=1), scored("C-1", d5=0.4, a8=0.6)]
    games.append(scored("C-2", d5=0.9, other=0.1))
    asked = ("--recipe", "r1", "--of", of, "--json")
    whole = json.loads(cli("recompute", release(tmp_path / "all", games), *asked, "--trace").out)
    [trace] = whole["trace"].values()
    assert len(trace) == 4
    for step in trace:
        rest = release(tmp_path / step["game"], [g for g in games if g["game"] != step["game"]])
        fields = json.loads(cli("recompute", rest, *asked).out)["fields"]
        assert step["without"] == pytest.approx(fields["delta"])


@pytest.mark.parametrize(
    ("cell", "reduce"),
    [
        ("table1/A/r1", lambda rows: rows.delta.mean()),
        (
            "table1/A/r1",
            lambda rows: ((rows.p - rows.y) ** 2 - (1 / rows.pieces - rows.y) ** 2).mean(),
        ),
        ("table1/A/games", lambda rows: rows.game.nunique()),
        ("support/A/median_named", lambda rows: rows.named.median()),
        ("capture/A/ratio", lambda rows: rows.model.sum() / rows.uniform.sum()),
        ("richness/4k", lambda rows: -rows.groupby("of").delta.mean().diff().iloc[1]),
    ],
)
def test_pandas_gets_the_same_value_from_the_events(tmp_path, cli, cell, reduce):
    ran = cli("recompute", "example", cell, "--events", tmp_path / "e.csv", "--json")
    computed = json.loads(ran.out)["cells"][0]["computed"]
    assert reduce(pandas.read_csv(tmp_path / "e.csv")) == pytest.approx(computed, abs=1e-12)


def test_events_keep_a_formula_as_text_and_stay_out_of_the_release(tmp_path, cli):
    folder = release(tmp_path / "r", [scored("A-1", d5=1) | {"game": "=1+1"}], "x,r1,A,,games,1\n")
    allowed = "--allow", "beliefs-skipped"
    assert cli("recompute", folder, "x", *allowed, "--events", tmp_path / "e.csv").code == 0
    assert list(pandas.read_csv(tmp_path / "e.csv").game) == ["'=1+1"]
    assert cli("recompute", folder, "x", "--events", folder / "e.csv").code == 2
    assert (
        "not published" in cli("recompute", "paper", "table1/A/r1", "--events", tmp_path / "p").err
    )
    assert "one recipe" in cli("recompute", "example", "table1/A", "--events", tmp_path / "p").err


def test_a_broken_game_leaves_a_provisional_value_and_no_verdict(tmp_path, cli):
    games = [scored("A-1", e8=1), game("e2e5", name="A-2")]
    folder = release(tmp_path, games, "x,r1,A,,model,1.0\n")
    report = verify.check(folder)
    [cell] = report.cells
    assert (cell.verdict, cell.computed, cell.provisional) == ("unchecked", None, 1.0)
    assert codes(report.findings) == ["illegal-move"]
    assert "provisional  1 without the broken games" in cli("recompute", folder, "x").out
    assert "Provisional: 1 without" in cli("check", folder).out


def test_sensitivity_gives_what_set_would(cli):
    ran = cli("recompute", "example", "table1/A/r1", "--sensitivity", "--json")
    variants = {
        variant["change"]: variant for variant in json.loads(ran.out)["sensitivity"]["table1/A/r1"]
    }
    assert {None, "min_ply=10", "min_ply=14", "averaging=games", "first_ply=0"} <= set(variants)
    for change in ("min_ply=14", "averaging=games"):
        ran = cli("recompute", "example", "--recipe", "r1", "--of", "A", "--set", change, "--json")
        fields = json.loads(ran.out)["fields"]
        told = [variants[change][key] for key in ("value", "lo", "hi", "label")]
        assert told == [fields[key] for key in ("delta", "lo", "hi", "label")]
    assert "rules it out" in cli("recompute", "example", "table1/A/r1", "--sensitivity").out


def test_rows_go_into_a_data_frame(tmp_path):
    stated = {1: {"belief": {"raw": "no"}}, 9: {"belief": belief(0.1, d5=0.6, e8=0.3)}}
    folder = release(tmp_path, [game(at=stated)])
    decisions = pandas.DataFrame(verify.decisions(folder))
    assert list(decisions.ply) == [1, 3, 5, 7, 9]
    assert list(decisions.status.dropna()) == ["malformed", "well_formed"]
    last = decisions.iloc[-1]
    assert (last.truth, last.captured, last.named, last.p_truth, last.other) == (
        "d5",
        "d5",
        2,
        0.6,
        0.1,
    )
    events = pandas.DataFrame(verify.events(folder))
    assert events[["square", "p", "y"]].values.tolist() == [["d5", 0.6, 1], ["e8", 0.3, 0]]
    assert verify.events(folder, "A", recipe="r2", options={"min_ply": 10}) == []


def test_rows_of_faulty_logs_must_be_asked_for(tmp_path):
    folder = release(tmp_path, [game(), game("e2e5", name="A-2")])
    assert codes(verify.check(folder).findings) == ["illegal-move"]
    with pytest.raises(verify.VerifyError, match="illegal-move"):
        verify.decisions(folder)
    assert {row["game"] for row in verify.decisions(folder, allow_findings=True)} == {"A-1"}
    with pytest.raises(verify.VerifyError, match="not published"):
        verify.events("paper", "A")
