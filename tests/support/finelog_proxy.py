"""A loopback proxy in front of the real server, for what that cannot do: prefixes, TLS, faults."""

import contextlib
import json
import ssl
import threading
import urllib.error
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.finelog_rpc import STATS, FinelogClient


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message
    sql: str


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def json_reply(status: int, **fields: object) -> Reply:
    return Reply(status, json.dumps(fields).encode())


class Handler(BaseHTTPRequestHandler):
    server: "Proxy"

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, self.headers, body["sql"])
        self.server.requests.append(request)
        reply = self.server.intercept(request) or self.server.forward(request)
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in ({"Content-Length": str(len(reply.body))} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *_: object) -> None:
        pass


class Proxy(ThreadingHTTPServer):
    """Keeps each request. When `intercept` returns a reply, that takes the place of finelog's."""

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = FinelogClient(upstream)
        self.place = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.place}"
        self.requests: list[Request] = []
        self.intercept: Callable[[Request], Reply | None] = lambda _: None
        self.tls: ssl.SSLContext | None = None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def get_request(self) -> tuple:
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True)
        return connection, address

    def forward(self, request: Request) -> Reply:
        try:
            return json_reply(200, **self.upstream.call(STATS, "Query", {"sql": request.sql}))
        except urllib.error.HTTPError as refusal:
            return Reply(refusal.code, refusal.read())

    def hang(self, _request: Request) -> Reply:
        self.closing.wait()
        return Reply(503)

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()
