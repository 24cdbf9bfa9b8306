"""A real HTTP server on loopback, which misbehaves on request, and stand-ins for two services.

The other services are in hosts.py.
"""

import hashlib
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.requests.append((path, dict(self.headers)))
        server.heard += f"{self.command} {self.path}\n{self.headers}"
        self.place, self.query = path, dict(parse_qsl(urlsplit(self.path).query))
        self.body = server.files.get(path)
        usual = server.always.get(path, serve if path in server.files else server.otherwise)
        (server.once[path].pop(0) if server.once[path] else usual)(self)

    def do_POST(self):
        self.posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()

    def json(self, document, status=200, headers=None):
        self.reply(status, json.dumps(document).encode(), headers)

    def reply(self, status, body=b"", headers=None, length=None):
        self.send_response(status)
        if length is not False:
            self.send_header("Content-Length", len(body) if length is None else length)
        for key, value in (headers or {}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)
        self.wfile.flush()

    def log_message(self, *_):
        pass


def serve(handler):
    body, wanted = handler.body, handler.headers.get("Range")
    if body is None:
        return handler.reply(404)
    etag = f'"{hashlib.md5(body).hexdigest()}"'
    if handler.headers.get("If-None-Match") == etag:
        return handler.reply(304, headers={"ETag": etag}, length=False)
    if not wanted:
        handler.server.sent.append(handler.place)
        return handler.reply(200, body, {"ETag": etag, "Retry-After": "58"})  # as Zenodo does
    start = int(wanted.removeprefix("bytes=").rstrip("-"))
    handler.reply(
        206, body[start:], {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
    )


def answer(status, body=b"", **headers):
    spelt = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler: handler.reply(status, body, spelt)


def drop(handler):
    handler.reply(200, handler.body[: len(handler.body) // 2], length=len(handler.body))


def stall(handler):
    drop(handler)
    handler.server.stalled.set()
    handler.server.closing.wait(60)


class Loopback(ThreadingHTTPServer):
    """Serves on a free port of this machine until it is stopped."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up, time out and are killed on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Server(Loopback):
    def __init__(self):
        super().__init__(Handler)
        self.files, self.always, self.once, self.requests = {}, {}, defaultdict(list), []
        self.heard = ""  # every request, whole
        self.sent = []  # the path of each file that was served whole
        self.otherwise = serve
        self.stalled, self.closing = threading.Event(), threading.Event()

    @property
    def variables(self):
        """They turn every service's address into a folder of this server."""
        services = ["zenodo", "figshare", "github", "huggingface", "dataverse", "osf"]
        return {f"VERIFY_RELEASE_{name.upper()}_API": f"{self.url}/{name}" for name in services}

    def stop(self):
        self.closing.set()
        super().stop()

    def put(self, path, body):
        self.files[path] = body
        return self.url + quote(path)

    def put_folder(self, prefix, folder):
        for name, body in files_of(folder).items():
            self.put(f"{prefix}/{name}", body)
        return f"{self.url}{prefix}/release.json"

    def put_zenodo(self, number, files):
        listed = [
            {
                "key": name,
                "size": len(body),
                "checksum": f"md5:{hashlib.md5(body).hexdigest()}",
                "links": {"self": self.put(f"/zenodo/records/{number}/files/{name}/content", body)},
            }
            for name, body in files.items()
        ]
        doi = f"10.5281/zenodo.{number}"
        record = {"id": number, "doi": doi, "files": listed}
        self.put(f"/zenodo/records/{number}", json.dumps(record).encode())
        return doi

    def put_figshare(self, number, files, version=2, in_folders=False):
        listed = [
            {
                "id": index,
                "name": name.rpartition("/")[2] if in_folders else name,
                "size": len(body),
                "is_link_only": False,
                "computed_md5": hashlib.md5(body).hexdigest(),
                "download_url": self.put(f"/ndownloader/files/{number}{index}", body),
            }
            for index, (name, body) in enumerate(files.items())
        ]

        def page(handler):
            start = (int(handler.query["page"]) - 1) * 10
            handler.reply(200, json.dumps(listed[start : start + 10]).encode())

        doi = f"10.6084/m9.figshare.{number}"
        article = {"id": number, "version": version, "doi": f"{doi}.v{version}"}
        folders = {n: name.rpartition("/")[0] for n, name in enumerate(files) if in_folders}
        article |= {"files": listed[:10], "folder_structure": folders}
        for path in ("", f"/versions/{version}"):
            self.put(f"/figshare/articles/{number}{path}", json.dumps(article).encode())
        self.always[f"/figshare/articles/{number}/versions/{version}/files"] = page
        return doi


def files_of(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def loose(folder):
    return {name.rpartition("/")[2]: body for name, body in files_of(folder).items()}
