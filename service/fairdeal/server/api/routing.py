"""Declaring a route: who may call it, and what it takes and gives. Its guard and its OpenAPI follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from flask import Blueprint, Response, request
from werkzeug.routing import PathConverter

from fairdeal.server.storage.api_keys import ApiKeyRow, Role

from .limits import MAX_VERIFY_BODY
from .messages import json_response, receive
from .middleware import NOTES
from .problems import HttpError
from .services import services

DEALER: tuple[Role, ...] = ("dealer",)
AUDITOR: tuple[Role, ...] = ("auditor", "admin")
ADMIN: tuple[Role, ...] = ("admin",)
ANY_KEY = DEALER + AUDITOR

View = Callable[..., Any]


class LabelConverter(PathConverter):
    """Any text: a label, unlike a path, may also start with a slash."""

    regex = ".+?"
    part_isolating = False


@dataclass(frozen=True)
class Route:
    """A view for key holders gets the caller first. `public` routes are rationed, and `open` ones are not."""

    method: str
    rule: str
    view: View
    access: Sequence[Role] | Literal["public", "open"]
    gives: Any  # a shape; a media type; or None, for a page that is no part of the API
    body: Any = None
    query: Any = None
    status: int = 200

    def __call__(self, **arguments: str) -> Response:
        notes = request.environ[NOTES]
        notes["route"] = self.rule
        if deal := arguments.get("id"):
            notes["deal"] = deal[:8]
        if not isinstance(self.access, str):
            result = self.view(authorise(self.access), **arguments)
        elif self.access == "open" or _caller():
            result = self.view(**arguments)
        else:
            upload = partial(receive, MAX_VERIFY_BODY) if self.body else None
            with services().public_share.turn(request.remote_addr or "", upload):
                result = self.view(**arguments)
        return result if isinstance(result, Response) else json_response(result, self.status)


class Area(Blueprint):
    def __init__(self, name: str) -> None:
        super().__init__(name, __name__)
        self.routes: list[Route] = []

    def serves(self, line: str, access: Any, gives: Any, **details: Any) -> Callable[[View], View]:
        """`line` is a method and a rule, such as `GET /v1/deals/<id>`."""

        def declare(view: View) -> View:
            method, rule = line.split()
            self.routes.append(route := Route(method, rule, view, access, gives, **details))
            self.add_url_rule(rule, view.__name__, route, methods=[method])
            return view

        return declare


def authorise(roles: Sequence[Role]) -> ApiKeyRow:
    if (caller := _caller()) is None:
        raise HttpError(401, "unauthorized", "send a valid API key, as `Authorization: Bearer KEY`")
    if caller.role not in roles:
        raise HttpError(
            403, "forbidden", f"this needs the role {' or '.join(roles)}, and the key's is {caller.role}"
        )
    return caller


def _caller() -> ApiKeyRow | None:
    environ = request.environ
    scheme, _, key = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if caller := services().authenticator.holder(key.strip()) if scheme.lower() == "bearer" else None:
        environ[NOTES]["key"] = caller.id
    return caller
