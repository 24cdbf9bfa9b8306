"""The manifest and the files, as they really arrive."""

import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import verify
from tests.builders import codes, game, log_of, only_finding, release, said, saved, seal, with_log
from tests.reference import SHARED, needs_reference
from verify.files import read_text
from verify.release.manifest import parse_manifest
from verify.verdict import files as integrity

LOG = "games/A.jsonl"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"
PAGE = b"<!DOCTYPE html>\n<html><body>Sign in</body></html>\n"


@pytest.fixture
def folder(tmp_path):
    return release(tmp_path / "release", files={"read me.md": "x"})


def each_line(form):
    def rewrite(text):
        return "".join(form(*line.split("  ")) + "\n" for line in text.splitlines())

    return rewrite


def edit_manifest(folder, change):
    saved(folder / "SHA256SUMS", change((folder / "SHA256SUMS").read_text()))
    return folder


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# made by hand\n\n{text}\n  \n{text}".rstrip(),
        each_line(lambda digest, name: f"{digest.upper()}  {name}"),
        each_line(lambda digest, name: f"{digest} *{name}"),
        each_line(lambda digest, name: f"{digest} {name}"),
        each_line(lambda digest, name: f"{digest}  ./{name}"),
        each_line(lambda digest, name: f"{digest}  .\\" + name.replace("/", "\\")),
        each_line(lambda digest, name: f"SHA256 ({name}) = {digest}"),
    ],
)
def test_an_ordinary_manifest_is_the_same_as_a_clean_one(folder, change):
    report = verify.check(edit_manifest(folder, change))
    assert (report.verdict, report.notes, report.counts["files"]) == ("verified", [], 4)


def test_a_signed_manifest_is_read_with_a_note(folder):
    wrapper = (
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{}"
        "-----BEGIN PGP SIGNATURE-----\n\niQEz+/\n=ab12\n-----END PGP SIGNATURE-----\n"
    )
    report = verify.check(edit_manifest(folder, wrapper.format))
    assert (report.verdict, codes(report.notes)) == ("verified", ["signature-unchecked"])


@pytest.mark.parametrize(
    "line",
    [
        "checksums follow",
        "d41d8cd98f00b204e9800998ecf8427e  short.md5",
        *(f"{'0' * 64}  {name}" for name in ("claims.csv", "../secret", "/secret", "C:\\secret")),
    ],
)
def test_any_other_line_in_the_manifest_is_a_finding_with_its_number(folder, line):
    finding = only_finding(edit_manifest(folder, lambda text: text + line))
    assert (finding.code, finding.file, finding.line) == ("file-unreadable", "SHA256SUMS", 5)


@needs_reference
def test_every_published_manifest_parses_to_all_of_its_entries():
    paths = sorted((SHARED / "public/manifests").iterdir())
    assert len(paths) == 6
    for path in paths:
        text = read_text(path)
        manifest = parse_manifest(text)
        assert manifest.findings == []
        assert list(manifest.digests.values()) == re.findall(r"\b[0-9a-f]{64}\b", text.lower())


def test_a_path_or_link_that_leads_out_is_never_read(tmp_path, folder):
    saved(tmp_path / "out.jsonl", log_of([game()]))
    (folder / LOG).unlink()
    (folder / LOG).symlink_to(tmp_path / "out.jsonl")
    named = [
        release(tmp_path / f"r{index}", declared={"logs": [path]}, files={LOG: None})
        for index, path in enumerate(["../out.jsonl", str(tmp_path / "out.jsonl")])
    ]
    for each in (folder, *named):
        report = verify.check(each)
        assert (codes(report.findings), report.counts["games"]) == (["file-unreadable"], 0)


@pytest.mark.parametrize(
    "name",
    [
        *("games/.DS_Store", "games/._A.jsonl", "__MACOSX/x", "Thumbs.db", "desktop.ini"),
        *(".git/HEAD", ".gitattributes", ".gitignore"),
        *("~$claims.csv", ".~lock.claims.csv#"),
    ],
)
def test_litter_is_a_note(folder, name):
    (folder / name).parent.mkdir(exist_ok=True)
    saved(folder / name, "x")
    report = verify.check(folder)
    assert (report.verdict, codes(report.notes)) == ("verified", ["file-ignored"])


def test_any_other_unlisted_file_is_a_finding(folder):
    saved(folder / ".hidden", "x")
    assert only_finding(folder).code == "file-unlisted"


@pytest.mark.parametrize("name", ["SHA256SUMS", "claims.csv", LOG])
def test_a_missing_file_is_a_finding(folder, name):
    (folder / name).unlink()
    finding = only_finding(folder)
    assert (finding.code, finding.file) == ("file-missing", name)


def test_a_name_in_another_case_is_missing_and_its_near_match_is_named(folder):
    (folder / LOG).rename(folder / "games/a.jsonl")
    finding = only_finding(folder)
    assert (finding.code, "games/a.jsonl" in finding.message) == ("file-missing", True)


