"""`diff`: what changed between two versions of a release."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from tests.builders import COMPRESS, HEADER, QUIET, belief, game, log_of, release, saved, with_log
from verify.explain.pairing import compare_games
from verify.release.validation import schema_fault
from verify.verdict.request import Request

CLAIMS = "games,games,A,,games,3\nloss,r1,A,,model,0.17\n"
SAME = {"added": [], "removed": [], "changed": []}


def games(**changed):
    stated = {9: {"belief": belief(0.2, d5=0.5, e8=0.3)}}
    return [changed.get(f"A{n}") or game(name=f"A-{n}", at=stated, seed=n) for n in (1, 2, 3)]


@pytest.fixture
def diff(cli):
    def run(old, new):
        ran = cli("diff", old, new, "--json")
        document = json.loads(ran.out, parse_constant=pytest.fail)
        assert schema_fault(document, "diff") is None
        return ran.code, document

    return run


def respelled(value):
    if isinstance(value, dict):
        return {key: respelled(value[key]) for key in reversed(value)}
    if isinstance(value, list):
        return [respelled(member) for member in value]
    return float(value) if type(value) is int else value


def test_packaging_is_no_change(tmp_path, diff, cli):
    rules = {"rules": "rules/v1.md", "seeds": [1, 2, 3]}
    old = release(tmp_path / "old", games(), CLAIMS, rules, {"rules/v1.md": "a\n"})
    first, *rest = respelled(games())
    first["plies"][0] |= {"shift": None, "source": "other.log:1"}
    files = {
        "games/A.jsonl": None,
        "one.jsonl.zst": COMPRESS[".zst"](log_of([first])),
        "two.jsonl.gz": COMPRESS[".gz"](log_of(rest)),
        "rules.txt": "a\r\n",
    }
    declared = {"logs": ["one.jsonl.zst", "two.jsonl.gz"], "rules": "rules.txt", "seeds": [3, 2, 1]}
    new = release(tmp_path / "new", games(), CLAIMS, declared, files, readings={"cooldown": "15"})
    code, found = diff(old, new)
    assert (code, found["design"], found["games"], found["cells"]) == (0, [], SAME, [])
    assert found["reordered"] == found["other_files"] == []
    assert "No change" in cli("diff", old, new).out


def test_a_correction_is_told_by_design_game_and_cell(tmp_path, diff, cli):
    old = release(tmp_path / "old", games(), CLAIMS + "gone,games,A,,wins,3\n")
    mended = game(name="A-3", at={9: {"belief": belief(0.2, d5=0.7, e8=0.1)}}, seed=3)
    corrected = games(A3=mended)[1:]
    new = release(tmp_path / "new", corrected, CLAIMS.replace(",3", ",2"), files={"NOTES": "why"})
    code, found = diff(old, new)
    assert code == 1
    assert found["design"] == [{"path": "conditions/A/games", "old": 3, "new": 2}]
    assert found["games"] == SAME | {"removed": ["A-1"], "changed": [{"game": "A-3", "ply": 9}]}
    count, loss, gone = found["cells"]
    assert (count["old"], count["new"]) == tuple({"printed": str(n), "computed": n} for n in (3, 2))
    assert (loss["old"]["computed"], loss["new"]["computed"]) == pytest.approx((0.17, 0.11))
    assert (gone["cell"], gone["new"], found["other_files"]) == ("gone", None, ["NOTES"])
    assert "1 declaration, 2 games, 3 numbers." in cli("diff", old, new).out
    assert diff(new, old)[1]["games"]["added"] == ["A-1"]


def test_a_conclusion_is_listed_when_a_judgement_changes(tmp_path, diff, cli):
    files = {"conclusions.csv": "conclusion,where,statement,test\nc,,x,loss > 0.15\nd,,x,games > 0"}
    mended = game(name="A-3", at={9: {"belief": belief(0.2, d5=0.7, e8=0.1)}}, seed=3)
    old = release(tmp_path / "old", games(), CLAIMS, files=files)
    new = release(tmp_path / "new", games(A3=mended), CLAIMS, files=files)
    holds = {"printed": "holds", "recomputed": "holds"}
    changed = {"conclusion": "c", "old": holds, "new": holds | {"recomputed": "fails"}}
    assert diff(old, new)[1]["conclusions"] == [changed]
    assert "1 number, 1 conclusion." in cli("diff", old, new).out


def test_a_wrong_number_that_is_only_marked_uncertain_is_a_change(tmp_path, diff):
    def version(name, mapping):
        claims = f"{HEADER.strip()},mapping\nwins,games,A,,wins,0,{mapping}\n"
        return release(tmp_path / name, files={"claims.csv": claims})

    code, found = diff(version("old", ""), version("new", "uncertain"))
    assert (code, [cell["cell"] for cell in found["cells"]]) == (1, ["wins"])


@pytest.mark.parametrize(
    ("row", "changed"),
    [
        ("c,,Many games.,games > 0,", ["c"]),
        ("c,,Many games.,games > 2,uncertain", ["c"]),
        ("c,§5,Lots of games.,games  >  2,", []),
    ],
)
def test_a_conclusion_is_listed_when_it_asserts_something_else(tmp_path, diff, row, changed):
    def version(name, row):
        files = {"conclusions.csv": f"conclusion,where,statement,test,mapping\n{row}\n"}
        return release(tmp_path / name, games(), CLAIMS, files=files)

    code, found = diff(version("old", "c,,Many games.,games > 2,"), version("new", row))
    assert [conclusion["conclusion"] for conclusion in found["conclusions"]] == changed
    assert code == (1 if changed else 0)


@pytest.mark.parametrize(
    ("old", "new", "ply"),
    [
        (game(seed=2**70), game(seed=2**70 + 1), None),
        (game(), game(result=("regent_capture", "black")), None),
        (game(config={"a": None}), game(config={}), None),
        (game(QUIET), game(QUIET[:-5]), 9),
        (game(at={3: {"belief": belief(e8=1)}}), game(at={3: {"belief": belief(e8=True)}}), 3),
        (game(at={2: {"ply": "two"}}), game(), 2),
    ],
)
def test_the_first_ply_that_differs(tmp_path, diff, old, new, ply):
    _, found = diff(release(tmp_path / "old", [old]), release(tmp_path / "new", [new]))
    assert found["games"] == SAME | {"changed": [{"game": "A-1", "ply": ply}]}


def test_a_game_that_moves_to_another_condition_is_changed(tmp_path, cli):
    stay = [game(name="A-1"), game(name="B-1")]
    old = release(tmp_path / "old", [*stay, game(name="A-2")])
    new = release(tmp_path / "new", [*stay, game(name="A-2", condition="B")])
    changed = {"added": [], "removed": [], "changed": [{"game": "A-2", "ply": None}]}
    for jobs in (1, 2):
        assert json.loads(cli("diff", old, new, "--json", "-j", jobs).out)["games"] == changed


def test_a_line_that_is_no_game_is_named_by_its_place(tmp_path, diff):
    old = with_log(tmp_path / "old", "a.jsonl", b"\xff\n{\n" + log_of([game()]))
    new = with_log(tmp_path / "new", "b.jsonl", log_of([game()]) + b"{\n")
    assert diff(old, new)[1]["games"] == SAME | {"removed": ["a.jsonl:1"]}


def test_logs_that_cannot_be_read_are_never_called_the_same(tmp_path, diff):
    cut = with_log(tmp_path / "cut", "a.jsonl.zst", COMPRESS[".zst"](log_of([game()]))[:-9])
    code, found = diff(cut, cut)
    assert (code, len(found["unread"])) == (3, 2)
    assert diff(cut, release(tmp_path / "whole"))[0] == 1


VERSIONS = st.dictionaries(
    st.sampled_from("abcdefg"), st.tuples(st.sampled_from("AB"), st.integers(0, 1)), min_size=1
)


@pytest.mark.slow
@settings(max_examples=40)
@given(VERSIONS, VERSIONS)
def test_the_stream_pairs_games_as_two_dictionaries_would(tmp_path_factory, old, new):
    def opened(version):
        logged = [game("", name, condition=c, seed=seed) for name, (c, seed) in version.items()]
        return verify.open_release(release(tmp_path_factory.mktemp("r"), logged, claims=""))

    def order(version, condition):
        kept = (name for name in version if name in old and name in new)
        return [name for name in kept if old[name][0] == new[name][0] == condition]

    found = compare_games(opened(old), opened(new), Request())
    assert (set(found.removed), set(found.added)) == (old.keys() - new, new.keys() - old)
    changed = [name for name in sorted(old) if new.get(name, old[name]) != old[name]]
    assert sorted(change.game for change in found.changed) == changed
    assert sorted(found.reordered) == [c for c in "AB" if order(old, c) != order(new, c)]


def test_a_number_past_the_largest_float_stays_json_in_every_output(tmp_path, cli):
    logged = game(config={"limit": 12345}, at={9: {"belief": belief(d5=12345)}})
    huge = with_log(tmp_path / "huge", "a.jsonl", log_of([logged]).replace(b"12345", b"1e999"))
    plain = release(tmp_path / "plain", declared={"config": {}})
    design = plain / "release.json"
    design.write_text(design.read_text().replace('"config": {}', '"config": {"limit": -1e999}'))
    commands = [
        ("compare", f"{huge}:A", f"{plain}:A"),
        ("diff", huge, plain),
        ("check", huge),
        ("replay", huge, "A-1"),
        ("recompute", huge, "A/games"),
    ]
    outputs = [json.loads(cli(*c, "--json").out, parse_constant=pytest.fail) for c in commands]
    assert outputs[0]["sides"][0]["config"] == {"limit": float("inf")}


def test_cells_that_neither_side_can_compute_are_counted(tmp_path, cli):
    old = release(tmp_path / "old", games(), CLAIMS + "said,stated,,,,4\n")
    new = release(tmp_path / "new", games()[:2], CLAIMS + "said,stated,,,,4\n")
    assert "no computed value" not in cli("diff", old, new).out
    elsewhere = tmp_path / "claims.csv"
    elsewhere.write_text((old / "claims.csv").read_text().replace(",A,", ",Z,"))
    assert "no value for 2 numbers" in cli("diff", old, new, "--claims", elsewhere).out


def test_given_claims_may_use_other_names(tmp_path, cli):
    old, new = release(tmp_path / "old", games()), release(tmp_path / "new", games()[:2])
    claims = saved(tmp_path / "theirs.csv", HEADER + "n,games,X,,games,3")
    ran = cli("diff", old, new, "--claims", claims, "--map", "X=A", "--json")
    assert [cell["new"]["computed"] for cell in json.loads(ran.out)["cells"]] == [2]
