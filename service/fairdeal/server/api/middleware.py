"""What happens round every request: it gets an id, the usual headers, a timing and a line in the log."""

import logging
import re
import secrets
import time
from typing import Any

from flask import Response, g, request

from .logs import write_line
from .messages import has_unread_body
from .worker import current_worker

_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_logger = logging.getLogger("fairdeal")


def log_fields() -> dict[str, Any]:
    """The fields of this request's log line. Never add its path: a deal's id is the permission to read it."""
    fields: dict[str, Any] = g.log_fields
    return fields


def begin_request() -> None:
    g.started = time.perf_counter()
    offered = request.headers.get("X-Request-Id", "")
    request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
    g.log_fields = {"request_id": request_id, "method": request.method, "route": "none"}


def end_request(response: Response) -> None:
    fields, headers = log_fields(), response.headers
    headers.add("X-Request-Id", fields["request_id"])
    headers.add("X-Content-Type-Options", "nosniff")
    headers.setdefault("Cache-Control", "no-store")
    if has_unread_body():
        # The server may hang up on an unread body, so the caller must not send its next request here.
        headers.add("Connection", "close")

    seconds = time.perf_counter() - g.started
    current_worker().metrics.observe(fields["route"], response.status_code, seconds)
    if _logger.isEnabledFor(logging.INFO):
        write_line(
            "info", "request", {**fields, "status": response.status_code, "ms": round(seconds * 1000, 2)}
        )


def allow_any_origin(response: Response) -> None:
    """Let any web page call the route and read this reply, also if it is a refusal."""
    response.access_control_allow_origin = "*"
    response.headers["Access-Control-Expose-Headers"] = "Retry-After"
    if request.method == "OPTIONS":
        response.headers["Access-Control-Allow-Methods"] = response.headers["Allow"]
        response.headers["Access-Control-Allow-Headers"] = "Content-Type, Authorization"
