"""The Flask application, and the one place where errors become problem documents."""

import logging
from functools import cache

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.middleware.proxy_fix import ProxyFix

from fairdeal.errors import NotFound, Overloaded, Refusal, Unavailable
from fairdeal.server.node import Node

from . import audit, dealing, openapi, pages, public
from .messages import problem_response
from .middleware import NOTES, RequestMiddleware
from .problems import HttpError, status_of
from .routing import DealIdConverter, LabelConverter, RouteGroup
from .worker import Worker

_GROUPS: list[RouteGroup] = [
    vars(module).get("routes") or vars(module)["area"] for module in (dealing, public, audit, pages)
]
_logger = logging.getLogger("fairdeal")


def create_app(node: Node) -> Flask:
    app = Flask("fairdeal", static_folder=None)
    app.url_map.merge_slashes = False
    app.url_map.converters["label"] = LabelConverter
    shared = app.extensions["fairdeal"] = Worker(node)
    app.url_map.converters["deal_id"] = DealIdConverter
    for group in _GROUPS:
        for route in group.routes:
            rule = route.rule.replace("<id>", "<deal_id:id>")
            app.add_url_rule(rule, f"{group.name}.{route.view.__name__}", route, methods=[route.method])
    app.after_request(_open_to_any_origin)
    app.register_error_handler(Exception, _problem)

    wsgi = app.wsgi_app
    if proxies := node.settings.proxies:
        wsgi = ProxyFix(wsgi, x_for=proxies, x_proto=1)
    app.wsgi_app = RequestMiddleware(wsgi, shared.metrics)  # type: ignore[method-assign]
    return app


@public.routes.get("/openapi.json", "public")
@cache
def openapi_document() -> object:
    return openapi.document(_GROUPS)


def _open_to_any_origin(response: Response) -> Response:
    if request.blueprint not in ("public", "pages"):
        return response
    response.access_control_allow_origin = "*"
    response.headers["Access-Control-Expose-Headers"] = "Retry-After"
    if request.method == "OPTIONS":
        response.headers["Access-Control-Allow-Methods"] = response.headers["Allow"]
        response.headers["Access-Control-Allow-Headers"] = "Content-Type, Authorization"
    return response


def _problem(error: Exception) -> Response:
    notes = request.environ[NOTES]
    refusal = _as_refusal(error)
    notes["code"] = refusal.code
    if status_of(refusal) == 500:
        _logger.exception("an unforeseen error", extra={"notes": notes})
    elif status_of(refusal) == 503:
        _logger.warning("%s", error, extra={"notes": notes})
    response = problem_response(refusal)
    if isinstance(error, MethodNotAllowed):
        response.allow.update(sorted(error.valid_methods or ()))
    return response


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case Overloaded():
            return HttpError(503, error.code, f"{error}; try again")
        case Unavailable():
            # Its own words may name hosts and files, so they go to the log alone.
            return HttpError(
                503, error.code, "this node cannot answer now; retry, with the same Idempotency-Key"
            )
        case MethodNotAllowed():
            allowed = ", ".join(sorted(error.valid_methods or ()))
            return HttpError(405, "method_not_allowed", f"this path takes {allowed}")
        case HTTPException(code=404):
            return NotFound("not_found", "there is no such path; /docs lists them")
        case HTTPException(code=int(status)):
            return HttpError(status, error.name.lower().replace(" ", "_"), error.description or error.name)
    return HttpError(500, "internal_error", "the server failed; its log has this reply's X-Request-Id")
