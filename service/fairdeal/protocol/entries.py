"""What the entries of every protocol version have in common.

An entry's bytes are its RFC 8785 form, and its hash is the RFC 6962 leaf hash of those bytes.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator
from typing_extensions import TypedDict

from fairdeal.errors import BrokenRule, NotAllowedNow

from .shapes import DealId, Hash, Label, Number, Time, exact

MAX_ENTRY_BYTES = 65_535

Status = Literal["committed", "dealing", "closed", "void"]
ENDED = ("closed", "void")


def _only_version(expected: int) -> AfterValidator:
    def check(version: int) -> int:
        if version not in (1, 2):
            raise ValueError(f"is {version}, and this verifier reads only versions 1 and 2; try a newer one")
        if version != expected:
            age = "newer" if version > expected else "older"
            raise ValueError(f"is {version}, which is {age} than the version {expected} that belongs here")
        return version

    return AfterValidator(check)


Version1 = Annotated[int, _only_version(1)]
Version2 = Annotated[int, _only_version(2)]


@exact
class Step(TypedDict):
    """The fields that every entry of a deal has, beside `v` and `type`."""

    deal: DealId
    step: Number
    prev: Hash | None
    time: Time
    by: Label
    context: Hash | None


@exact
class Event(TypedDict):
    """One of the operator's own acts, such as rotating a key. It is in the log, and in no deal."""

    v: Version1
    type: Literal["event"]
    time: Time
    by: Label
    event: Label
    subject: dict[str, Any]


def check_size(body: bytes) -> None:
    if len(body) > MAX_ENTRY_BYTES:
        raise BrokenRule("entry_size", f"the entry has {len(body)} bytes; the limit is {MAX_ENTRY_BYTES}")


def check_live(status: Status) -> None:
    if status in ENDED:
        raise NotAllowedNow("deal_ended", f"the deal is {status}, and nothing follows that")


def check_table_number(table: str | None, number: int | None) -> None:
    if (table is None) != (number is None) or number == 0:
        raise BrokenRule("table_number", "a deal has a number, from 1, exactly when it has a table")
