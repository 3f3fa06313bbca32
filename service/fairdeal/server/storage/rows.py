"""What is read from the tables, and the unit in which they are written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from fairdeal.errors import FairdealError
from fairdeal.protocol.entries import Status
from fairdeal.protocol.v1.entries import Reveal
from fairdeal.tlog.signing import VerifierKey

Statements = Callable[[Connection], object]


class DealRow(NamedTuple):
    idx: int | None  # None until its commit has a place in the log
    id: str
    account: str
    table_name: str | None
    number: int | None
    reference: str | None
    reveal: Reveal
    server_seed_hash: str
    created: int
    expires: int
    status: Status = "committed"  # this and what follows change with each step
    reason: str | None = None
    step: int = 0
    rounds: int = 1
    abandoned: int = 0
    drawn: int = 0
    plan_undrawn: int = 0
    state: bytes | None = None
    sealed: bytes | None = None
    deck: str | None = None


class SignedEntry(NamedTuple):
    """An entry on its way to the log."""

    deal: str | None
    step: int | None
    type: str
    author: str
    time: int
    key_id: str
    signature: bytes
    leaf: bytes
    body: bytes


class RequestRow(NamedTuple):
    key: bytes
    fingerprint: bytes
    time: int
    outcomes: bytes


@dataclass(slots=True)
class Change:
    """What one request writes: all of it, or none."""

    key: str  # it holds only while this is the log's key
    entries: list[SignedEntry] = field(default_factory=list)
    deals: dict[str, DealRow] = field(default_factory=dict)
    read_at: dict[str, int] = field(default_factory=dict)  # and while each deal is still at this step
    players: list[tuple[str, str, str]] = field(default_factory=list)  # deal, seat, player
    spent_hashes: list[tuple[str, str]] = field(default_factory=list)  # deal, hash
    request: RequestRow | None = None
    also: Statements | None = None

    # The first entry may hand the log to another key, and a recovery gives up the origin that was lost.
    next_key: VerifierKey | None = None
    lost_origin: str | None = None


class Conflict(FairdealError):
    """Something that a change relied on has moved. Nothing was written; work it out again."""
