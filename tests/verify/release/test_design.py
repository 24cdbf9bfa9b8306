"""What release.json declares, and files that the user may not read."""

from pathlib import Path

import pytest

import verify
from tests.builders import codes, release
from verify.release.design import parse_design
from verify.release.opened import Release
from verify.release.validation import InvalidJson


def design(top=None, **declared):
    conditions = {"A": {"logs": [], **declared}}
    document = {"format": "regent-release/1", "name": "n", "conditions": conditions}
    return parse_design(document | (top or {}))


def test_what_a_release_declares_is_kept():
    top = {"title": "T", "simulated": True, "caveat": "C", "converted_from": {"a": "0", "b": 1}}
    declared = {
        "status": "exploratory",
        "model_white": 1,
        "max_plies": 30,
        "config": {"identifier": "m"},
        "rules": "rules.md",
        "served_as": "m-2",
    }
    parsed = design(top, seeds=[4, 5.0], identifier_inferred=True, **declared)
    condition = parsed.conditions["A"]
    assert (parsed.name, parsed.title, parsed.simulated, parsed.caveat) == ("n", "T", True, "C")
    assert parsed.sources == {"a": "0"}
    assert {key: getattr(condition, key) for key in declared} == declared
    assert condition.seeds == (4, 5)
    assert condition.beliefs and condition.is_identifier_inferred


@pytest.mark.parametrize(
    ("name", "reason"),
    [("Release.JSON", "is named Release.JSON, but"), ("design.json", "The file is not there.")],
)
def test_a_folder_with_no_design_says_what_it_has_instead(tmp_path, name, reason):
    (tmp_path / name).write_text("{}")
    with pytest.raises(verify.VerifyError, match=reason):
        Release.from_folder(tmp_path, "study")


@pytest.mark.parametrize(
    ("declared", "name"),
    [
        ("Tier-1", "tier1"),
        (" TIER 1", "tier1"),
        ("Tier 1 hard", "tier1-hard"),
        ("tier\N{NON-BREAKING HYPHEN}2", "tier2"),
        ("Stockfish 16", "Stockfish 16"),
        (["tier1"], ["tier1"]),
    ],
)
def test_a_known_opponent_is_read_in_any_spelling(declared, name):
    assert design(opponent=declared).conditions["A"].opponent == name


@pytest.mark.parametrize(
    ("opponent", "harness", "is_known"),
    [
        ("tier1-hard", "theirs", True),
        ("tier2", "verify-release 1.2.0", True),
        ("tier2", "theirs", False),
        ("stockfish", "verify-release", False),
    ],
)
def test_our_tier2_policy_binds_only_the_kits_own_games(opponent, harness, is_known):
    condition = design(opponent=opponent, revisions={"harness": harness}).conditions["A"]
    assert condition.has_known_policy == is_known


def test_chess_has_no_beliefs_by_default_and_no_opponent_to_check():
    condition = design(variant="chess", opponent="tier1").conditions["A"]
    assert (condition.variant, condition.beliefs, condition.opponent) == ("chess", False, None)
    with pytest.raises(InvalidJson, match="variant"):
        design(variant="chess960")


def test_a_reading_is_declared_even_at_its_default():
    parsed = design({"readings": {"cooldown": "15", "first_ply": "0", "backstop": None}})
    assert (parsed.declared_readings, parsed.readings) == (
        {"cooldown", "first_ply"},
        {"first_ply": "0"},
    )


def test_a_release_is_converted_if_it_says_from_what():
    assert design({"converted_from": {"a.json": "0" * 64}}).is_converted
    assert not design().is_converted


@pytest.mark.parametrize(("games", "is_gap"), [(None, True), (3, False)])
def test_a_misspelt_key_is_a_gap_only_without_the_known_one(games, is_gap):
    parsed = design(Games=3, games=games)
    found = (["key-ignored"], []) if is_gap else ([], ["key-ignored"])
    assert (codes(parsed.gaps), codes(parsed.notes)) == found


@pytest.mark.parametrize(
    "name", ["release.json", "SHA256SUMS", "claims.csv", "conclusions.csv", "A.jsonl", "games"]
)
def test_a_file_that_the_user_may_not_read_is_no_fault_of_the_release(tmp_path, monkeypatch, name):
    folder = release(tmp_path, files={"conclusions.csv": "conclusion,statement,test\n"})

    def forbidding(method):  # File modes would not stop a test that runs as root.
        def call(path, *arguments, **keys):
            if path.name == name:
                raise PermissionError(13, "Permission denied")
            return method(path, *arguments, **keys)

        return call

    monkeypatch.setattr(Path, "open", forbidding(Path.open))
    monkeypatch.setattr(Path, "iterdir", forbidding(Path.iterdir))
    with pytest.raises(verify.VerifyError, match=name):
        verify.check(folder)
