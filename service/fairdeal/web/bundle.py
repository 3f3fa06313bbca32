"""The browser verifier as single files: the page, and the JavaScript module.

The sources under web/ are plain ES modules that run as they are. Joining them takes no bundler, because they
keep to three habits: every import is `import { names } from "./file.js";`, no name is changed on the way,
and no top-level name is used in two files. Nothing is minified: a player can read what they run.
"""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

WEB = Path(__file__).resolve().parent
_LINK = re.compile(r'^(?:import|export) \{(?P<names>[^}]*)\} from "(?P<file>[^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@cache
def page() -> str:
    """The whole page in one HTML file, which works from disk with no network."""
    return _read(WEB / "verify" / "template.html").format(
        policy=content_security_policy(), style=_style(), script=_script()
    )


@cache
def module() -> str:
    """The JavaScript module in one importable file."""
    entry = WEB / "package" / "fairdeal.js"
    names = ", ".join(link["names"].strip() for link in _LINK.finditer(_read(entry)))
    return f"{_joined(entry)}\nexport {{ {names} }};\n"


@cache
def content_security_policy() -> str:
    """The policy that the page carries. A server adds `frame-ancestors`, which only a header can hold."""
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src {_hash_source(_script())}",
            f"style-src {_hash_source(_style())}",
            "connect-src 'self'",
            "img-src data:",
            "base-uri 'none'",
            "form-action 'none'",
            "require-trusted-types-for 'script'",
        ]
    )


def _script() -> str:
    return _joined(WEB / "verify" / "main.js")


def _style() -> str:
    """The sheets that the audit console shares come first, so that the page's own can add to them."""
    folders = WEB / "shared", WEB / "verify"
    return "\n".join(_read(sheet) for folder in folders for sheet in sorted(folder.glob("*.css")))


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _joined(entry: Path) -> str:
    """`entry` and all that it imports, each once, and each after its own imports."""
    bodies: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path in bodies:
            return
        source = _read(path)
        for link in _LINK.finditer(source):
            add((path.parent / link["file"]).resolve())
        body = _EXPORT.sub("", _LINK.sub("", source))
        bodies[path] = f"// ==== {path.relative_to(WEB).as_posix()}\n{body}"

    add(entry)
    return "\n".join(bodies.values())


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