@pytest.mark.parametrize(
    ("name", "sealed", "found", "words"),
    [
        (LOG, bytes, lambda log: log.replace(b"\n", b"\r\n"), "with LF line ends"),
        (LOG, lambda log: log.replace(b"\n", b"\r\n"), bytes, "with CRLF line ends"),
        (LOG, bytes, lambda log: b"\xef\xbb\xbf" + log, "byte-order mark"),
        (LOG, bytes, gzip.compress, "uncompressed content"),
        (LOG + ".gz", gzip.compress, bytes, "uncompressed after it was sealed"),
        (LOG, bytes, lambda log: log + b"\n", "changed since it was sealed"),
    ],
)
def test_a_wrong_digest_gets_its_cause_and_is_still_replayed(tmp_path, name, sealed, found, words):
    log = log_of([game()])
    saved(with_log(tmp_path, name, sealed(log)) / name, found(log))
    report = verify.check(tmp_path)
    assert (codes(report.findings), report.cells[0].verdict) == (["digest-mismatch"], "match")
    assert words in report.findings[0].message


@pytest.mark.parametrize("name", [LOG, "claims.csv"])
@pytest.mark.parametrize(("content", "words"), [(POINTER, "Git LFS"), (PAGE, "web page")])
def test_a_stand_in_is_named_with_no_cascade(folder, name, content, words):
    saved(folder / name, content)
    changed, sealed = only_finding(folder), only_finding(seal(folder))
    assert (changed.code, sealed.code) == ("digest-mismatch", "file-unreadable")
    assert words in changed.message
    assert words in sealed.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_release_json_is_read_as_windows_saves_it(folder, encoding):
    text = (folder / "release.json").read_text().replace('"test"', '"Été – 1"')
    saved(folder / "release.json", text.replace("\n", "\r\n").encode(encoding))
    report = verify.check(seal(folder))
    assert (report.verdict, report.release.design.name) == ("verified", "Été – 1")


@given(
    text=st.text("ab 01,.\n–×§é", max_size=300),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_comes_back_as_it_was_saved(tmp_path_factory, text, encoding):
    text = "cell,printed\n" + text
    path = saved(tmp_path_factory.getbasetemp() / "text", text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("name", ["extra.jsonl", "logs/B.jsonl.gz", "games/B.json"])
def test_a_listed_file_like_a_log_that_no_condition_names_gets_a_note(tmp_path, name):
    report = verify.check(release(tmp_path, files={name: "never read"}))
    assert [(note.code, note.file) for note in report.notes] == [("log-unnamed", name)]


def test_a_manifest_that_is_a_download_page_vouches_for_no_file(folder):
    saved(folder / "SHA256SUMS", PAGE)
    finding = only_finding(folder)
    assert (finding.code, finding.file) == ("file-unreadable", "SHA256SUMS")
    assert "page" in finding.message


def test_a_file_that_cannot_be_opened_is_not_taken_for_intact(folder, monkeypatch):
    def refusing(path):
        if path.name == "read me.md":
            raise PermissionError(13, "Permission denied")
        return sha256_of(path)

    sha256_of = integrity.sha256_of
    monkeypatch.setattr(integrity, "sha256_of", refusing)  # No mode keeps root from reading.
    finding = only_finding(folder)
    assert (finding.code, finding.file) == ("file-unreadable", "read me.md")
    assert finding.message == "It cannot be opened: Permission denied."


def hashed(folder):
    return integrity.hash_files(verify.open_release(folder))


@pytest.mark.parametrize("name", ["README.md", ".DS_Store", "out.partial"])
def test_a_file_that_may_go_unlisted_is_still_compared_if_it_is_listed(tmp_path, name):
    saved(release(tmp_path, files={name: "sealed"}) / name, "changed")
    assert hashed(tmp_path).changed == {name}


@pytest.mark.parametrize("name", ["README.md", "out.partial"])
def test_an_unlisted_readme_or_a_stopped_runs_output_is_a_note(folder, name):
    saved(folder / name, "x")
    files = hashed(folder)
    assert (files.findings, [note.file for note in files.notes]) == ((), [name])


def test_the_file_to_which_the_report_is_redirected_is_passed_over(folder, monkeypatch):
    report = saved(folder / "report.txt", "")
    monkeypatch.setattr(integrity, "is_own_output", lambda path: path == report)
    files = hashed(folder)
    assert (files.findings, files.notes) == ((), ())


def test_a_log_that_has_lost_its_folders_is_pointed_out(tmp_path):
    name = "games/may/A.jsonl"
    (with_log(tmp_path, name, log_of([game()])) / name).rename(tmp_path / "A.jsonl")
    assert "a loose A.jsonl" in said(hashed(tmp_path).findings, "file-missing")[0]
