"""Pages for people. None loads anything from outside."""

from importlib.resources import files

from flask import Response, abort, send_from_directory

from fairdeal.web import bundle

from .routing import RouteGroup

routes = RouteGroup("pages")

_SWAGGER_UI = str(files("flask_swagger_ui") / "dist")
_OWN_FILES_ONLY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"


@routes.get("/", "open")
def home() -> Response:
    return Response(status=302, headers={"Location": "docs"})


@routes.get("/verify", "public")
def verifier() -> Response:
    return _guarded(Response(bundle.page()), bundle.content_security_policy())


@routes.get("/fairdeal.js", "public")
def verifier_module() -> Response:
    return Response(bundle.module(), mimetype="text/javascript")


@routes.get("/docs", "public")
def docs() -> Response:
    # Swagger UI styles its elements inline.
    policy = f"{_OWN_FILES_ONLY}; style-src 'self' 'unsafe-inline'"
    return _guarded(send_from_directory(bundle.WEB, "docs/index.html"), policy)


@routes.get("/audit", "public")
def console() -> Response:
    return _guarded(send_from_directory(bundle.WEB, "console/index.html"), _OWN_FILES_ONLY)


@routes.get("/static/swagger-ui/<name>", "public")
def swagger_ui(name: str) -> Response:
    return send_from_directory(_SWAGGER_UI, name)


@routes.get("/static/<path:name>", "public")
def static(name: str) -> Response:
    if not name.endswith((".js", ".css", ".html", ".svg")):
        abort(404)
    return _guarded(send_from_directory(bundle.WEB, name), _OWN_FILES_ONLY)


def _guarded(response: Response, policy: str) -> Response:
    response.headers["Content-Security-Policy"] = f"{policy.rstrip('; ')}; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
