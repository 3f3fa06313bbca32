"""A proxy on loopback, in front of a test's own server, that spoils as many requests as it is told to."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Seen(NamedTuple):
    key: str | None
    body: bytes
    time: float
    path: str


def passed(handler):
    handler.answer(*handler.forward())


def request_lost(handler):
    pass


def reply_lost(handler):
    handler.forward()


def reply_cut(handler):
    status, body = handler.forward()
    handler.answer(status, body[: len(body) // 2], {"Content-Length": len(body)})


def reply_withheld(handler):
    """Until the client gives up."""
    handler.forward()
    handler.rfile.read(1)


def answered(status, body=b"<html>proxy</html>", *, forward=False, **headers):
    def fault(handler):
        if forward:
            handler.forward()
        handler.answer(status, body, {name.replace("_", "-"): value for name, value in headers.items()})

    return fault


class Proxy(ThreadingHTTPServer):
    """Each request meets the next of `faults`. Once they run out, it meets `then`."""

    request_queue_size = 128

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}"
        self.faults, self.then, self.seen = [], passed, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.seen.append(Seen(self.headers["Idempotency-Key"], self.body, time.monotonic(), self.path))
        (proxy.faults.pop(0) if proxy.faults else proxy.then)(self)

    do_POST = do_GET

    def forward(self):
        http = self.server.upstream.http
        response = http.request(self.command, self.path, headers=dict(self.headers), content=self.body)
        return response.status_code, response.content

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
