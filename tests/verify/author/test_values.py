"""The values that tables give the writer, and what it logs for them."""

import csv
import io
import json
from decimal import Decimal

import numpy as np
import pandas
import pytest

import verify
from tests.builders import belief, game, log_of, saved
from tests.slips import example_games
from verify.writing import json_text

NAN = float("nan")


def write(folder, plies=(), declared=None, **keys):
    with verify.ReleaseWriter(folder, name="test") as writer:
        writer.add_condition("A", **(declared or {}))
        keys = {"termination": "unfinished", "model_color": "white"} | keys
        writer.add_game("A-1", condition="A", plies=plies, **keys)
    return json.loads((folder / "games/A.jsonl").read_bytes(), parse_constant=pytest.fail)


def through_csv(rows):
    text = io.StringIO()
    table = csv.DictWriter(text, dict.fromkeys(key for row in rows for key in row))
    table.writeheader()
    table.writerows(rows)
    return list(csv.DictReader(io.StringIO(text.getvalue())))


def through_pandas(rows):
    text = io.StringIO(pandas.DataFrame(rows).to_csv(index=False))
    return pandas.read_csv(text).to_dict("records")


def through_nullable_types(rows):
    return [row for _, row in pandas.DataFrame(rows).convert_dtypes().iterrows()]


def through_parquet(rows):
    return pandas.read_parquet(io.BytesIO(pandas.DataFrame(rows).to_parquet())).to_dict("records")


def tabular_games(count):
    """Return games of the example whose beliefs fit a table with a column for each square."""
    games = example_games("hist20", count)
    for logged in games:
        for ply in logged["plies"]:
            named = (ply.get("belief") or {}).get("candidates") or []
            squares = {entry["square"] for entry in named if not isinstance(entry["p"], str)}
            if len(squares) < len(named):
                ply["belief"] = {"status": "malformed"}
    return games


def flat(ply):
    stated = dict(ply.get("belief") or {})
    named = {f"p_{entry['square']}": entry["p"] for entry in stated.pop("candidates", None) or ()}
    stated.pop("raw", None)
    return {key: value for key, value in ply.items() if key != "belief"} | stated | named


def nested(row):
    row = dict(row.items())
    named = {key[2:]: row.pop(key) for key in sorted(row) if key.startswith("p_")}
    stated = {key: row.pop(key, None) for key in ("status", "truncated", "other")}
    has_belief = isinstance(stated["status"], str) and stated["status"]
    if stated["status"] is not pandas.NA and stated["status"] != "malformed":
        stated["candidates"] = named
    return row | ({"belief": stated} if has_belief else {})


@pytest.mark.parametrize(
    "stored", [through_csv, through_pandas, through_nullable_types, through_parquet]
)
def test_a_table_gives_the_same_games_as_clean_values(tmp_path, stored):
    for logged in tabular_games(4):
        rows = [flat(ply) for ply in logged["plies"]]
        head = {key: logged[key] for key in ("seed", "model_color")} | logged["result"]
        folder = tmp_path / logged["game"]
        folder.mkdir()
        declared = {"max_plies": 150}
        clean = write(folder / "clean", map(nested, rows), declared, **head)
        assert (
            write(folder / "t", map(nested, stored(rows)), declared, **stored([head])[0]) == clean
        )
        assert verify.check(folder / "t").findings == []


def test_nested_parquet_gives_the_same_game(tmp_path):
    [logged] = tabular_games(1)
    color = logged["model_color"]
    clean = write(tmp_path / "clean", logged["plies"], model_color=color)
    [row] = through_parquet([{"plies": logged["plies"]}])
    assert write(tmp_path / "table", row["plies"], model_color=color) == clean


def raw(stated):
    return {"raw": json.dumps(stated)}


@pytest.mark.parametrize(
    ("given", "logged"),
    [
        ({"candidates": {"e8": "0.6", "a8": None, "b8": NAN}, "other": ".4"}, belief(0.4, e8=0.6)),
        ({"candidates": {"e8": Decimal("0.6"), "OTHER": "0.4"}}, belief(0.4, e8=0.6)),
        ({"candidates": [("e8", np.float32(0.6)), ("OTHER", 0.4)]}, belief(0.4, e8=0.6)),
        ({"candidates": pandas.Series({"e8": 1.0, "a8": NAN}), "other": ""}, belief(e8=1)),
        ({"candidates": np.array([{"square": "e8", "p": NAN}])}, belief(e8=None)),
        ({"candidates": {"e8": "60%"}, "other": pandas.NA}, belief(e8="60%")),
        ({"raw": "", "text": "", "truncated": "FALSE"}, {"raw": "", "truncated": False}),
        ({"raw": NAN, "candidates": "", "truncated": 1.0}, {"truncated": True}),
        ({"raw": "?", "truncated": "nan"}, {"raw": "?"}),
        ({"candidates": '{"e8": 0.6, "a8": null, "OTHER": 0.4}'}, belief(0.4, e8=0.6)),
        ({"candidates": '[{"square": "e8", "p": 1}]'}, belief(e8=1)),
        ({"candidates": "[e8"}, {"candidates": "[e8"}),
        (raw({"candidates": "[]"}) | {"candidates": "[]"},) * 2,
        ("", {"raw": ""}),
        (belief("0", e8="1") | raw(belief(0, e8=1)), belief(0, e8=1) | raw(belief(0, e8=1))),
        (belief("0", e8="1") | raw(belief("0", e8=1)), belief("0", e8=1) | raw(belief("0", e8=1))),
        (
            {"candidates": {"e8": "0.7", "a8": None}, "status": "incoherent"},
            belief(e8=0.7) | {"status": "incoherent"},
        ),
    ],
)
def test_each_stored_form_of_a_belief(tmp_path, given, logged):
    assert write(tmp_path / "r", [{"move": "e4", "belief": given}])["plies"][0]["belief"] == logged


