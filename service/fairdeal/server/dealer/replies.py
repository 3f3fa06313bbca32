"""What a backend is told of a deal."""

from typing import NotRequired

from typing_extensions import TypedDict

from fairdeal import clock
from fairdeal.protocol.entries import Status
from fairdeal.protocol.receipt import Receipt
from fairdeal.protocol.v1.entries import Reveal
from fairdeal.protocol.v1.hidden import Opening
from fairdeal.protocol.v1.history import Card
from fairdeal.protocol.v1.rules import Movement

from .deal import Deal


class DrawnCard(TypedDict):
    position: int
    to: str
    face: str
    opening: NotRequired[Opening]


class DealReply(TypedDict):
    id: str
    status: Status
    step: int
    reveal: Reveal
    table: str | None
    number: int | None
    expires: str
    server_seed_hash: str
    server_seed: str | None
    remaining: int
    deck: list[str] | None
    piles: NotRequired[dict[str, list[Card]]]
    drawn: list[DrawnCard]
    receipts: list[Receipt]
    verify_url: str


def drawn_cards(deal: Deal, movements: list[Movement]) -> list[DrawnCard]:
    faces = deal.replay.faces_at(position for position, _ in movements)
    cards = [
        DrawnCard(position=p, to=to or "", face=face) for (p, to), face in zip(movements, faces, strict=True)
    ]
    if deal.replay.deck_root:
        for card in cards:
            card["opening"] = deal.replay.opening(card["position"])
    return cards


def reply(deal: Deal, drawn: list[DrawnCard], receipts: list[Receipt], base_url: str) -> DealReply:
    row = deal.row
    return {
        "id": row.id,
        "status": deal.replay.state.status,
        "step": deal.chain.step,
        "reveal": row.reveal,
        "table": row.table_name,
        "number": row.number,
        "expires": clock.to_text(row.expires),
        "server_seed_hash": row.server_seed_hash,
        "server_seed": deal.replay.published_seed,
        "remaining": deal.replay.state.remaining,
        "deck": deal.replay.shuffled_deck() if deal.replay.published_seed else None,
        "drawn": drawn,
        "receipts": receipts,
        "verify_url": f"{base_url}/verify?deal={row.id}",
    }
