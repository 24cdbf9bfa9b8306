import io
import tarfile

import pytest

import verify
from tests.builders import archive_of, codes, release
from tests.hosts import COMMIT, HOSTS, OSF, Dataverse, GitHub, HuggingFace, sha256
from tests.server import answer, drop, files_of, loose

each_host = pytest.mark.parametrize("kind", HOSTS)


def under(folder, files):
    return {f"{folder}/{name}": body for name, body in files.items()}


def notes_of(source):
    report = verify.check(source)
    assert report.verdict == "verified"
    return {note.code: note.message for note in report.notes}


@each_host
def test_a_host_gives_what_the_folder_gives_and_then_works_offline(server, store, tmp_path, kind):
    folder = release(tmp_path, files={"notes/é b#c?.md": "<html>"})
    source = kind(server, store, files_of(folder) | {"README.md": b"# Study"}).source
    report = verify.check(source).to_json()
    assert [note["code"] for note in report["notes"]] == ["version-unnamed", "file-ignored"]
    assert report | {"notes": []} == verify.check(folder).to_json()
    asked = len(server.requests)
    assert verify.check(verify.open_release(source, offline=True)).to_json() == report
    assert len(server.requests) == asked


@pytest.mark.parametrize(
    ("kind", "source", "cited"),
    [
        (GitHub, "github.com/lab/study.git", f"github.com/lab/study/tree/{COMMIT}."),
        (GitHub, "<https://www.github.com/lab/study/?tab=readme-ov-file>", COMMIT),
        (GitHub, "https://github.com/lab/study/tree/paper/final", COMMIT),
        (GitHub, "https://github.com/lab/study/blob/main/release.json", COMMIT),
        (GitHub, "https://github.com/lab/study/releases/latest", "study/releases/tag/v1."),
        (GitHub, "https://github.com/lab/study/releases/tag/v1", None),
        (GitHub, "https://github.com/lab/study/releases/tag/paper/final", None),
        (GitHub, f"https://github.com/lab/study/tree/{COMMIT}", None),
        (GitHub, f"https://github.com/lab/study/commit/{COMMIT[:7]}.", None),
        (HuggingFace, "hf.co/datasets/lab/study", f"datasets/lab/study/tree/{COMMIT}."),
        (HuggingFace, "huggingface.co/datasets/lab/study/tree/refs%2Fpr%2F1", COMMIT),
        (HuggingFace, f"https://huggingface.co/datasets/lab/study/tree/{COMMIT}", None),
        (Dataverse, "https://doi.org/10.7910/dvn/abc123", "DVN/ABC123&version=2.1."),
        (Dataverse, f"https://data.example.edu/citation?persistentId={Dataverse.doi}", "=2.1"),
        (Dataverse, f"example.edu/dataset.xhtml?persistentId={Dataverse.doi}&version=2.1", None),
        (OSF, "10.17605/OSF.IO/AB12C", "keeps no versions"),
        (OSF, "osf.io/ab12c/overview", "keeps no versions"),
        (OSF, "https://osf.io/ab12c/files/osfstorage?view_only=", "keeps no versions"),
    ],
)
def test_each_spelling_is_pinned_or_says_what_was_taken(server, store, files, kind, source, cited):
    kind(server, store, files)
    notes = notes_of(source)
    assert cited in notes["version-unnamed"] if cited else notes == {}


def test_a_registration_on_osf_is_frozen(server, store, files):
    osf = OSF(server, store, files)
    osf.kind = "registrations"
    assert notes_of(osf.source) == {}


@each_host
def test_of_a_larger_source_only_the_release_is_taken(server, store, files, kind):
    others = {"train.py": b"", "raw/big.jsonl": b"not wanted"}
    source = kind(server, store, under("data/final", files) | others).source
    assert "data/final" in notes_of(source)["release-in-folder"]
    assert sha256(b"not wanted") not in store.heard


@each_host
def test_a_release_is_found_in_an_archive_on_a_host(server, store, files, kind):
    held = {"README.md": b"", "data/r.tar.gz": archive_of(files, "tar.gz", "study/")}
    assert "data/r.tar.gz" in notes_of(kind(server, store, held).source)["record-has-more"]


@pytest.mark.parametrize("kind", [GitHub, HuggingFace])
def test_a_link_to_a_folder_takes_that_folder(server, store, files, failure, kind):
    source = kind(server, store, files | under("v2/study", files) | under("v1", files)).source
    assert "no folder or file v3" in failure(f"{source}/tree/main/v3")
    assert "leads outside" in failure(f"{source}/tree/main/v1/%2E%2E/%2E%2E")
    assert "no such branch" in failure(f"{source}/tree/gone/v1")
    assert "v2/study" in notes_of(f"{source}/tree/main/v2")["release-in-folder"]


