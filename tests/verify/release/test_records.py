import json

import pytest

import verify
from tests.builders import ARCHIVES, EXAMPLE, archive_of, codes, release, saved
from tests.reference import SHARED, needs_reference
from tests.server import answer, files_of, loose
from verify.sources.addresses import Address, parse_address
from verify.sources.records import list_record

ZENODO = Address("zenodo", "https://zenodo.org/api/records/8173303")
ARTICLE = "https://api.figshare.com/v2/articles/23522487"


@pytest.mark.parametrize(
    "pasted",
    [
        "10.5281/zenodo.8173303",
        " DOI: 10.5281/ZENODO.8173303. ",
        "doi:10.5281/zenodo.8173303",
        "<https://doi.org/10.5281/zenodo.8173303>",
        "http://dx.doi.org/10.5281%2Fzenodo.8173303",
        "doi.org/10.5281/zenodo.8173303",
        "https://zenodo.org/records/8173303?preview=1",
        "https://www.zenodo.org/record/8173303#.ZLx",
        "zenodo.org/records/8173303/",
        "https://zenodo.org/doi/10.5281/zenodo.8173303",
        "https://zenodo.org/api/records/8173303/files-archive",
        "https://zenodo.org/records/8173303/files/release.json?download=1",
    ],
)
def test_zenodo_is_known_in_each_spelling(pasted):
    assert parse_address(pasted) == ZENODO


@pytest.mark.parametrize(
    ("pasted", "version"),
    [
        ("10.6084/m9.figshare.23522487", ""),
        ("https://doi.org/10.6084/m9.figshare.23522487.v3", "/versions/3"),
        ("https://figshare.com/articles/dataset/_/23522487", ""),
        ("https://figshare.com/articles/dataset/2026/23522487/2?file=41251068", "/versions/2"),
        ("https://uni.figshare.com/articles/Old_style/23522487/1", "/versions/1"),
        ("https://figshare.com/ndownloader/articles/23522487/versions/4", "/versions/4"),
        (ARTICLE, ""),
    ],
)
def test_figshare_is_known_in_each_spelling(pasted, version):
    assert parse_address(pasted) == Address("figshare", ARTICLE + version)


def test_a_link_to_one_file_stays_a_link_and_another_doi_is_refused():
    link = "https://zenodo.org/records/1/files/r.zip?download=1"
    assert parse_address(link) == Address("file", link)
    assert parse_address("https://zenodo.org.example/records/1").kind == "file"
    assert parse_address("my-release") is None
    with pytest.raises(verify.VerifyError, match="not the DOI of a Zenodo"):
        parse_address("https://doi.org/10.48550/arXiv.2609.22478")


@pytest.fixture(scope="module")
def example():
    return verify.check(EXAMPLE).to_json()


@pytest.mark.parametrize("form", [*ARCHIVES, "url", "beside", "zenodo", "figshare"])
def test_the_example_gives_the_same_cells_and_fingerprint_from_anywhere(
    form, example, server, tmp_path
):
    files = files_of(EXAMPLE)
    source = {
        "url": lambda: server.put("/download", archive_of(files, "tar.gz", "example/")),
        "beside": lambda: server.put_folder("/example", EXAMPLE),
        "zenodo": lambda: server.put_zenodo(11, {"example.zip": archive_of(files, "zip")}),
        "figshare": lambda: server.put_figshare(22, loose(EXAMPLE)) + ".v2",  # of 19 files
    }.get(form, lambda: saved(tmp_path / f"example.{form}", archive_of(files, form)))()
    assert verify.check(source).to_json() == example


def test_a_doi_with_no_version_takes_the_newest_and_gives_its_doi(server, tmp_path):
    files = loose(release(tmp_path))
    server.put_zenodo(12, files)
    server.always["/zenodo/records/10"] = answer(302, Location="/zenodo/records/12")
    server.always["/zenodo/records/9/versions/latest"] = server.always["/zenodo/records/10"]
    cited = {
        "10.5281/zenodo.10": "10.5281/zenodo.12",
        "10.5281/zenodo.9": "10.5281/zenodo.12",
        server.put_figshare(22, files): "10.6084/m9.figshare.22.v2",
    }
    for source, doi in cited.items():
        for offline in (False, True):
            report = verify.check(verify.open_release(source, offline=offline))
            assert (report.verdict, codes(report.notes)) == ("verified", ["version-unnamed"])
            assert f"Cite {doi}." in report.notes[0].message


def test_a_loose_name_that_fits_two_places_is_refused(server, tmp_path, cli):
    folder = release(tmp_path, files={"a/notes.md": "1", "b/notes.md": "2"})
    ran = cli("check", server.put_zenodo(1, loose(folder)))
    assert (ran.code, "fits two places, a/notes.md and b/notes.md" in ran.err) == (2, True)


def test_among_archives_the_release_is_found_and_two_are_refused(server, tmp_path, cli):
    one, two = (archive_of(files_of(release(tmp_path / n, title=n)), "zip") for n in "12")
    files = {"code.zip": archive_of({"a.py": b""}, "zip"), "logs.zip": one, "paper.pdf": b"%PDF"}
    report = verify.check(server.put_zenodo(1, files))
    assert (report.verdict, codes(report.notes)) == ("verified", ["record-has-more"])
    assert "several releases" in cli("check", server.put_zenodo(2, files | {"2.zip": two})).err
    assert "It has paper.pdf" in cli("check", server.put_zenodo(3, {"paper.pdf": b""})).err
    assert "no public file" in cli("check", server.put_zenodo(4, {})).err


def test_the_services_md5_guards_the_transfer(server, tmp_path, cli):
    doi = server.put_zenodo(1, loose(release(tmp_path)))
    path = "/zenodo/records/1/files/claims.csv/content"
    server.always[path] = answer(200, server.files[path].upper())
    ran = cli("check", doi)
    assert (ran.code, "MD5" in ran.err) == (2, True)


@pytest.mark.parametrize("reply", [b"[]", b'{"files": [1]}', b"{", b'{"files": [{"key": "a"}]}'])
def test_a_reply_in_another_shape_is_a_clear_error(server, cli, reply):
    url = server.put("/zenodo/records/1", reply)
    ran = cli("check", "10.5281/zenodo.1")
    assert (ran.code, url in ran.err) == (2, True)


def test_a_record_cannot_place_a_file_outside(server, tmp_path, cli):
    doi = server.put_figshare(1, loose(release(tmp_path)) | {"../out": b"x"})
    assert "no place of its own" in cli("check", doi).err


@needs_reference
def test_recorded_replies_are_understood():
    def recorded(name):
        return json.loads((SHARED / "public/api" / f"{name}.json").read_bytes())

    [file] = list_record(ZENODO, lambda _: recorded("zenodo.org-api-records-8173303")).files
    assert (file.size, file.md5) == (13994803, "45d8b11d4ef0da78b9db5397d8e0e8d9")
    assert file.url == f"{ZENODO.url}/files/{file.name}/content"
    concept = parse_address("10.5281/zenodo.3723939")
    listing = list_record(concept, lambda _: recorded("zenodo.org-api-records-7834392"))
    assert (len(listing.files), listing.newest) == (24, "10.5281/zenodo.7834392")
    article = recorded("figshare-article-23522487")
    replies = {ARTICLE: article, f"{ARTICLE}/files?page=1&page_size=1000": article["files"]}
    files = list_record(Address("figshare", ARTICLE), lambda url: replies.get(url, [])).files
    assert [(file.name, file.size) for file in files] == [("data.csv", 625), ("data2.csv", 625)]