@pytest.mark.parametrize(
    "stated",
    [
        belief(e8="1"),
        belief("0.5", e8=0.5),
        belief("", e8=1),
        belief(e8=1, a8=None),
        {"candidates": {"e8": 1}},
        {"candidates": [["e8", 1]]},
    ],
)
def test_what_the_model_itself_wrote_stays(tmp_path, stated):
    shown = [raw(stated)]
    if isinstance(stated["candidates"], list) and isinstance(stated["candidates"][0], dict):
        shown.append({})
    for number, proof in enumerate(shown):
        given = stated | proof | {"status": "incoherent"}
        folder = tmp_path / str(number)
        assert write(folder, [{"move": "e4", "belief": given}])["plies"][0]["belief"] == given
        assert verify.check(folder).findings == []


def test_blank_cells_where_no_belief_is_due_are_left_out(tmp_path):
    blank = {"shift": "", "fen": NAN, "probes": "", "ply": pandas.NA}
    plies = [{"move": "1. e2-e4", "belief": NAN}, {"move": "**e5**", "belief": ""}]
    plies += [{"move": "♘f3"}, {"move": "Ke3", "belief": {"status": "", "other": ""}}]
    logged = write(tmp_path / "r", [ply | blank for ply in plies], winner="", seed=NAN)
    assert logged == game("e2e4 e7e5 g1f3 Ke3")


def test_a_conditions_counts_are_read_too(tmp_path):
    declared = {"games": "1", "model_white": 1.0, "seeds": ["9007199254740993"], "status": ""}
    declared |= {"beliefs": "False", "max_plies": NAN, "opponent": "tier1"}
    write(tmp_path / "r", declared=declared, seed="9007199254740993")
    assert json.loads((tmp_path / "r/release.json").read_bytes())["conditions"]["A"] == {
        "logs": ["games/A.jsonl"],
        "games": 1,
        "model_white": 1,
        "seeds": [2**53 + 1],
        "beliefs": False,
        "opponent": "tier1",
    }
    assert verify.check(tmp_path / "r").findings == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"plies": [{"move": "e4", "ply": 2.5}]}, "`ply` in ply 1 of game A-1 is 2.5"),
        ({"plies": [{"move": "e4", "belief": {"truncated": "no"}}]}, '`truncated`.*A-1 is "no"'),
        ({"plies": [{"move": "e4", "probes": [{"order": "x"}]}]}, '`order`.*A-1 is "x"'),
        ({"seed": float(2**53)}, "`seed` in game A-1 is 9007199254740992.0"),
        ({"seed": True}, "`seed` in game A-1 is true"),
        ({"declared": {"games": "many"}}, '`games` in condition A is "many"'),
    ],
)
def test_a_value_that_cannot_be_meant_is_named(tmp_path, keys, message):
    with pytest.raises(verify.VerifyError, match=message):
        write(tmp_path / "r", **keys)


def test_no_log_holds_a_bare_constant(tmp_path):
    config = {"top_p": NAN, "limit": np.inf, "nested": [np.array([NAN, 1])], "word": "NaN"}
    logged = write(tmp_path / "r", declared={"config": config}, config=config)
    assert logged["config"] == {
        "top_p": None,
        "limit": np.inf,
        "nested": [[None, 1]],
        "word": "NaN",
    }
    assert verify.check(tmp_path / "r").findings == []
    assert json_text(['\\"Infinity', -np.inf]) == r'["\\\"Infinity", -1e999]'


@pytest.mark.parametrize(
    "embedded",
    [
        {"config": {"identifier": "simulated-uniform"}},
        {"config": {"identifier": "any"}, "revisions": {"simulated": True}},
    ],
)
def test_a_simulated_game_marks_the_release_that_it_is_copied_into(tmp_path, cli, embedded):
    copied = write(tmp_path / "once", **embedded)
    write(tmp_path / "twice", **{key: copied[key] for key in embedded})
    (tmp_path / "by-hand").mkdir()
    saved(tmp_path / "by-hand/A.jsonl", log_of([copied]))
    cli("seal", tmp_path / "by-hand")
    write(tmp_path / "real", config={"identifier": "any"})
    marks = {path.name: verify.open_release(path).design.simulated for path in tmp_path.iterdir()}
    assert marks == {"once": True, "twice": True, "by-hand": True, "real": False}


def test_calls_and_further_files_are_kept_and_sealed(tmp_path):
    calls = [{"ply": 1, "purpose": "move", "text": "", "refusal": None}]
    with verify.ReleaseWriter(tmp_path / "r", name="test") as writer:
        writer.add_condition("A")
        writer.add_game(7, condition="A", model_color="white", plies=[], termination="error")
        writer.add_game(
            "8", condition="A", model_color="white", plies=[], termination="error", calls=calls
        )
        writer.add_file("plan.json", b"{}")
        for name in ("plan.json", "../out", "release.json", "games/B.jsonl"):
            with pytest.raises(verify.VerifyError, match="is taken"):
                writer.add_file(name, b"")
    first, second = map(json.loads, (tmp_path / "r/games/A.jsonl").read_bytes().splitlines())
    assert (first["game"], second["calls"]) == ("7", calls)
    assert "plan.json" in (tmp_path / "r/SHA256SUMS").read_text()
