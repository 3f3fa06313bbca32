"""The shape of each entry in the log. Which entry may follow which is in `rules`.

    {"by":"house","context":null,"deal":"d034…711f","moves":[{"count":2,"to":"player"}],
     "prev":"a27a…af69","step":2,"time":"2026-01-31T09:30:00.000Z","type":"draw","v":1}

An entry's bytes are its RFC 8785 form, and its hash is their RFC 6962 leaf hash.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from .shapes import ClientSeed, DealId, Hash, Label, List, Number, Time, exact

MAX_ENTRY_BYTES = 65_535


def _known_version(version: int) -> int:
    if version != 1:
        raise ValueError(f"is {version}, and this verifier reads only version 1; try a newer one")
    return version


Version = Annotated[int, AfterValidator(_known_version)]
Reveal = Literal["seed", "cards"]


@exact
class Deck(TypedDict):
    cards: List[Label]
    copies: Number


@exact
class Seat(TypedDict):
    seat: Label
    seed_hash: Hash | None


@exact
class Portion(TypedDict):
    to: Label
    count: Number


@exact
class ShownCard(TypedDict):
    position: Number
    face: Label


@exact
class _Step(TypedDict):
    v: Version
    deal: DealId
    step: Number
    prev: Hash | None
    time: Time
    by: Label
    context: Hash | None


class Commit(_Step):
    type: Literal["commit"]
    reveal: Reveal
    deck: Deck
    server_seed_hash: Hash
    deck_root: Hash | None
    table: Label | None
    number: Number | None
    expires: Time
    seats: List[Seat]
    plan: List[Portion]


class Shuffle(_Step):
    type: Literal["shuffle"]
    seeds: List[ClientSeed]


class Draw(_Step):
    type: Literal["draw"]
    moves: List[Portion]


class Move(_Step):
    type: Literal["move"]
    positions: List[Number]
    to: Label


class Show(_Step):
    type: Literal["show"]
    cards: List[ShownCard]


class Round(_Step):
    type: Literal["round"]
    seats: List[Seat]
    plan: List[Portion]
    take_back: List[Label]


class Close(_Step):
    type: Literal["close"]
    server_seed: Hash | None


class Void(_Step):
    type: Literal["void"]
    reason: Label
    server_seed: Hash | None


@exact
class Event(TypedDict):
    """One of the operator's own acts. It is in the log, and in no deal."""

    v: Version
    type: Literal["event"]
    time: Time
    by: Label
    event: Label
    subject: dict[str, Any]


Entry = Annotated[Commit | Shuffle | Draw | Move | Show | Round | Close | Void, Field(discriminator="type")]


def deck_size(deck: Deck) -> int:
    return len(deck["cards"]) * deck["copies"]


def face_of(deck: Deck, card: int) -> str:
    return deck["cards"][card % len(deck["cards"])]
