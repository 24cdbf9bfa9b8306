"""Wrote `stored` and `recorded.json`, with version 1.0.0 (commit f90f362) installed:

    python tests/promises/record.py

What is recorded is the promise. Never record again to make a test pass.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import observe
from observe import PLAN, STORED

KIT = [sys.executable, "-P", "-m", "verify"]


def run(command, folder=STORED):
    return subprocess.run([*KIT, *shlex.split(command)], cwd=folder, capture_output=True)


def store_stopped_run():
    command = [*KIT, *f"simulate stopped --games 1000 {PLAN}".split()]
    with subprocess.Popen(command, cwd=STORED) as process:
        while not (STORED / "stopped.partial/3.json").exists():
            assert process.poll() is None
        process.send_signal(signal.SIGINT)


def store_cache():
    with tempfile.TemporaryDirectory() as served:
        run(f"seal study --archive {served}/study.zip").check_returncode()
        server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/study.zip"
        run(f"fetch {url}").check_returncode()
        server.shutdown()
    return url


def outcome(command):
    with tempfile.TemporaryDirectory() as folder:
        observe.prepare(Path(folder))
        ran = run(command, folder)
    return observe.outcome(command, ran.returncode, ran.stdout)


if __name__ == "__main__":
    os.environ |= {"VERIFY_RELEASE_CACHE": str(STORED.resolve() / "cache"), "no_proxy": "127.0.0.1"}
    shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir()
    run(f"simulate study --games 4 {PLAN}").check_returncode()
    (STORED / "report.json").write_bytes(run("check study --json").stdout)
    store_stopped_run()
    recorded = {
        "cached": store_cache(),
        "flags": observe.flags(),
        "signatures": observe.signatures(),
        "rows": observe.row_keys(),
        "paper_cells": observe.paper_cells(),
        "commands": {command: outcome(command) for command in observe.COMMANDS},
    }
    STORED.with_name("recorded.json").write_text(json.dumps(recorded, indent=0) + "\n")
