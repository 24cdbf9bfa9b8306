"""Which reader a file is given to, and which files are refused."""

import gzip
import tarfile

import pytest

from tests.builders import saved
from tests.manuscripts import latex
from verify import VerifyError
from verify.manuscript.opening import read_manuscripts

IS_ARCHIVE = "It is an archive. Unpack it, and give its main file."
IS_OTHER_FORMAT = "It is not PDF, LaTeX, HTML, Markdown or plain text. Save it as PDF."


def refusal(file):
    """Return the cause for which a file cannot be used."""
    with pytest.raises(VerifyError) as raised:
        read_manuscripts([str(file)])
    opening, _, cause = str(raised.value).partition(" cannot be used. ")
    assert opening == f"The manuscript {file}"
    return cause


@pytest.mark.parametrize(
    ("name", "content", "printed"),
    [
        ("m.TEX", "a %PDF-1.4", "a"),
        ("m.txt", latex("a % b"), "a"),
        ("m.txt", "a % b <p hidden>c", "a % b <p hidden>c"),
        ("m.htm", "a % b <p hidden>c", "a % b"),
        ("m.txt", "<html>a % b <p hidden>c", "a % b"),
    ],
)
def test_a_file_is_read_by_its_suffix_or_its_content(tmp_path, name, content, printed):
    file = str(saved(tmp_path / name, content))
    [manuscript] = read_manuscripts([file, file])
    assert (manuscript.file, manuscript.text.strip()) == (file, printed)


def test_files_of_several_kinds_are_all_read(tmp_path):
    files = [str(saved(tmp_path / name, "a")) for name in ("m.md", "m.tex", "m.html")]
    assert sorted(manuscript.file for manuscript in read_manuscripts(files)) == sorted(files)


@pytest.mark.parametrize("name", ["source.tar.gz", "2609.22478v1"])
@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_an_archive_is_refused_under_any_name(tmp_path, name, mode):
    with tarfile.open(tmp_path / name, mode) as archive:
        archive.add(saved(tmp_path / "main.tex", "%PDF-1.4 0.5"), "main.tex")
    assert refusal(tmp_path / name) == IS_ARCHIVE


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("paper", gzip.compress(b"0.5", mtime=0), IS_ARCHIVE),
        ("paper.zip", b"PK\3\4", IS_ARCHIVE),
        (
            "paper.docx",
            b"PK\3\4",
            "It is a word processor's file or an archive. Save it as PDF or text, or unpack it.",
        ),
        ("paper", rb"{\rtf1\fs24 0.5}", IS_OTHER_FORMAT),
        ("paper", b"%!PS 0.5 0", IS_OTHER_FORMAT),
        ("paper", b" \n", "It is empty."),
    ],
    ids=range(6),
)
def test_a_file_whose_bytes_are_not_its_text_is_refused(tmp_path, name, content, cause):
    assert refusal(saved(tmp_path / name, content)) == cause


def test_a_missing_file_is_not_called_an_archive(tmp_path):
    assert refusal(tmp_path / "gone.zip").startswith("The file cannot be opened")


def test_the_command_names_an_unusable_manuscript_and_exits_2(tmp_path, cli):
    ran = cli("check", "paper", "--manuscript", saved(tmp_path / "m.pdf", b"%PDF-1.4 cut"))
    assert (ran.code, ran.out) == (2, "")
    assert "m.pdf cannot be used" in ran.err
