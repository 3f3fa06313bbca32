"""Declaring a route: who may call it, and what it takes and gives. Its guard and its OpenAPI follow."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypedDict, Unpack

from flask import Response, request
from werkzeug.routing import BaseConverter, PathConverter

from fairdeal.server.storage.api_keys import ApiKeyRow, Role

from .limits import MAX_VERIFY_BODY
from .messages import json_response, receive
from .middleware import NOTES
from .problems import HttpError
from .worker import current_worker

DEALER: tuple[Role, ...] = ("dealer",)
AUDITOR: tuple[Role, ...] = ("auditor", "admin")
ADMIN: tuple[Role, ...] = ("admin",)
ANY_KEY = DEALER + AUDITOR

View = Callable[..., Any]
Access = Sequence[Role] | Literal["public", "open"]

_DEAL_ID = re.compile(r"[0-9a-fA-F]{32}")


def normal_deal_id(text: str) -> str:
    """A deal's id as the log spells it, though it was given in capitals or with a UUID's hyphens."""
    digits = text.replace("-", "")
    return digits.lower() if _DEAL_ID.fullmatch(digits) else text


class DealIdConverter(BaseConverter):
    def to_python(self, value: str) -> str:
        return normal_deal_id(value)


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
    access: Access
    reply: Any = None  # a shape; a media type; or None, for a page that is no part of the API
    body: Any = None
    query: Any = None
    status: int = 200
    optional_body: bool = False
    bulk: bool = False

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
            with current_worker().public_share.turn(request.remote_addr or "", upload):
                result = self.view(**arguments)
        return result if isinstance(result, Response) else json_response(result, self.status)


class RouteOptions(TypedDict, total=False):
    reply: Any
    body: Any
    optional_body: bool
    query: Any
    status: int
    bulk: bool


class RouteGroup:
    """Routes that belong together. `name` is their heading in the API's docs."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.routes: list[Route] = []

    def get(self, rule: str, access: Access, **options: Unpack[RouteOptions]) -> Callable[[View], View]:
        return partial(self._add, "GET", rule, access, options)

    def post(self, rule: str, access: Access, **options: Unpack[RouteOptions]) -> Callable[[View], View]:
        return partial(self._add, "POST", rule, access, options)

    def _add(self, method: str, rule: str, access: Access, options: RouteOptions, view: View) -> View:
        self.routes.append(Route(method, rule, view, access, **options))
        return view

    def serves(self, line: str, access: Any, gives: Any, **details: Any) -> Callable[[View], View]:
        """The old spelling."""
        method, rule = line.split()
        return partial(self._add, method, rule, access, RouteOptions(reply=gives, **details))  # type: ignore[typeddict-item]


Area = RouteGroup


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
    if caller := current_worker().authenticator.holder(key.strip()) if scheme.lower() == "bearer" else None:
        environ[NOTES]["key"] = caller.id
    return caller
