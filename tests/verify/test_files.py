"""Reading untrusted files and folders: what is read, and the reason that is given if it is not."""

import gzip
import os
from dataclasses import replace

import pytest

from tests.builders import saved
from verify import VerifyError, files
from verify.files import Folder, Unreadable, decode_text, read_lines, read_pieces
from verify.limits import LIMITS, MIB

PACKED = gzip.compress(b"{}\n")


def test_the_limit_on_files_counts_every_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LIMITS", replace(LIMITS, files=3))
    (tmp_path / "games").mkdir()
    for name in ("games/a", "games/b"):
        saved(tmp_path / name, "")
    assert list(Folder(tmp_path).files) == ["games/a", "games/b"]
    saved(tmp_path / "c", "")
    with pytest.raises(VerifyError, match="limit of 3 files"):
        Folder(tmp_path)


def test_nothing_is_opened_through_a_link_that_leads_out_or_from_a_pipe(tmp_path):
    (tmp_path / "games").symlink_to(tmp_path.parent)
    os.mkfifo(tmp_path / "pipe")
    folder = Folder(tmp_path)
    assert folder.files == {}
    assert folder.refusal("games/A.jsonl").startswith("This link leads out of the release")
    assert folder.refusal("pipe").startswith("This is neither a regular file")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("A.jsonl.gz", b"", "The file is empty."),
        ("A.jsonl", PACKED, "name says plain text, but its content is compressed with gzip."),
        ("A.jsonl.zst", b"{}", "name says zstd, but its content is uncompressed or damaged."),
        ("A.jsonl.gz", PACKED[:-1], "The file's gzip stream is cut short."),
        ("A.jsonl.gz", PACKED + b"junk", "is damaged, or has something else after its end."),
        ("A.jsonl", "{}".encode("utf-16"), "The file is in UTF-16. Save it in UTF-8."),
        ("A.jsonl", b"<!DOCTYPE html>", "This is a web page, not the file itself."),
    ],
)
def test_a_log_that_cannot_be_read_says_why(tmp_path, name, content, reason):
    with pytest.raises(Unreadable) as raised:
        list(read_lines(saved(tmp_path / name, content), MIB))
    assert reason in str(raised.value)


def test_a_name_that_is_not_trusted_still_shows_an_empty_download(tmp_path):
    assert list(read_lines(saved(tmp_path / "a", PACKED), MIB, trust_name=False)) == [(1, b"{}")]
    with pytest.raises(Unreadable, match="empty"):
        list(read_lines(saved(tmp_path / "a.gz", b""), MIB, trust_name=False))


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_lines_are_numbered_across_pieces_whatever_their_ends(tmp_path, end):
    lines = [b"x" * 700_000] * 4 + [b"", b"last"]
    found = read_lines(saved(tmp_path / "A.jsonl", end.join(lines)), 4 * MIB)
    assert [(number, len(line)) for number, line in found] == [
        *((number, 700_000) for number in (1, 2, 3, 4)),
        (6, 4),
    ]


def test_only_zeros_may_pad_a_stream(tmp_path):
    def read(padding):
        path = saved(tmp_path / "a.tar.gz", PACKED + padding)
        return b"".join(read_pieces(path, MIB, may_be_padded=True))

    assert read(bytes(100)) == b"{}\n"
    with pytest.raises(Unreadable, match="something else after its end"):
        read(b"\0\1")


@pytest.mark.parametrize(
    "read",
    [
        files.read_bytes,
        lambda path: list(read_pieces(path, MIB)),
        lambda path: list(read_lines(path, MIB)),
    ],
)
def test_a_file_that_has_gone_is_unreadable_with_the_systems_reason(tmp_path, read):
    with pytest.raises(Unreadable, match="No such file"):
        read(tmp_path / "gone")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["§5,–0.27,2.5×\n" * 50, "é", "Ångström's café, 5 °C"])
def test_text_is_decoded_however_little_it_looks_like_prose(encoding, text):
    assert decode_text(text.encode(encoding)) == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(Unreadable, match=r"^The file is not text in UTF-8"):
        decode_text(b"a\x81\x8d\x8f\x90")


@pytest.mark.parametrize("descriptor", [1, 2])
def test_the_file_to_which_output_is_redirected_is_recognised(tmp_path, descriptor):
    report, other = saved(tmp_path / "report.txt", ""), saved(tmp_path / "other.txt", "")
    earlier = os.dup(descriptor)
    try:
        with report.open("w") as file:
            os.dup2(file.fileno(), descriptor)
        found = [files.is_own_output(path) for path in (report, other, tmp_path / "gone")]
    finally:
        os.dup2(earlier, descriptor)
        os.close(earlier)
    assert found == [True, False, False]
