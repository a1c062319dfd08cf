"""A small web server that answers only its own computer."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from lindley_sym.errors import InputError, Undecided

LOOPBACK = "127.0.0.1"
# With this, the browser itself refuses to fetch anything from another host.
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; font-src data:"


class Reply(NamedTuple):
    body: str
    kind: str = "text/html"
    status: HTTPStatus = HTTPStatus.OK


class Server(ThreadingTCPServer):
    """Each connection has a thread, because a browser opens some that it leaves idle."""

    daemon_threads = True
    allow_reuse_address = os.name == "posix"
    one_at_a_time = Lock()
    # Set before it serves.
    respond: Callable[[str, Mapping[str, str]], Reply]


class Handler(BaseHTTPRequestHandler):
    server: Server

    def reply(self) -> Reply:
        host = self.headers.get("Host", "")
        local = host.partition(":")[0] in (LOOPBACK, "localhost")
        if not local or self.headers.get("Origin") not in (None, f"http://{host}"):
            return Reply("This page is for its own computer.", "text/plain", HTTPStatus.FORBIDDEN)
        _, _, path, query, _ = urlsplit(self.path)
        try:
            with self.server.one_at_a_time:
                return self.server.respond(path, dict(parse_qsl(query, keep_blank_values=True)))
        except (InputError, Undecided) as error:
            return Reply(str(error), "text/plain", HTTPStatus.BAD_REQUEST)

    def do_GET(self) -> None:
        reply = self.reply()
        body = reply.body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # The reader has closed or reloaded the page.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""
