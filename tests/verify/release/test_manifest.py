"""A manifest's faulty lines are named, and its cost is bounded whatever they hold."""

import pytest

from tests.builders import release, saved
from verify import VerifyError
from verify.release.manifest import parse_manifest

ENTRY = f"{'0' * 64}  a"


@pytest.mark.parametrize("line", ["\n", "\r", "x\r\n", "#\n", f"{ENTRY}\n"])
def test_too_many_lines_of_any_kind_are_refused(line):
    with pytest.raises(VerifyError, match="limit of 200,000 lines"):
        parse_manifest(line * 200_001)


def test_the_last_line_within_the_limit_is_read():
    assert list(parse_manifest("\r\n" * 199_999 + f"{ENTRY}\r\n").digests) == ["a"]


@pytest.mark.parametrize("line", ["x" * 1_000_000, ENTRY + "/a" * 500_000], ids=["junk", "name"])
def test_an_endless_line_is_one_short_finding(line):
    [finding] = parse_manifest(line).findings
    assert (finding.line, len(finding.message) < 200) == (1, True)


def test_the_command_names_the_file_and_the_limit(tmp_path, cli):
    saved(release(tmp_path) / "SHA256SUMS", "x\n" * 300_000)
    ran = cli("check", tmp_path)
    assert (ran.code, "SHA256SUMS has more than the limit" in ran.err) == (2, True)


def test_faulty_lines_past_the_first_hundred_are_counted():
    findings = parse_manifest("x\n" * 103).findings
    assert (len(findings), findings[-1].message) == (101, "SHA256SUMS has 3 more faulty lines.")


@pytest.mark.parametrize(
    ("line", "words"),
    [(f"{'0' * 64}  ../b", '"../b". The path leads out'), (f"{'1' * 64}  a", '"a" a second time')],
)
def test_an_entry_that_cannot_be_used_is_named(line, words):
    [finding] = parse_manifest(f"{ENTRY}\n{line}").findings
    assert (finding.line, words in finding.message) == (2, True)
