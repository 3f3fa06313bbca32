"""Bytes and JSON, with one spelling for each value."""

import base64
import hashlib
import json
import re
from itertools import accumulate
from typing import Any, NoReturn

import orjson

from .errors import NotJson, Unreadable

MAX_NUMBER = 2**53 - 1
MAX_DEPTH = 32

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = re.compile(r"[^\[\]{}]+")
_UNFINISHED = re.compile(r"|n|nu|nul|\\?u[0-9a-fA-F]{0,4}")  # what a cut leaves of a null or an escape


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def u32(number: int) -> bytes:
    return number.to_bytes(4)


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Raises ValueError unless `text` is the one spelling of its bytes."""
    data = base64.b64decode(text, validate=True)
    if to_base64(data) != text:
        raise ValueError("base64 with stray bits")
    return data


def canonical(value: object) -> bytes:
    """RFC 8785, for what an entry may hold: ASCII keys, integers up to MAX_NUMBER, and no floats."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def parse_json(data: str | bytes | bytearray) -> Any:
    """Parse JSON that two readers could not take in two ways. Bytes may be UTF-8, -16 or -32."""
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise NotJson("not JSON: it is cut off inside a character") from None
        raise NotJson(f"not JSON: byte {error.start} is not {error.encoding}; use UTF-8") from None
    _check_depth(text)
    try:
        return _DECODER.decode(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise NotJson(f"not JSON: {_cause(error)}") from None


def quoted(text: object) -> str:
    """Someone else's text, made short and safe to print in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 80 else shown[:79] + "…")


def _check_depth(text: str) -> None:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    brackets = _NOT_BRACKETS.sub("", _STRING.sub("", text))
    if any(depth > MAX_DEPTH for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
        raise Unreadable(f"the JSON is nested more than {MAX_DEPTH} deep")


def _cause(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "it is empty"
    place = f"line {error.lineno}, column {error.colno}"
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated") or _UNFINISHED.fullmatch(rest):
        return f"it is cut off at {place}"
    return f"{error.msg.removesuffix(' at').lower()} at {place}, where it has {quoted(rest[:16])}"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        repeated = next(key for key, _ in pairs if members.pop(key, pairs) is pairs)
        raise Unreadable(f"the JSON key {quoted(repeated)} is repeated")
    return members


def _integer(digits: str) -> int | float:
    # As floats, `-0` and endless digits are refused wherever a shape wants a number.
    return float(digits) if digits == "-0" or len(digits) > 20 else int(digits)


def _constant(name: str) -> NoReturn:
    raise NotJson(f"not JSON: {name} is no JSON value")


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer, parse_constant=_constant)
