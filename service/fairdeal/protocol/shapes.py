"""The protocol's kinds of value, and how a departure from a shape is told."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails

from fairdeal.encoding import MAX_NUMBER, quoted
from fairdeal.errors import BrokenRule, Unreadable

T = TypeVar("T")

_FORBIDDEN = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def text_of_at_most(limit: int) -> Callable[[str], str]:
    def check(text: str) -> str:
        if _FORBIDDEN.search(text):
            raise ValueError("must not hold a control character or a lone surrogate")
        if not 1 <= len(text.encode()) <= limit:
            raise ValueError(f"must have 1 to {limit} bytes, not {len(text.encode())}")
        return text

    return check


def _text_schema(limit: int) -> object:
    return Field(json_schema_extra={"minLength": 1, "maxLength": limit})


check_label = text_of_at_most(64)
check_client_seed = text_of_at_most(256)

Number = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
Label = Annotated[str, AfterValidator(check_label), _text_schema(64)]
ClientSeed = Annotated[str, AfterValidator(check_client_seed), _text_schema(256)]
DealId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Signature = Annotated[str, Field(pattern="^[0-9a-f]{128}$")]
Time = Annotated[str, Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z$")]
# One error is enough, and a million of them would cost memory.
List = Annotated[list[T], Field(fail_fast=True)]

# Marks a shape that takes no other field, and converts nothing.
exact = with_config(ConfigDict(strict=True, extra="forbid"))


def check_distinct(name: str, items: Sequence[Hashable]) -> None:
    """Check that a list has items, and that none repeats."""
    if not items:
        raise BrokenRule("empty_list", f"{name} must not be empty")
    if len(set(items)) < len(items):
        raise BrokenRule("repeated_item", f"{name} must not repeat")


def conform(shape: TypeAdapter[T], value: object, name: str) -> T:
    """Return `value` if it has this shape; else raise Unreadable, naming the field and the fix."""
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    raise Unreadable(f"{_field(first['loc']) or name} {_complaint(first)}")


def _field(location: tuple[int | str, ...]) -> str:
    path, previous = "", None
    for part in location:
        if isinstance(part, int):
            path += f"[{part}]"
        elif previous != "entry" and not part.startswith(("<", "[key]")):  # skip the tags of unions
            path += "." + (part if part.isidentifier() and len(part) < 80 else quoted(part))
        previous = part
    return path.removeprefix(".")


_COMPLAINTS = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "int_type": "must be a whole number, in plain digits",
    "string_type": "must be text",
    "string_unicode": "must not hold a lone surrogate",
    "bool_type": "must be true or false",
    "list_type": "must be a list",
    "dict_type": "must be an object",
    "model_attributes_type": "must be an object",
    "union_tag_not_found": "has no type",
}


def _complaint(error: ErrorDetails) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "string_pattern_mismatch":
        digits = re.fullmatch(r"\^\[0-9a-f\]\{(\d+)\}\$", context["pattern"])
        return (
            f"must be {digits[1]} lowercase hex digits" if digits else "must be like 2026-01-31T09:30:00.000Z"
        )
    if kind == "union_tag_invalid":
        return f"has the unknown type {quoted(context['tag'])}"
    message = re.sub(r"^\w+ should", "must", error["msg"].removeprefix("Value error, "))
    return _COMPLAINTS.get(kind, message.replace(" after validation", ""))
