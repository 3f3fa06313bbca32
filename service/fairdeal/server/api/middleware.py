"""The WSGI layer round every request: its id, its admission, its log line and its timing."""

import logging
import re
import secrets
import threading
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from fairdeal.errors import Overloaded

from .limits import MAX_IN_FLIGHT
from .logs import write_line
from .messages import BODY, problem_response
from .metrics import Metrics
from .problems import HttpError

# What a route may add to its log line. Never its path: a deal's whole id is the permission to read it.
NOTES = "fairdeal.notes"

_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_logger = logging.getLogger("fairdeal")


class RequestMiddleware:
    def __init__(self, app: WSGIApplication, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics
        self._places = threading.Semaphore(MAX_IN_FLIGHT)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        offered = environ.get("HTTP_X_REQUEST_ID", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        notes = environ[NOTES] = {
            "request_id": request_id,
            "method": environ["REQUEST_METHOD"],
            "route": "none",
        }
        streamed = False

        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            nonlocal streamed
            names = {name for name, _ in headers}
            notes["status"], streamed = int(status[:3]), "Content-Length" not in names
            headers += [("X-Request-Id", request_id), ("X-Content-Type-Options", "nosniff")]
            if "Cache-Control" not in names:
                headers.append(("Cache-Control", "no-store"))
            if BODY not in environ and _has_body(environ):
                # The server may hang up on an unread body, so the caller must not send its next request here.
                headers.append(("Connection", "close"))
            return start_response(status, headers, *error)

        if self._places.acquire(blocking=False):
            try:
                body = self._app(environ, start)
            finally:
                self._places.release()
        else:
            refusal = HttpError(
                503, Overloaded.code, "this node has all the requests that it can take; try again"
            )
            body = problem_response(refusal)(environ, start)

        seconds = time.perf_counter() - started
        self._metrics.observe(notes["route"], notes["status"], seconds)
        if _logger.isEnabledFor(logging.INFO):
            write_line("info", "request", {**notes, "ms": round(seconds * 1000, 2)})
        return body if streamed else _whole(body)


def _has_body(environ: WSGIEnvironment) -> bool:
    return environ.get("CONTENT_LENGTH", "") not in ("", "0") or "HTTP_TRANSFER_ENCODING" in environ


def _whole(body: Iterable[bytes]) -> list[bytes]:
    """Given a list, the server sends it at once rather than as a stream."""
    try:
        return list(body)
    finally:
        if hasattr(body, "close"):
            body.close()
