"""Seats: those who supply a client seed to a shuffle, and the hashes that bind them to it."""

from collections.abc import Collection, Sequence

from typing_extensions import TypedDict

from fairdeal.encoding import quoted
from fairdeal.errors import BrokenRule

from .shapes import Hash, Label, check_distinct, exact
from .shuffle import seed_hash

MAX_SEATS = 64


@exact
class Seat(TypedDict):
    seat: Label
    seed_hash: Hash | None


def hashes_of(seats: Sequence[Seat]) -> list[str]:
    return [seat["seed_hash"] for seat in seats if seat["seed_hash"] is not None]


def check_seats(seats: Sequence[Seat], *, first_round: bool = True, spent: Collection[str] = ()) -> None:
    """Check the seats of a round. `spent` holds the seed hashes of the deal's earlier rounds."""
    if len(seats) > MAX_SEATS:
        raise BrokenRule("seat_limit", f"seats has {len(seats)} items; a round has at most {MAX_SEATS}")
    check_distinct("seats", [seat["seat"] for seat in seats])
    hashes = hashes_of(seats)
    if len(hashes) < len(seats) and (len(seats) > 1 or not first_round):
        detail = "every seat needs a seed_hash, or the last to speak could choose the deck"
        raise BrokenRule("seed_hash_missing", detail)
    if len(set(hashes)) < len(hashes) or any(each in spent for each in hashes):
        raise BrokenRule("seed_hash_reused", "a seed_hash appears twice in this deal; use a fresh seed")


def check_seed_count(seats: Sequence[Seat], seeds: Sequence[str]) -> None:
    if len(seeds) != len(seats):
        raise BrokenRule("seed_count", f"{len(seats)} seats gave {len(seeds)} seeds")


def check_seeds(seats: Sequence[Seat], seeds: Sequence[str]) -> None:
    """Check that each client seed is the one whose hash its seat gave."""
    for seat, seed in zip(seats, seeds, strict=True):
        if seat["seed_hash"] not in (None, seed_hash(seed)):
            detail = f"the seed of {quoted(seat['seat'])} does not match its seed_hash"
            raise BrokenRule("seed_mismatch", detail)
