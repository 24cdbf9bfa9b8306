"""`seal`: what it takes, leaves out and refuses, and what it drafts and packs."""

import json
import os
import subprocess

import pytest

import verify
from tests.builders import (
    ARCHIVES,
    EXAMPLE,
    KIT,
    codes,
    copy_of,
    game,
    log_of,
    release,
    saved,
    seal,
    with_log,
)


def listed(folder):
    return [line[66:] for line in (folder / "SHA256SUMS").read_text().splitlines()]


def add(folder, *names):
    """Add files that are neither JSON nor meant to be published."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        saved(folder / name, "KEY=secret")


@pytest.mark.parametrize("name", [".env", "rules/.netrc", ".aws/credentials"])
def test_a_new_hidden_file_stops_the_seal_before_anything_is_written(tmp_path, cli, name):
    folder = release(tmp_path / "r")
    (folder / "release.json").unlink()
    before = listed(folder)
    add(folder, name)
    ran = cli("seal", folder, "--force", "--archive", tmp_path / "r.zip")
    assert (ran.code, name in ran.err, listed(folder)) == (2, True, before)
    assert not (tmp_path / "r.zip").exists() and not (folder / "release.json").exists()


def test_hidden_files_that_the_check_ignores_are_left_out(tmp_path, cli):
    folder = release(tmp_path)
    add(folder, ".zenodo.json", ".gitignore", ".github/ci.yml", ".cache/huggingface/token")
    assert cli("seal", folder).code == cli("check", folder).code == 0
    assert [name for name in listed(folder) if name.startswith(".")] == [".zenodo.json"]


def test_no_condition_is_drafted_from_a_log_that_is_left_out(tmp_path, cli):
    files = {"release.json": None, ".github/sample.jsonl": log_of([game(name="B-1")])}
    (release(tmp_path, files=files) / "SHA256SUMS").unlink()
    assert cli("seal", tmp_path).code == 0
    assert list(verify.open_release(tmp_path).design.conditions) == ["A"]


def test_a_hidden_file_of_an_earlier_seal_stays(tmp_path, cli):
    add(release(tmp_path), ".notes")
    assert cli("seal", seal(tmp_path)).code == 0
    assert ".notes" in listed(tmp_path)


@pytest.mark.slow
def test_the_file_that_takes_the_kits_own_output_is_not_part_of_the_release(tmp_path):
    folder = release(tmp_path)
    for command in ("seal", "check"):
        with (folder / "out.txt").open("wb") as out:
            assert subprocess.call([*KIT, command, folder], stdout=out) == 0
    assert "out.txt" not in listed(folder)


LEFTOVERS = {
    ".claims.csv.1a2b3c4d.partial": [".claims.csv.1a2b3c4d.partial"],
    "games/B.jsonl.partial": ["games/B.jsonl.partial"],
    "run.partial": ["run.partial/plan.json", "run.partial/journal.jsonl"],
}


@pytest.mark.parametrize("is_drafted", [False, True])
@pytest.mark.parametrize(("leftover", "files"), LEFTOVERS.items())
def test_seal_leaves_it_out_and_check_notes_it_once(tmp_path, cli, leftover, files, is_drafted):
    folder = release(tmp_path / "r", files={"release.json": None} if is_drafted else None)
    (folder / "SHA256SUMS").unlink()
    add(folder, *files)
    ran = cli("seal", folder, "--archive", tmp_path / "r.zip")
    assert (ran.code, f"{leftover} was left out" in ran.out) == (0, True)
    assert "partial" not in (folder / "SHA256SUMS").read_text()
    report = verify.check(folder)
    assert report.verdict == "verified"
    assert [note.file for note in report.notes if note.code == "file-ignored"] == [leftover]
    assert "file-ignored" not in codes(verify.check(tmp_path / "r.zip").notes)


def test_one_that_is_sealed_is_hashed_and_noted_and_goes_with_force(tmp_path, cli):
    folder = release(tmp_path, files={"a.partial": "x"})
    report = verify.check(folder)
    assert (report.verdict, codes(report.notes)) == ("verified", ["file-ignored"])
    assert report.fingerprint in cli("seal", folder).out
    (folder / "a.partial").write_text("y")
    assert codes(verify.check(folder).findings) == ["digest-mismatch"]
    assert "a.partial was left out" in cli("seal", folder, "--force").out


def test_a_log_that_the_design_names_is_no_leftover(tmp_path, cli):
    folder = with_log(tmp_path, "games.partial/A.jsonl", log_of([game()]))
    (folder / "SHA256SUMS").unlink()
    assert "left out" not in cli("seal", folder).out
    report = verify.check(folder)
    assert (report.verdict, report.notes) == ("verified", [])


def test_a_name_that_only_resembles_one_must_be_listed(tmp_path):
    folder = release(tmp_path)
    add(folder, "games/A.partial.jsonl")
    assert codes(verify.check(folder).findings) == ["file-unlisted"]


def test_seal_refuses_changed_files_without_force_and_names_them(tmp_path, cli):
    folder = release(tmp_path, files={"notes.txt": "a", "gone.txt": "b"})
    before = verify.check(folder).fingerprint
    saved(folder / ".DS_Store", "litter")
    assert before in cli("seal", folder).out
    saved(folder / "notes.txt", "changed")
    (folder / "gone.txt").unlink()
    ran = cli("seal", folder)
    assert ran.code == 2
    assert "gone.txt (removed), notes.txt (changed)" in ran.err
    assert verify.open_release(folder).fingerprint == before
    sealed = cli("seal", folder, "--force")
    report = verify.check(folder)
    assert report.verdict == "verified"
    assert report.fingerprint in sealed.out


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_has_the_same_bytes_on_every_run(tmp_path, cli, kind):
    for name, time in (("one", 1e9), ("two", 2e9)):
        folder = release(tmp_path / name)
        os.utime(folder / "claims.csv", (time, time))
        assert cli("seal", folder, "--archive", tmp_path / f"{name}.{kind}").code == 0
    assert (tmp_path / f"one.{kind}").read_bytes() == (tmp_path / f"two.{kind}").read_bytes()
    assert verify.check(tmp_path / f"one.{kind}").verdict == "verified"
    assert cli("seal", folder, "--archive", folder / f"inside.{kind}").code == 2


@pytest.mark.slow
def test_a_drafted_design_is_the_examples_own(tmp_path, cli):
    folder = copy_of(EXAMPLE, tmp_path / "r")
    own = json.loads((folder / "release.json").read_bytes())["conditions"]
    (folder / "release.json").unlink()
    (folder / "SHA256SUMS").unlink()
    assert "drafted" in cli("seal", folder).out
    drafted = json.loads((folder / "release.json").read_bytes())["conditions"]
    for key in ("logs", "games", "model_white", "config", "revisions", "rules"):
        for name in drafted | own:
            assert drafted[name][key] == own[name][key]
    assert verify.check(folder).verdict == "verified"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", log_of([game(), game(name="B-1")]), "a.jsonl:2"),
        ("a.jsonl", b"{", "a.jsonl:1"),
        ("a.txt", b"", "no games"),
        ("a\nb.txt", b"", "Rename"),
    ],
)
def test_what_cannot_be_sealed_is_named_and_left_as_it_was(tmp_path, cli, name, content, cause):
    saved(tmp_path / name, content)
    ran = cli("seal", tmp_path)
    assert ran.code == 2
    assert cause in ran.err
    assert list(tmp_path.iterdir()) == [tmp_path / name]
