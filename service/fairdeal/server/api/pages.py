"""Pages for people. None loads anything from outside."""

from importlib.resources import files
from pathlib import Path

from flask import Response, abort, request, send_from_directory
from werkzeug.urls import iri_to_uri

from fairdeal.web import bundle

from .routing import RouteGroup

routes = RouteGroup("pages")

_SWAGGER_UI = Path(str(files("flask_swagger_ui") / "dist"))
_OWN_FILES_ONLY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"


@routes.get("/", "public")
def home() -> Response:
    return _with_policy(_file(bundle.WEB, "home/index.html"), _OWN_FILES_ONLY)


@routes.get("/verify", "public")
def verifier() -> Response:
    return _with_policy(Response(bundle.page()), bundle.content_security_policy())


@routes.get("/fairdeal.js", "public")
def verifier_module() -> Response:
    return Response(bundle.module(), mimetype="text/javascript")


@routes.get("/docs", "public")
def docs() -> Response:
    # Swagger UI styles its elements inline.
    policy = f"{_OWN_FILES_ONLY}; style-src 'self' 'unsafe-inline'"
    return _with_policy(_file(bundle.WEB, "docs/index.html"), policy)


@routes.get("/audit", "public")
def console() -> Response:
    return _with_policy(_file(bundle.WEB, "console/index.html"), _OWN_FILES_ONLY)


@routes.get("/verify/", "public")
@routes.get("/docs/", "public")
@routes.get("/audit/", "public")
def drop_slash() -> Response:
    """A final slash would misdirect a page's links, which are relative so as to work under a prefix."""
    location = f"../{request.path.strip('/')}"
    if request.query_string:
        location += f"?{request.query_string.decode(errors='replace')}"
    return Response(status=308, headers={"Location": iri_to_uri(location)})


@routes.get("/static/swagger-ui/<name>", "public")
def swagger_ui(name: str) -> Response:
    return _file(_SWAGGER_UI, name)


@routes.get("/static/<path:name>", "public")
def static(name: str) -> Response:
    if not name.endswith((".js", ".css", ".html", ".svg")):
        abort(404)
    return _with_policy(_file(bundle.WEB, name), _OWN_FILES_ONLY)


def _file(folder: Path, name: str) -> Response:
    """The file is read and closed at once, so that a slow caller does not keep it open."""
    response = send_from_directory(folder, name)
    response.make_sequence()
    response.close()
    response.direct_passthrough = False
    return response


def _with_policy(response: Response, policy: str) -> Response:
    response.headers["Content-Security-Policy"] = f"{policy.rstrip('; ')}; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
