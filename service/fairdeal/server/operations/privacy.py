"""Disclosing a seed, and erasing a player's id. Each act is in the log before it has any effect."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NotRequired, cast

from sqlalchemy import Connection
from typing_extensions import TypedDict

from fairdeal.encoding import quoted
from fairdeal.errors import NotFound, WrongState
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.proof import Proof
from fairdeal.server.dealer.records import StoredDeal
from fairdeal.server.node import Node
from fairdeal.server.storage import api_keys, players
from fairdeal.server.storage.players import Mention

# The log's head is locked for each write, so a long history is erased a few deals at a time.
DEALS_A_WRITE = 200
ENTRIES_A_READ = 20_000
EXAMPLES = 50

_STILL_IN_JOURNAL = (
    "another program is reading the database, so SQLite's write-ahead log still holds what was erased. "
    "The node clears it once that reader ends; erase again to confirm that it has"
)


class Erased(TypedDict):
    """How many seats, and how many deals' references, held the id."""

    seats: int
    references: int
    warning: NotRequired[str]


class Reference(TypedDict):
    deal: str
    account: str
    reference: str | None


class Preview(TypedDict):
    """What an erasure would remove, and the references that look alike and would be `spared`.

    Each list has the newest 50.
    """

    seats: int
    references: int
    deals: int
    accounts: list[str]
    erased_references: list[Reference]
    spared: int
    spared_references: list[Reference]


@dataclass
class _Found:
    seats: list[Mention] = field(default_factory=list)
    references: set[Mention] = field(default_factory=set)
    spared: set[Mention] = field(default_factory=set)

    @property
    def deals(self) -> set[Mention]:
        return self.references.union(self.seats)


def disclose(node: Node, by: str, deal: str, reason: str) -> Proof:
    """The proof of an ended `cards` deal, with its secret seed."""
    record = StoredDeal.find(node, deal)
    if record.row.status not in ENDED:
        raise WrongState("deal_is_live", "a seed is disclosed only once its deal has ended")
    if record.row.reveal != "cards":
        raise WrongState("seed_is_public", "this deal's seed is already in its public proof")
    proof = cast(Proof, record.proof())  # Only version 1 has `cards` deals.
    proof["server_seed"] = record.seed
    _log_event(node, by, "seed_disclosed", {"deal": deal, "reason": reason})
    return proof


def preview_erasure(
    node: Node, player: str | None = None, reference: str | None = None, account: str | None = None
) -> Preview:
    found = _find(node, player, reference, account)
    return {
        "seats": len(found.seats),
        "references": len(found.references),
        "deals": len(found.deals),
        "accounts": sorted({deal.account for deal in found.deals}),
        "erased_references": _examples(found.references),
        "spared": len(found.spared),
        "spared_references": _examples(found.spared),
    }


def erase(
    node: Node, by: str, player: str | None = None, reference: str | None = None, account: str | None = None
) -> Erased:
    """Remove what the preview shows. The log says that it happened, and not to whom."""
    found = _find(node, player, reference, account)
    subject = {"player": player is not None, "reference": reference is not None, "account": account}
    _log_event(node, by, "erased", subject)

    # A deal's seats and reference go together, so that running it again finishes an erasure that failed.
    def remove(deals: list[Mention], connection: Connection) -> None:
        players.erase_references(connection, [deal.idx for deal in deals if deal in found.references])
        if player:
            players.erase_seats(connection, player, [deal.idx for deal in deals])

    for batch in _batches(found.deals):
        node.write(partial(remove, batch))

    erased = Erased(seats=len(found.seats), references=len(found.references))
    if not node.database.purge_journal():
        erased["warning"] = _STILL_IN_JOURNAL
    return erased


def _find(node: Node, player: str | None, reference: str | None, account: str | None) -> _Found:
    """Search with no lock held. Without `account`, every account is searched."""
    read, found = node.database.read, _Found()
    size = node.checked_head().tree.size
    if account and account not in {key.account for key in read(api_keys.every)}:
        raise NotFound("account_not_found", f"there is no account named {quoted(account)}")

    def of_account(deals: list[Mention]) -> list[Mention]:
        return [deal for deal in deals if account in (None, deal.account)]

    if player:
        found.seats = of_account(read(players.seats_of, player))
        for start in range(0, size, ENTRIES_A_READ):
            alike = read(players.with_reference_containing, player, range(start, start + ENTRIES_A_READ))
            for deals in _batches(deal for deal in of_account(alike) if _has_word(deal.reference, player)):
                seated = read(players.of_deals, [deal.idx for deal in deals])
                for deal in deals:
                    ids = {who for _, who in seated.get(deal.idx, [])}
                    (found.references if _names(deal, player, ids) else found.spared).add(deal)
    if reference:
        found.references.update(of_account(read(players.with_reference, reference)))
    found.spared -= found.references
    return found


def _names(deal: Mention, player: str, seated: set[str]) -> bool:
    """Whether the id, which is a word of the deal's reference, means this player there."""
    if player.isdecimal() and player not in seated:
        return False  # A bare number may be a hand's, a table's or a stranger's.
    text = deal.reference or ""
    for other in seated - {player}:
        if player in other:  # The `ann` in `ann-marie` is someone else.
            text = text.replace(other, " ")
    return _has_word(text, player)


def _has_word(text: str | None, word: str) -> bool:
    """Whether the word is in the text, with no letter or digit running on from either of its ends."""
    before = r"(?<![^\W_])" if word[0].isalnum() else ""
    after = r"(?![^\W_])" if word[-1].isalnum() else ""
    return re.search(before + re.escape(word) + after, text or "") is not None


def _batches(deals: Iterable[Mention]) -> Iterator[list[Mention]]:
    ordered = sorted(deals)
    for start in range(0, len(ordered), DEALS_A_WRITE):
        yield ordered[start : start + DEALS_A_WRITE]


def _examples(deals: set[Mention]) -> list[Reference]:
    newest = sorted(deals, reverse=True)[:EXAMPLES]
    return [Reference(deal=deal.id, account=deal.account, reference=deal.reference) for deal in newest]


def _log_event(node: Node, by: str, event: str, subject: dict[str, Any]) -> None:
    node.commit(lambda active_key: active_key.change(active_key.event(by, event, subject)))
