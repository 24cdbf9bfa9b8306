import gzip
import json
import shutil
import socket
import ssl
import subprocess
import threading
import time

import pytest

import verify
from tests.builders import KIT, archive_of, codes, game, log_of, release, saved, with_log
from tests.hosts import sha256
from tests.server import answer, drop, files_of, serve, stall
from verify.release import opened as known
from verify.sources import transfer
from verify.sources.cache import cache_folder

ZIP = "/r.zip"


@pytest.fixture
def folder(tmp_path):
    return release(tmp_path / "release")


@pytest.fixture
def url(server, folder):
    return server.put(ZIP, archive_of(files_of(folder), "zip"))


def test_a_second_check_downloads_nothing_until_refreshed(server, url, cli):
    assert cli("fetch", url).code == 0
    assert [cli("check", url, *flags).code for flags in ([], ["--offline"])] == [0, 0]
    assert (len(server.requests), server.sent) == (2, [ZIP])
    assert server.requests[0][1]["User-Agent"].startswith("verify-release/")
    assert cli("check", url, "--refresh").code == 0
    assert server.sent == [ZIP, ZIP]


def test_offline_opens_no_connection_and_says_what_is_missing(url, failure, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connected"))
    assert f"{url} is not in the cache" in failure(url, "--offline")


def test_a_failed_refresh_keeps_the_copy_and_a_good_one_spares_its_readers(server, url, tmp_path):
    reading = verify.open_release(url)
    server.once[ZIP].append(answer(404))
    with pytest.raises(verify.VerifyError, match="404"):
        verify.open_release(url, refresh=True)
    assert verify.open_release(url, offline=True).fingerprint == reading.fingerprint
    server.put(ZIP, archive_of(files_of(release(tmp_path / "new", title="2")), "zip"))
    assert verify.open_release(url, refresh=True).design.title == "2"
    assert verify.check(reading).verdict == "verified"


def test_a_damaged_cache_is_not_blamed_on_the_authors(url, cli):
    verify.open_release(url).folder.files["claims.csv"].unlink()
    assert "is damaged in the cache" in cli("check", url, "--offline").err
    assert cli("check", url).code == 0


def test_a_dropped_download_resumes_at_its_offset(server, url, cli):
    server.once[ZIP].append(drop)
    assert cli("check", url).code == 0
    assert server.requests[1][1]["Range"] == f"bytes={len(server.files[ZIP]) // 2}-"


def whole(handler):
    handler.reply(200, handler.body)


def wrong_part(handler):
    size = len(handler.body)
    handler.reply(206, handler.body[1:], {"Content-Range": f"bytes 1-{size - 1}/{size}"})


def unframed(share):
    return lambda h: h.reply(200, h.body[: int(len(h.body) * share)], length=False)


@pytest.mark.parametrize(
    "acts",
    [
        [drop, whole],
        [drop, wrong_part],
        [drop, answer(416)],
        [lambda handler: None],
        [stall],
        [unframed(0.5), unframed(1), unframed(1)],
        [answer(503), answer(429, Retry_After="soon"), answer(502)],
        [answer(302, Location=ZIP)],
    ],
)
def test_a_passing_fault_is_overcome(server, url, cli, monkeypatch, acts):
    monkeypatch.setattr(transfer, "SILENCE_SECONDS", 0.5)
    server.once[ZIP] += acts
    assert cli("check", url).code == 0
    assert not server.once[ZIP]


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (drop, "could not be downloaded"),
        (answer(429, Retry_After="0"), "429"),
        (answer(503), "503"),
        (answer(503, Retry_After="3600"), "3600 seconds"),
        (answer(404), "404"),
        (answer(302, Location=ZIP), "redirects in a loop"),
        (answer(302, Location="file:///r.zip"), "valid link"),
        (answer(200, b"<!doctype html><title>Sign in</title>"), "web page"),
        (answer(202), "202"),
        (lambda handler: handler.reply(200, length=1 << 40), "--max-size"),
    ],
)
def test_a_lasting_fault_stops_the_check_and_caches_nothing(server, url, cli, failure, act, words):
    server.always[ZIP] = act
    message = failure(url)
    assert words in message
    assert "r.zip" in message
    server.always.clear()
    assert cli("check", url).code == 0


def test_retry_after_is_honoured(server, url, cli, waits):
    server.once[ZIP].append(answer(429, Retry_After="58"))
    assert (cli("check", url).code, waits) == (0, [58])


