"""What a backend is told of a deal. A `repr` gives no face, since it tends to end in a log."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from fairdeal.protocol.entries import Status
from fairdeal.protocol.receipt import Receipt
from fairdeal.protocol.v1.entries import Reveal
from fairdeal.protocol.v1.hidden import Opening


@dataclass(frozen=True, kw_only=True)
class Card:
    position: int
    pile: str
    face: str = field(repr=False)
    opening: Opening | None = field(default=None, repr=False)  # of a card just drawn in a `cards` deal


@dataclass(frozen=True, kw_only=True)
class Deal:
    """A deal as one call left it. `cards` and `receipts` are a write's own, or all of them from `get`."""

    id: str
    status: Status
    step: int
    reveal: Reveal
    table: str | None
    number: int | None
    remaining: int
    expires: datetime = field(repr=False)
    server_seed_hash: str = field(repr=False)
    server_seed: str | None = field(repr=False)
    deck: list[str] | None = field(repr=False)
    cards: list[Card] = field(repr=False)
    receipts: list[Receipt] = field(repr=False)
    verify_url: str = field(repr=False)

    def faces(self, pile: str | None = None) -> list[str]:
        """The faces of `cards`, or of those in one pile, in order of arrival."""
        return [card.face for card in self.cards if pile in (None, card.pile)]


def read_deal(reply: dict[str, Any]) -> Deal:
    """Fields that a newer server adds are ignored."""
    held = [{**card, "to": pile} for pile, cards in reply.get("piles", {}).items() for card in cards]
    cards = [
        Card(position=card["position"], pile=card["to"], face=card["face"], opening=card.get("opening"))
        for card in held or reply["drawn"]
    ]
    values: dict[str, Any] = reply | {"cards": cards, "expires": datetime.fromisoformat(reply["expires"])}
    return Deal(**{known.name: values[known.name] for known in fields(Deal)})
