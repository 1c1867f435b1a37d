"""A loopback stand-in for the download sites, which misbehaves on request."""

import hashlib
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ERROR_PAGE = b"<!DOCTYPE html>\n<html><body>Our servers are under maintenance.</body></html>\n"
HTML = {"Content-Type": "text/html; charset=utf-8"}


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut: int | None = None  # the connection drops after this many bytes


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files = {}  # path -> bytes; folders are listed as nginx lists them
        self.times = defaultdict(lambda: "01-Jan-2024 00:00")  # path -> as it is listed
        self.faults = defaultdict(list)  # path -> functions that spoil its next replies
        self.requests = []  # (method, path, headers)
        self.obeys_range = self.obeys_if_range = True
        self.validator = "ETag"
        self.connections = 0

    def fetched(self):
        """The names of the dumps asked for, in order."""
        paths = [path for method, path, _ in self.requests if method == "GET"]
        return [path.split("/")[-1] for path in paths if path.endswith((".gz", ".bz2", ".zip"))]

    def reply(self, path, asked):
        if path not in self.files:
            return self.listing(path)
        body = self.files[path]
        digest = hashlib.md5(body).hexdigest()
        version = {
            "ETag": f'"{digest}"',
            "Last-Modified": f"Mon, 01 Jan 2024 00:00:{int(digest, 16) % 60:02} GMT",
            None: None,
        }[self.validator]
        headers = {self.validator: version} if version else {}
        is_stale = self.obeys_if_range and asked.get("If-Range") != version
        if "Range" not in asked or not self.obeys_range or is_stale:
            return Reply(200, body, headers)
        start = int(asked["Range"].removeprefix("bytes=").removesuffix("-"))
        if start >= len(body):
            return Reply(416, ERROR_PAGE, {"Content-Range": f"bytes */{len(body)}"})
        headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        return Reply(206, body[start:], headers)

    def listing(self, folder):
        entries = {}
        for path, body in self.files.items():
            if path.startswith(folder) and folder[-1:] in ("", "/"):
                name, slash, _ = path.removeprefix(folder).partition("/")
                entries[name + slash] = "-" if slash else len(body)
        if not entries:
            return Reply(404, ERROR_PAGE, dict(HTML))
        page = f'<h1>Index of /{folder}</h1><hr><pre><a href="../">../</a>\r\n' + "".join(
            f'<a href="{name}">{name}</a>    {self.times[folder + name]}    {size}\r\n'
            for name, size in entries.items()
        )
        return Reply(200, page.encode(), dict(HTML))

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        """The client hangs up on replies that it refuses."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, path = self.server, self.path[1:]
        site.requests.append((self.command, path, self.headers))
        reply = site.reply(path, self.headers)
        if site.faults[path]:
            reply = site.faults[path].pop(0)(reply) or reply
        self.send_response_only(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(reply.body[: reply.cut])
        self.close_connection = reply.cut is not None

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def drop_after(count, **headers):
    return lambda reply: Reply(reply.status, reply.body, reply.headers | headers, count)


def answer(status, headers=HTML, body=ERROR_PAGE):
    return lambda reply: Reply(status, body, headers)
