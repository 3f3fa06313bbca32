"""The OpenAPI document, made from the routes' declarations and the shapes that they really check."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from .problems import PROBLEM_TYPE, Problem
from .routing import DEALER, Route, RouteGroup

_ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")
_TEXT = {"schema": {"type": "string"}}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same key and request get the first reply again, for at least 24 hours.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}
_EXAMPLES = {
    "create": {"plan": [{"to": "player", "count": 2}]},
    "shuffle": {"client_seed": "a fresh seed from the player", "draw": {"count": 2}, "close": True},
    "draw": {"moves": [{"to": "player", "count": 1}]},
    "show": {"pile": "player"},
    "close": {},
    "void": {"reason": "misdeal"},
}


def document(areas: Iterable[RouteGroup]) -> dict[str, Any]:
    schemas = _Schemas()
    paths: dict[str, dict[str, Any]] = {}
    for area in areas:
        for route in (route for route in area.routes if route.reply):
            operation = {"tags": [area.name], **_operation(route, schemas)}
            paths.setdefault(_ARGUMENT.sub(r"{\1}", route.rule), {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "fairdeal",
            "version": version("fairdeal"),
            "description": "Provably fair card dealing. Check a deal on [the verifier](verify).",
        },
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {
            "schemas": schemas.named,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


class _Schemas:
    def __init__(self) -> None:
        self.named: dict[str, Any] = {}

    def of(self, shape: Any) -> dict[str, Any]:
        adapter = shape if isinstance(shape, TypeAdapter) else TypeAdapter(shape)
        schema = adapter.json_schema(ref_template="#/components/schemas/{model}")
        self.named |= schema.pop("$defs", {})
        return schema

    def reference(self, shape: Any) -> dict[str, Any]:
        if "title" not in (schema := self.of(shape)):
            return schema
        self.named[schema["title"]] = schema
        return {"$ref": f"#/components/schemas/{schema['title']}"}


def _operation(route: Route, schemas: _Schemas) -> dict[str, Any]:
    name = route.view.__name__
    parameters = [
        {"name": name, "in": "path", "required": True, **_TEXT} for name in _ARGUMENT.findall(route.rule)
    ]
    gives: dict[str, Any] = (
        {route.reply: _TEXT}
        if isinstance(route.reply, str)
        else {"application/json": {"schema": schemas.reference(route.reply)}}
    )
    if route.query:
        fields = schemas.of(route.query)["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
        if "format" in fields:
            gives |= {"text/csv": {}, "application/x-ndjson": {}}
    if route.method == "POST" and route.access == DEALER:
        parameters.append(_IDEMPOTENCY_KEY)
    problem = {PROBLEM_TYPE: {"schema": schemas.reference(Problem)}}
    operation: dict[str, Any] = {
        "operationId": name,
        "summary": (route.view.__doc__ or "").replace("`", ""),
        "parameters": parameters,
        "responses": {
            str(route.status): {"description": "Done.", "content": gives},
            "4XX": {"description": "Refused. Nothing has changed.", "content": problem},
            "503": {"description": "Send it again, with the same Idempotency-Key.", "content": problem},
        },
    }
    if route.body:
        example = {"example": _EXAMPLES[name]} if name in _EXAMPLES else {}
        operation["requestBody"] = {
            "content": {"application/json": {"schema": schemas.reference(route.body), **example}}
        }
    if not isinstance(route.access, str):
        operation |= {"security": [{"key": []}], "description": f"Role: {' or '.join(route.access)}."}
    return operation
