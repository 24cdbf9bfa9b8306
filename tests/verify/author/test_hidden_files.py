"""`seal` publishes no file by accident."""

import subprocess

import pytest

import verify
from tests.builders import KIT, game, log_of, release, saved, seal


def listed(folder):
    return [line[66:] for line in (folder / "SHA256SUMS").read_text().splitlines()]


def add(folder, name):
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
    for name in (".zenodo.json", ".gitignore", ".github/ci.yml", ".cache/huggingface/token"):
        add(folder, name)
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