def test_proxy_variables_are_honoured(server, url, cli, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    assert cli("check", f"http://archive.invalid{ZIP}").code == 0
    assert server.requests[0][1]["Host"] == "archive.invalid"


def test_a_release_json_brings_the_files_beside_it(server, tmp_path):
    folder = release(tmp_path / "r", files={"notes/a b#c.md": "x"})
    url = server.put_folder("/study", folder)
    assert verify.check(url + "?download=1").to_json() == verify.check(folder).to_json()
    server.always["/latest/release.json"] = answer(302, Location=url)
    assert verify.check(f"{server.url}/latest/release.json").verdict == "verified"


def test_a_served_releases_own_faults_are_findings(server, folder):
    url = server.put_folder("", folder)
    del server.files["/claims.csv"]
    server.files["/games/A.jsonl"] += b"\n"
    server.files["/SHA256SUMS"] += b"0" * 64 + b"  ../above\n"
    report = verify.check(url)
    assert sorted(codes(report.findings)) == ["digest-mismatch", "file-missing", "file-unreadable"]
    assert codes(report.notes) == ["not-served"]
    assert "/above" not in [path for path, _ in server.requests]


@pytest.mark.parametrize("act", [drop, unframed(0.5), answer(200, b"<html>"), answer(500)])
def test_a_listed_file_that_never_arrives_whole_is_not_blamed_on_the_authors(
    server, folder, failure, act
):
    server.always["/games/A.jsonl"] = act
    assert "games/A.jsonl" in failure(server.put_folder("", folder))


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
def test_a_digest_is_of_the_stored_bytes_whatever_the_content_encoding(server, tmp_path, encode):
    folder = with_log(tmp_path / "r", "games/A.jsonl.gz", gzip.compress(log_of([game()])))
    url = server.put_folder("", folder)
    for path, body in server.files.items():
        sent = encode(body) if path.endswith(".gz") else gzip.compress(body)
        server.always[path] = answer(200, sent, Content_Encoding="gzip")
    report = verify.check(url)
    assert (report.verdict, report.fingerprint) == ("verified", verify.check(folder).fingerprint)


@pytest.mark.slow
def test_after_a_kill_in_mid_download_the_next_run_succeeds(server, url, cli):
    server.once[ZIP].append(stall)
    with subprocess.Popen([*KIT, "check", url]) as process:
        assert server.stalled.wait(60)
        process.kill()
    assert cli("check", url, "--offline").code == 2
    assert cli("check", url).code == 0
    assert not list(cache_folder().rglob("partial"))


KILLED_AT_EACH_STEP = """
import itertools, os, sys
import verify.sources.cache, verify.sources.opening
from verify.cli.main import run

def count(event, arguments):
    global steps
    if event in ("open", "os.rename", "os.mkdir") and cache in str(arguments[0]):
        if (steps := steps - 1) < 0:
            os._exit(9)

cache = os.environ["VERIFY_RELEASE_CACHE"]
for steps in itertools.count():
    if not (child := os.fork()):
        sys.stdout = open(os.devnull, "w")
        sys.addaudithook(count)
        os._exit(run(["fetch", sys.argv[1]]))
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 9:
        break
    print(flush=True)
    input()
"""


@pytest.mark.slow
def test_killed_at_any_step_in_the_cache_the_next_run_succeeds(url, cli):
    """A child dies at its first touch of the cache, the next at its second, and so on."""
    kills = 0
    with subprocess.Popen(
        [KIT[0], "-c", KILLED_AT_EACH_STEP, url], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        while process.stdout.readline():
            kills += 1
            assert cli("check", url, "--offline").code in (0, 2)
            assert cli("check", url).code == 0
            shutil.rmtree(cache_folder() / "v1")
            process.stdin.write(b"\n")
            process.stdin.flush()
    assert (process.returncode, kills > 20) == (0, True)


@pytest.mark.slow
def test_two_runs_at_once_share_one_download(server, url):
    server.once[ZIP].append(lambda handler: (time.sleep(1), serve(handler)))
    runs = [subprocess.Popen([*KIT, "check", url], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert server.sent == [ZIP]


@pytest.mark.parametrize(
    "command", [["check"], ["cells"], ["fetch"], ["replay", "A-1"], ["recompute", "A"]]
)
def test_expect_makes_any_other_fingerprint_a_finding(folder, cli, command):
    name, *rest = command
    right = verify.open_release(folder).fingerprint
    assert cli(name, folder, *rest, "--expect", f"SHA256:{right.upper()}").code == 0
    wrong = cli(name, folder, *rest, "--expect", "0" * 64)
    assert (wrong.code, "digest-mismatch" in wrong.out + wrong.err) == (1, True)
    assert cli(name, folder, *rest, "--expect", right[:12]).code == 2


def test_a_pin_points_a_name_at_a_source_and_keeps_the_names_claims(url, tmp_path, monkeypatch):
    def pin(fingerprint):
        pins = json.dumps({"paper": {"source": url, "fingerprint": fingerprint}})
        monkeypatch.setattr(known, "PINS", saved(tmp_path / "pins.json", pins))
        return verify.check("paper")

    report = pin(verify.open_release(url).fingerprint)
    assert (report.counts["games"], list(report.claim_sources)) == (1, ["paper"])
    assert "digest-mismatch" not in codes(report.findings)
    assert "digest-mismatch" in codes(pin("0" * 64).findings)


def test_a_handshake_that_is_dropped_is_tried_again(server, failure):
    tries = []

    def hang_up():
        while len(tries) <= transfer.RETRY.total:
            with listener.accept()[0] as connection:
                tries.append(connection.recv(65536))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, daemon=True).start()
        message = failure(f"https://127.0.0.1:{listener.getsockname()[1]}{ZIP}")
    assert ("was dropped" in message, len(tries)) == (True, 5)


def test_a_bad_certificate_is_not_tried_again(server, failure, monkeypatch):
    tries = []

    def refuse(*_, **__):
        tries.append(1)
        raise ssl.SSLCertVerificationError(1, "certificate verify failed")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", refuse)
    message = failure(server.url.replace("http:", "https:") + ZIP)
    assert ("no secure connection: certificate verify failed" in message, len(tries)) == (True, 1)


@pytest.mark.parametrize(
    ("source", "key"),
    [
        ("https://example.org/r.zip?download=1#top", "https://example.org/r.zip?download=1"),
        ("doi:10.5281/zenodo.7", "{api}/zenodo/records/7"),
        ("https://zenodo.org/records/7?preview=1#.ZLx", "{api}/zenodo/records/7"),
        ("10.6084/m9.figshare.12345.v2", "{api}/figshare/articles/12345/versions/2"),
        ("https://figshare.com/ndownloader/files/5", "https://figshare.com/ndownloader/files/5"),
    ],
)
def test_a_cache_in_the_first_layout_still_works_offline(server, folder, source, key):
    digests = sorted((name, sha256(body)) for name, body in files_of(folder).items())
    name = sha256(json.dumps(digests).encode())[:32]
    home = cache_folder() / "v1" / sha256(key.format(api=server.url).encode())
    shutil.copytree(folder, home / name)
    notes = [["version-unnamed", "Cite it.", None]]
    saved(home / "entry.json", json.dumps({"folder": name, "notes": notes}))
    report = verify.check(verify.open_release(source, offline=True))
    ignored = ["fragment-ignored"] if "#" in source else []
    assert report.verdict == "verified"
    assert [note.code for note in report.notes] == ["version-unnamed", *ignored]


def test_a_cache_in_the_first_layout_does_not_answer_for_another_folder(server, tmp_path):
    packed = {f"{n}.zip": archive_of(files_of(release(tmp_path / n, title=n)), "zip") for n in "12"}
    doi = server.put_zenodo(1, {"1.zip": packed["1.zip"]})
    verify.open_release(doi)
    [path] = cache_folder().glob("v1/*/entry.json")
    saved(path, json.dumps({"folder": json.loads(path.read_text())["folder"], "notes": []}))
    server.put_zenodo(1, packed)
    assert verify.open_release(f"{doi}#2.zip").design.title == "2"


def test_an_absent_sibling_is_sought_by_its_base_name(server, folder):
    url = server.put_folder("", folder)
    server.files["/A.jsonl"] = server.files.pop("/games/A.jsonl")
    assert verify.check(url).verdict == "verified"


def answer_by_query(replies):
    return lambda request: request.reply(replies[bool(request.query)], request.body)


@pytest.mark.parametrize("replies", [{True: 200, False: 404}, {True: 403, False: 200}])
def test_siblings_are_asked_for_with_the_query_and_then_without(server, folder, replies):
    url = server.put_folder("", folder)
    for path in server.files.keys() - {"/release.json"}:
        server.always[path] = answer_by_query(replies)
    assert verify.check(f"{url}?token=abc").verdict == "verified"


@pytest.mark.parametrize(
    ("path", "replies", "words"),
    [
        ("/games/A.jsonl", {True: 403, False: 404}, "403"),
        ("/SHA256SUMS", {True: 404, False: 404}, "may open release.json alone"),
    ],
)
def test_a_sibling_that_the_token_does_not_open_is_not_called_missing(
    server, folder, failure, path, replies, words
):
    server.always[path] = answer_by_query(replies)
    assert words in failure(server.put_folder("", folder) + "?token=abc")
