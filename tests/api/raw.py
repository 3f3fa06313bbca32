"""Talking to a real server below the level of an HTTP client, and starting one under other conditions."""

import http.client
import os
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.nodes import workers_of
from tests.support.site import Server


class PreparedServer(Server):
    """A server with one worker, whose process first runs the Python in `prelude`, under `wrapper`."""

    def __init__(self, site, prelude="", wrapper=(), **settings):
        super().__init__(site, 1, settings)
        self._prelude, self._wrapper = prelude, wrapper

    def start(self):
        program = f"{self._prelude}\nfrom fairdeal.cli import main\nmain()"
        command = [
            *self._wrapper,
            sys.executable,
            "-c",
            program,
            "serve",
            f"--port={self.port}",
            "--workers=1",
        ]
        variables = os.environ | self.site.variables(**self.settings) | {"TMPDIR": str(self.site.folder)}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=variables, stdout=log, stderr=log, start_new_session=True
            )


def connect(server):
    """A connection that takes in very little until it is read."""
    sock = socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    sock.settimeout(60)
    sock.connect(("127.0.0.1", server.port))
    return sock


def send_head(server, sock, line, role=None, *headers):
    """Send a request's line and headers, such as `GET /healthz`."""
    key = [f"Authorization: Bearer {server.site.keys[role]}"] if role else []
    sock.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *key, *headers, "", ""]).encode())


def reply_on(sock):
    """The reply's status and headers. Its body is left unread."""
    reply = http.client.HTTPResponse(sock)
    reply.begin()
    return reply


def peak_megabytes(server):
    """The most memory that the server's one worker has ever had. Linux only."""
    (worker,) = workers_of(server)
    status = Path(f"/proc/{worker}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 10**6