@each_host
@pytest.mark.parametrize(
    ("act", "words"),
    [
        (drop, "could not be downloaded"),
        (answer(403), "403"),
        (answer(404), "404"),
        (lambda request: request.reply(200, request.body.upper()), "that the service lists"),
    ],
)
def test_a_file_that_does_not_arrive_is_never_blamed_on_the_authors(
    server, store, files, failure, kind, act, words
):
    source = kind(server, store, files).source
    store.once[f"/{sha256(files['games/A.jsonl'])}"] += [act] * 5
    assert words in failure(source)


@each_host
@pytest.mark.parametrize("reply", [b"[]", b"{}", b'{"sha": "..", "data": 1}', b"<html>", b"null"])
def test_a_reply_in_another_shape_is_a_clear_error(server, store, files, failure, kind, reply):
    source = kind(server, store, files).source
    server.otherwise = answer(200, reply)
    assert server.url in failure(source)


@each_host
def test_max_size_bounds_a_hosts_files(server, store, files, failure, kind):
    source = kind(server, store, files | {"games/B.jsonl": bytes(1 << 20)}).source
    assert "--max-size" in failure(source, "--max-size", "500K")
    assert sha256(bytes(1 << 20)) not in store.heard


@pytest.mark.parametrize("kind", [GitHub, OSF])
@pytest.mark.slow
def test_many_files_stay_within_the_hours_calls(server, store, tmp_path, kind):
    folder = release(
        tmp_path, files={f"more/{number}.jsonl.txt": str(number) for number in range(101)}
    )
    host = kind(server, store, files_of(folder))
    host.calls_left = 6
    assert verify.check(host.source).verdict == "verified"


def test_a_limit_that_is_used_up_is_named(server, store, files, failure):
    github = GitHub(server, store, files)
    github.calls_left = 1
    message = failure(github.source)
    assert "GITHUB_TOKEN" in message
    assert "2023-06-20 06:27 UTC" in message
    server.otherwise = answer(429, x_ratelimit_remaining="0")
    assert ("used up" in failure(github.source), len(server.requests)) == (True, 3)
    osf = OSF(server, store, files)
    osf.calls_left = 1
    assert "3400 seconds" in failure(osf.source)


def test_hugging_faces_wait_is_honoured_if_it_is_short(server, store, files, failure, waits):
    source = HuggingFace(server, store, files).source
    acts = server.once["/huggingface/api/datasets/lab/study/revision/main"]
    acts += [answer(429, RateLimit=f'"api";r=0;t={seconds}') for seconds in (280, 55)]
    message = failure(source)
    assert ("280 seconds" in message, "HF_TOKEN" in message) == (True, True)
    assert (verify.check(source).verdict, waits) == ("verified", [55])


def test_pages_that_never_end_are_refused(server, store, files, failure):
    source = HuggingFace(server, store, files).source
    tree = f"/huggingface/api/datasets/lab/study/tree/{COMMIT}"
    server.always[tree] = answer(200, b"[]", Link=f'<{tree}>; rel="next"')
    assert "never end" in failure(source)


def test_an_object_that_git_lfs_lacks_is_named(server, store, files, failure):
    github = GitHub(server, store, files)
    github.large.clear()
    message = failure(github.source)
    assert ("games/A.jsonl" in message, "Object does not exist" in message) == (True, True)


def test_a_github_release_is_its_assets_or_else_its_tree(server, store, tmp_path, files):
    link = f"{GitHub.source}/releases/tag/v1"
    attached = release(tmp_path / "attached", title="attached")
    for assets in (loose(attached), {"r.zip": archive_of(files_of(attached), "zip")}):
        GitHub(server, store, files, assets=assets)
        assert verify.open_release(link, refresh=True).design.title == "attached"
    GitHub(server, store, files, assets={"tool.tgz": archive_of({"tool": b""}, "tar.gz")})
    report = verify.check(verify.open_release(link, refresh=True))
    assert (report.verdict, codes(report.notes)) == ("verified", ["record-has-more"])


@pytest.mark.parametrize("target", ["/usr/bin/python", "../data", "gone"])
def test_a_link_in_a_repository_matters_only_within_the_release(
    server, store, files, failure, target
):
    def with_link(name):
        def pack(tree, _, top):
            packed = io.BytesIO(archive_of(tree, "tar", top))
            with tarfile.open(fileobj=packed, mode="a") as archive:
                link = tarfile.TarInfo(top + name)
                link.type, link.linkname = tarfile.SYMTYPE, target
                archive.addfile(link)
            return packed.getvalue()

        github = GitHub(server, store, under("data", files))
        github.pack = pack
        return github.source

    assert "data/link in" in failure(with_link("data/link"))
    assert verify.check(with_link("code/link")).verdict == "verified"
