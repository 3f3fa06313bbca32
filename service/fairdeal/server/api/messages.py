"""Reading a request's JSON, and writing a reply or an RFC 9457 problem document."""

import json
from collections.abc import Iterable
from typing import Any, cast

import orjson
from flask import Response, request
from pydantic import TypeAdapter

from fairdeal.encoding import parse_json, quoted
from fairdeal.errors import InvalidRequest, NotJson, Refusal, TooLarge, Unreadable
from fairdeal.server.dealer.requests import read

from .limits import MAX_BODY
from .problems import PROBLEM_TYPE, HttpError, problem, status_of
from .worker import current_worker

BODY = "fairdeal.body"


def receive(limit: int) -> bytes:
    """The body. It is taken from the caller once, and then kept."""
    environ = request.environ
    if (data := environ.get(BODY)) is not None:
        return cast(bytes, data)
    length = environ.get("CONTENT_LENGTH", "")
    data, declared = b"", int(length) if length.isdecimal() else None
    # With no length declared, one byte more than the limit shows that there is too much.
    wanted = limit + 1 if declared is None else declared if declared <= limit else 0
    while len(data) < wanted and (chunk := environ["wsgi.input"].read(wanted - len(data))):
        data += chunk
    if max(declared or 0, len(data)) > limit:
        raise TooLarge("too_large", f"the body must have at most {limit} bytes")
    if len(data) < (declared or 0):
        raise HttpError(400, "not_json", "the body is shorter than its Content-Length")
    environ[BODY] = data
    return data


def read_json(limit: int = MAX_BODY) -> Any:
    """The body, whatever type it claims: `curl -d` says that it is a form. No body is `{}`."""
    data = receive(limit)
    try:
        return parse_json(data) if data else {}
    except NotJson as error:
        raise HttpError(400, "not_json", f"the body is {error}") from None
    except Unreadable as error:
        raise InvalidRequest("invalid_request", str(error)) from None


def read_query(shape: TypeAdapter[Any]) -> Any:
    """An empty bound or cursor is none. An empty filter is an error: it must not match everyone's deals."""
    for name, values in request.args.lists():
        if len(values) > 1:
            raise InvalidRequest("invalid_request", f"{quoted(name)} is given more than once")
    unbounded = [name for name in ("since", "until", "cursor") if request.args.get(name) == ""]
    return read(shape, {name: value for name, value in request.args.items() if name not in unbounded})


def json_response(value: object, status: int = 200, content_type: str = "application/json") -> Response:
    # Always ASCII: a shell that re-encodes what it saves would otherwise spoil an honest proof.
    if not (body := orjson.dumps(value)).isascii():
        body = json.dumps(value, separators=(",", ":")).encode()
    return Response(body + b"\n", status, content_type=content_type)


def download(chunks: Iterable[bytes], filename: str, mimetype: str) -> Response:
    """A file that is sent as it is made. `chunks` is read after the view has returned."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(chunks, headers=headers, mimetype=mimetype)


def base_url() -> str:
    """The address at which players reach this node."""
    configured = current_worker().node.settings.public_url
    return (configured or f"{request.scheme}://{request.headers.get('Host', '')}").rstrip("/")


def problem_response(refusal: Refusal) -> Response:
    status = status_of(refusal)
    response = json_response(problem(refusal), status, PROBLEM_TYPE)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response
